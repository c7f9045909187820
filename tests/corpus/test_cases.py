"""A collection of awkward files kept beside the corpora, each with its right result."""

import json
import shutil
from functools import partial

import numpy as np
import pytest
from corpus_files import plain, sound

from speechmani import SpeechmaniError, jobs
from speechmani.corpus import read_annotation, read_blocks, read_corpus, read_samples

SKIPPED = {
    "aac.m4a": "m4a",
    "m4a_named.wav": "m4a",
    "shorten_header_only.sph": "shorten",
    "ulaw_shorten_header_only.sph": "shorten",
    "headerless.raw": "headerless",
    "truncated_data.wav": "truncated",
    "truncated_header.wav": "truncated",
    "data_size_zero.wav": "declares no samples",
    "zero_bytes.wav": "empty",
    "no_samples.wav": "no samples",
    "nan.wav": "NaN",
    "short_5ms.wav": "too short",
}
WARNED = {"antiphase.wav": "opposite phase", "silent.wav": "silent"}


def test_textgrids(data):
    folder = data("../cases/textgrid")
    expected = json.loads((folder / "expected.json").read_text(encoding="utf-8"))
    expected["decimal_comma"] = expected["long_ascii"]
    for name, case in expected.items():
        if case["kind"] == "broken":
            with pytest.raises(SpeechmaniError, match=name):
                read_annotation(folder / f"{name}.TextGrid")
            continue
        found = [
            [
                "TextTier" if tier.points else "IntervalTier",
                tier.name,
                [list(item[tier.points :]) for item in plain(tier.segments)],
            ]
            for tier in read_annotation(folder / f"{name}.TextGrid", note=pytest.fail)
        ]
        assert found == case["tiers"], name


@pytest.mark.parametrize(
    ("name", "expected", "problems"),
    [
        ("zero_length", [(0, 0.3, "m"), (0.3, 1, "a")], 1),
        ("overlap_50ms", [(0.6, 1, "n")], 1),
        *[
            (name, [(0, 0.3, "m"), (0.3, 0.6, "a"), (0.6, 1, "n")], 0)
            for name in ("overlap_tiny", "unsorted", "interval_past_xmax")
        ],
    ],
)
def test_dirty_textgrids_for_learning(data, tmp_path, name, expected, problems):
    shutil.copyfile(data("../cases/textgrid") / f"{name}.TextGrid", tmp_path / "a.TextGrid")
    sound(tmp_path / "a.wav")
    corpus = read_corpus(tmp_path)
    assert (plain(corpus.recordings[0].segments), len(corpus.problems)) == (expected, problems)


def test_audio(data, tmp_path):
    for index, path in enumerate(sorted(data("../cases/audio").iterdir())):
        (folder := tmp_path / str(index)).mkdir()
        shutil.copyfile(path, folder / path.name)
        corpus = read_corpus(folder, keep_going=True)
        cause = (SKIPPED | WARNED | {"._take.wav": "no audio"}).get(path.name)
        assert [cause in p.message for p in corpus.problems] == [True] * bool(cause), path.name
        assert len(corpus.recordings) == (cause is None or path.name in WARNED), path.name
        for recording in corpus.recordings:
            samples = np.concatenate(list(read_blocks(recording, 16000)))
            assert len(samples) == round(recording.duration_s * 16000) >= 16000, path.name
            assert (samples.std() > 0.05) == (path.name != "silent.wav"), path.name


def labels_of(corpus):
    return {r.name: [(s.start, s.end, s.label) for s in r.segments] for r in corpus.recordings}


@pytest.mark.parametrize(
    ("name", "seconds"),
    [
        ("gsm.wav", 3),
        ("header_slightly_long.wav", 3),
        ("unknown_length.flac", 3),
        ("variable_rate_no_length.mp3", 10),
    ],
)
def test_audio_whose_header_gives_no_true_length(data, tmp_path, capfd, name, seconds):
    shutil.copyfile(data("../cases") / "audio-more" / name, tmp_path / name)
    [recording] = read_corpus(tmp_path, strict=True).recordings
    whole = np.concatenate(list(read_blocks(recording, rate := recording.sample_rate)))
    assert len(whole) / rate == recording.duration_s == pytest.approx(seconds, abs=0.1)
    np.testing.assert_array_equal(
        read_samples(recording, 2, 2.5, rate), whole[2 * rate :][: rate // 2]
    )
    assert not capfd.readouterr().err


def test_a_header_that_declares_too_little(data, tmp_path):
    shutil.copyfile(data("../cases") / "audio-more/header_too_short.wav", tmp_path / "take.wav")
    [problem] = read_corpus(tmp_path).problems
    assert "2.0 s of audio lie past the end" in problem.message


def test_tables_of_labels(data):
    folder = data("../cases") / "tables"
    expected = labels_of(read_corpus(folder / "corpus", labels=[folder / "labels/clean.csv"]))
    assert all(expected.values())
    for table in (folder / "labels").iterdir():
        if table.name.startswith("unknown_"):
            with pytest.raises(SpeechmaniError, match=r"though it has '|the sheets '"):
                read_corpus(folder / "corpus", labels=[table])
            continue
        found = labels_of(read_corpus(folder / "corpus", labels=[table], strict=True))
        if table.name == "stress_mark.tsv":
            assert '"a' in {label for *_, label in found["one.flac"]}
            found = {n: [(*s[:2], s[2].strip('"')) for s in tier] for n, tier in found.items()}
        assert found == expected, table.name


def test_tables_beside_the_audio(data, tmp_path):
    folder = data("../cases") / "tables"
    expected = labels_of(read_corpus(folder / "corpus", labels=[folder / "labels/clean.csv"]))
    for table in (folder / "beside").iterdir():
        (corpus := tmp_path / table.stem).mkdir()
        shutil.copyfile(folder / "corpus/one.flac", corpus / "one.flac")
        shutil.copyfile(table, corpus / f"one{table.suffix}")
        assert labels_of(read_corpus(corpus))["one.flac"] == expected["one.flac"], table.name


def test_phone_maps(data):
    folder = data("../cases") / "tables"
    read = partial(read_corpus, folder / "corpus", labels=[folder / "labels/clean.csv"])
    [one, _] = read(phone_map=folder / "maps/comments.txt").recordings
    assert [segment.label for segment in one.segments] == ["n", "ə"]
    with pytest.raises(SpeechmaniError, match="same separator"):
        read(phone_map=folder / "maps/mixed_separators.txt")


def test_elan_files(data):
    for folder in (data("../cases") / "elan").iterdir():
        corpus = read_corpus(folder)
        [found] = (tier for tier in labels_of(corpus).values() if tier)
        assert found == [(0.25, 0.5, "m"), (0.5, 0.9, "a")], folder.name
        doubts = [str(problem) for problem in corpus.problems if "namesake" in problem.message]
        assert len(doubts) == (folder.name == "namesake_elsewhere")
        assert all("monday/take.wav" in doubt and "tuesday/take.wav" in doubt for doubt in doubts)


def spelt(data, case):
    folder = data("../cases") / "transcripts" / case
    [path] = folder.glob("*.*")
    result = jobs.check(
        folder / "corpus", **{"dictionary" if path.suffix == ".dict" else "spelling": path}
    )
    return {w.word: "|".join(map(" ".join, w.variants)) for w in result.words}, result.problems


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        ("whole-number-probability", {"she": "SH IY", "don't": "D OW N"}),
        ("slashed-ipa-dictionary", {"she": "ʃ i", "wash": "w ɔ ʃ"}),
        ("case-in-dictionary", {"Sam": "ʃ a m", "sam": "s a m", "bAn": "b aː n"}),
        ("apostrophe-letter", {f"{mark}ala": "ʔ a l a" for mark in "'’‘ʻ"}),
        ("apostrophe-letter", {f"ko{mark}u": "k o ʔ u" for mark in "'’‘ʻ"}),
        ("rules-with-signs", {"kala": "k a l a", "poho": "p o h o"}),
        ("windows-1251", {"кала": "k a l a", "коко": "k o k o", "похо": "p o h o"}),
    ],
)
def test_transcripts(data, case, expected):
    words, problems = spelt(data, case)
    assert ({word: words[word] for word in expected}, problems) == (expected, ())


def test_a_fave_transcript(data):
    [talk] = read_corpus(data("../cases") / "transcripts/fave-transcript/corpus").recordings
    assert [turn.speaker for turn in talk.turns] == ["Ann Bell", "Carl Dunn", "Ann Bell"]
    assert sum(len(utterance.label.split()) for utterance in talk.utterances) == 27


@pytest.mark.parametrize(
    ("case", "channels"), [("overlap", {None}), ("stereo-half-overlap", {1, 2})]
)
def test_speakers(data, case, channels):
    [talk] = read_corpus(data("../cases") / "speakers" / case / "corpus", strict=True).recordings
    assert {phone.speaker for phone in talk.segments} == {"Ann", "Carl"}
    assert {turn.channel for turn in talk.turns} == channels
