import shutil
import warnings
from dataclasses import replace
from itertools import groupby

import numpy as np
import pytest
import soundfile
from corpus_files import eaf, eaf_tier

from speechmani import SpeechmaniError, SpeechmaniWarning, jobs, read_corpus
from speechmani.corpus import read_annotation, read_table

pytestmark = pytest.mark.usefixtures("few_landmarks")


def text_of(segments):
    runs = groupby(segments, lambda s: s.label == "sil")
    return " ".join("".join(s.label for s in run) for is_pause, run in runs if not is_pause)


def spoken_phones(recording):
    return [s for s in recording.segments if s.label != "sil"]


def share_near(found, truth):
    assert [s.label for s in found] == [s.label for s in truth]
    return np.mean([abs(a.start - b.start) < 0.025 for a, b in zip(found, truth, strict=True)])


@pytest.fixture(scope="module")
def truth(spoken):
    return read_corpus(spoken).recordings


@pytest.fixture
def transcribed(spoken, truth, tmp_path):
    folder = shutil.copytree(
        spoken, tmp_path / "corpus", ignore=shutil.ignore_patterns("*.TextGrid")
    )
    for each in truth:
        (folder / each.name).with_suffix(".txt").write_text(text_of(each.segments))
    return folder


@pytest.mark.parametrize("prior", ["field", "none"])
def test_phones_land_on_their_boundaries(transcribed, truth, tmp_path, prior):
    result = jobs.align(transcribed, tmp_path / "out", prior=prior)
    shares = [share_near(result.tiers[r.name]["phones"], spoken_phones(r)) for r in truth]
    assert np.mean(shares) > 0.85
    rows = read_table(tmp_path / "out/segments.csv", ["source", "word"])
    assert {row["source"] for row in rows} == {"aligned"}
    assert rows[0]["word"] == text_of(truth[0].segments).split()[0]


def test_faulty_transcripts_are_named_and_the_rest_is_aligned(transcribed, truth, tmp_path):
    (transcribed / "man01/001.txt").write_text("")
    (transcribed / "man01/002.txt").write_text("mas " * 100)
    first, _, last = (transcribed / "man01/003.txt").read_text().split()
    (transcribed / "man01/003.txt").write_text(f"{first} 你好 {last}", "utf-8")
    problems = " ".join(map(str, jobs.check(transcribed, spelling="ipa").problems))
    assert "'你好' (1)" in problems
    with pytest.warns(SpeechmaniWarning):
        result = jobs.align(transcribed, tmp_path / "out")
    assert [line[:13] for line in result.skipped] == ["man01/001.wav", "man01/002.wav"]
    assert result.unspelt == {"你好": 1}
    [recording] = (each for each in truth if each.name == "man01/003.wav")
    assert (
        share_near(
            result.tiers[recording.name]["phones"][-len(last) :],
            spoken_phones(recording)[-len(last) :],
        )
        > 0.7
    )


def test_a_long_recording_with_a_stretch_that_was_not_transcribed(truth, tmp_path):
    starts = np.cumsum([0, *(each.duration_s for each in truth)])
    (folder := tmp_path / "long").mkdir()
    soundfile.write(
        folder / "all.wav", np.concatenate([soundfile.read(r.path)[0] for r in truth]), 16000
    )
    kept = [n for n in range(len(truth)) if n != 5]
    (folder / "all.txt").write_text("\n".join(text_of(truth[n].segments) for n in kept))
    result = jobs.align(folder, tmp_path / "out", speaker_pattern="(all)")
    expected = [
        replace(s, start=s.start + starts[n]) for n in kept for s in spoken_phones(truth[n])
    ]
    assert starts[-1] > 30
    assert share_near(result.tiers["all.wav"]["phones"], expected) > 0.8
    assert any(starts[5] <= each.start < starts[6] for each in result.disagreements)


def test_words_and_phones_go_under_the_users_elan_tier(transcribed, truth, tmp_path):
    said = eaf_tier("text", (1, 1, 2, text_of(truth[0].segments)))
    eaf(
        (transcribed / truth[0].name).with_suffix(".eaf"),
        [50, int(1000 * truth[0].duration_s)],
        said,
    )
    jobs.align(transcribed, tmp_path / "out", format="eaf")
    tiers = read_annotation((tmp_path / "out" / truth[0].name).with_suffix(".eaf"))
    assert [(t.name, t.parent) for t in tiers] == [
        ("text", ""),
        ("words", "text"),
        ("phones", "text"),
    ]


def test_label_learns_from_transcripts_only_when_told_how(transcribed, truth, tmp_path):
    (transcribed / truth[-1].name).with_suffix(".txt").unlink()
    with (
        pytest.warns(SpeechmaniWarning, match="Transcripts were seen for 11"),
        pytest.raises(SpeechmaniError),
    ):
        jobs.label(transcribed, tmp_path / "out")
    direct = jobs.label(transcribed, tmp_path / "out", spelling="ipa")
    jobs.align(transcribed, tmp_path / "aligned")
    from_folder = jobs.label(transcribed, tmp_path / "again", labels=tmp_path / "aligned")
    for result in direct, from_folder:
        found = [s.label for s in result.segments[truth[-1].name] if s.label]
        assert found == [s.label for s in spoken_phones(truth[-1])]
    assert {row["source"] for row in read_table(tmp_path / "out/segments.csv", ["source"])} == {
        "aligned",
        "predicted",
    }


def test_transcripts_on_the_wrong_files_are_all_doubted(transcribed, truth, tmp_path):
    for each, other in zip(truth, [*truth[1:], truth[0]], strict=True):
        (transcribed / each.name).with_suffix(".txt").write_text(text_of(other.segments))
    with pytest.warns(SpeechmaniWarning, match="most transcripts do not fit"):
        result = jobs.align(transcribed, tmp_path / "out")
    assert {each.file for each in result.disagreements} == {each.name for each in truth}
    assert result.to_pandas()["confidence"].max() < 0.2
    assert "most transcripts do not fit" in result.report.read_text("utf-8")


def test_one_wrong_transcript_and_one_of_noise_are_named(transcribed, truth, tmp_path):
    (transcribed / truth[0].name).with_suffix(".txt").write_text(text_of(truth[5].segments))
    soundfile.write(transcribed / "fan.wav", np.random.default_rng(0).normal(0, 0.1, 32000), 16000)
    (transcribed / "fan.txt").write_text("sami")
    with pytest.warns(SpeechmaniWarning):
        result = jobs.align(transcribed, tmp_path / "out")
    assert [line.split(":")[0] for line in result.misfits] == [truth[0].name]
    [skipped] = result.skipped
    assert skipped.startswith("fan.wav: from 0 to 2 s, there is a transcript but no speech")
    assert "fan.wav" not in result.tiers


@pytest.mark.usefixtures("whisper")
def test_the_chosen_features_are_used(transcribed, truth, tmp_path):
    found = [jobs.align(transcribed, tmp_path / f, features=f).tiers for f in ("mfcc", "whisper")]
    assert found[0] != found[1]
    assert np.mean([share_near(found[1][r.name]["phones"], spoken_phones(r)) for r in truth]) > 0.85


def test_a_word_that_fits_badly_is_not_squeezed_in_beside_its_own_sound(data, tmp_path):
    truth = read_corpus(data("voxangeles-prior") / "lar").recordings
    (folder := tmp_path / "lar").mkdir()
    for each in truth:
        shutil.copy(each.path, folder)
        text = ".".join(s.label for s in each.segments)
        (folder / each.name).with_suffix(".txt").write_text(text, "utf-8")
    with warnings.catch_warnings(action="ignore"):
        result = jobs.align(folder, tmp_path / "out")
    starts = [result.tiers[r.name]["words"][0].start - r.segments[0].start for r in truth]
    assert np.abs(starts).max() < 0.2
