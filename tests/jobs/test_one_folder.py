"""`label`, `align` and `measure` take turns on one results folder, with the user in between."""

import shutil
from itertools import pairwise

import pytest
import soundfile
from results_files import Praat, open_table, retype, tiers_of

from speechmani import SpeechmaniError, SpeechmaniWarning, jobs, read_corpus

pytestmark = [
    pytest.mark.usefixtures("few_landmarks"),
    pytest.mark.filterwarnings("ignore:.*[Tt]ranscript"),
]
QUICK = {"features": "mfcc", "unlabelled": "ignore"}
TAKE = "man01/002"


@pytest.fixture
def corpus(spoken, tmp_path):
    """The first recording has phones, the second a transcript, and the others nothing."""
    folder = tmp_path / "corpus"
    shutil.copytree(spoken / "man01", folder / "man01", ignore=shutil.ignore_patterns("00[2-9].T*"))
    [said] = [r.segments for r in read_corpus(spoken).recordings if r.name == f"{TAKE}.wav"]
    text = "".join(" " if s.label == "sil" else s.label for s in said)
    (folder / f"{TAKE}.txt").write_text(text, "utf-8")
    return folder


def relabel(out, tier, at, label):
    window = Praat(out / f"{TAKE}.TextGrid")
    old = [each for each in window[tier] if each[2] not in ("", "sil")][at]
    window[tier][window[tier].index(old)] = (*old[:2], label)
    window.save()


def test_corrections_serve_every_later_command(corpus, tmp_path):
    jobs.label(corpus, out := tmp_path / "out", **QUICK)
    relabel(out, "predicted", 1, "ɣ")
    jobs.align(corpus, out, features="mfcc")
    relabel(out, "phones", 3, "ʒ")
    for again in (jobs.align, jobs.label):
        measured = jobs.measure(corpus, tmp_path / "measured", labels=out).columns
        rows = list(zip(*(measured[name] for name in ("label", "source", "word")), strict=True))
        checked = [(label, bool(word)) for label, source, word in rows if source == "checked"]
        assert checked == [("ɣ", True), ("ʒ", True)]
        assert {source for _, source, _ in rows} == {"given", "checked", "aligned", "predicted"}
        again(corpus, out, features="mfcc")
        own = [row for row in open_table(out) if row["file"] == f"{TAKE}.wav"]
        same_word = [(a, b) for a, b in pairwise(own) if a["word"] == b["word"] != ""]
        gaps = [float(b["start"]) - float(a["end"]) for a, b in same_word]
        assert not [gap for gap in gaps if 1e-6 < gap < 0.02]


def test_label_keeps_the_words_of_a_transcript(corpus, tmp_path):
    jobs.label(corpus, out := tmp_path / "out", spelling="ipa", **QUICK)
    words = (corpus / f"{TAKE}.txt").read_text("utf-8").split()
    assert [label for *_, label in tiers_of(out / f"{TAKE}.TextGrid")["words"]] == words
    assert {row["word"] for row in open_table(out)} == {*words, ""}


def test_audio_that_was_trimmed_is_not_measured_with_its_old_times(corpus, tmp_path):
    jobs.label(corpus, out := tmp_path / "out", **QUICK)
    retype(out / f"{TAKE}.TextGrid", '"sil"', '"ʔ"')
    for name in (TAKE, "man01/003"):
        samples, rate = soundfile.read(corpus / f"{name}.wav")
        soundfile.write(corpus / f"{name}.wav", samples[rate // 10 :], rate)
    with pytest.warns(SpeechmaniWarning, match="replaced or trimmed"):
        result = jobs.measure(corpus, tmp_path / "measured", labels=out)
    assert set(result.columns["file"]) == {"man01/001.wav", "man01/004.wav"}
    assert len(result.skipped) == 2
    with pytest.raises(SpeechmaniError, match="replaced or trimmed"):
        jobs.measure(corpus, tmp_path / "strictly", labels=out, strict=True)
