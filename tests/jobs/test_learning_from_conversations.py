"""The jobs hear one turn at a time, and answer in the names and times of whole recordings."""

from collections import Counter

import numpy as np
import pytest

from speechmani import jobs
from speechmani.base import Segment
from speechmani.corpus import (
    Tier,
    read_annotation,
    read_corpus,
    read_samples,
    read_table,
    write_annotation,
    write_audio,
    write_table,
)

RATE = 16_000

pytestmark = pytest.mark.filterwarnings("ignore:.*(ends before its audio|left to label)")


@pytest.fixture
def talk(spoken, tmp_path):
    """A folder, and its phones by speaker. Ann's second utterance overlaps Carl's first."""
    recordings = read_corpus(spoken).recordings
    order = [("Ann", 0), ("Ann", 1), ("Carl", 4), ("Carl", 5), ("Ann", 2), ("Carl", 6)]
    sound, phones, at = np.zeros((30 * RATE, 2)), {"Ann": [], "Carl": []}, 0.5
    for speaker, number in order:
        said = recordings[number]
        samples = read_samples(said, 0, said.duration_s, RATE)
        sound[round(at * RATE) :][: len(samples), int(speaker == "Carl")] = samples
        phones[speaker] += [Segment(at + s.start, at + s.end, s.label) for s in said.segments[1:-1]]
        at = round(at + said.duration_s + (-0.8 if number == 1 else 1.0), 2)
    write_audio(tmp_path / "talk" / "talk.wav", sound[: round(at * RATE)], RATE)
    label(tmp_path / "talk", phones)
    return tmp_path / "talk", phones


def label(folder, phones, name=None):
    tiers = [
        Tier(f"{speaker} - phones", tuple(Segment(s.start, s.end, name or s.label) for s in own))
        for speaker, own in phones.items()
    ]
    write_annotation(folder / "talk.TextGrid", tiers)


def phone_at(phones, token):
    assert token.file == "talk.wav"
    [found] = [s for s in phones[token.speaker] if abs(s.start - token.start) < 1e-4]
    return found


def test_features_are_one_file_with_each_turn_in_its_place(talk, tmp_path):
    folder, phones = talk
    frames = np.load(jobs.features(folder, tmp_path / "frames").files["talk.wav"])
    assert len(frames) == round(100 * read_corpus(folder).recordings[0].duration_s)
    rows = read_table(tmp_path / "frames" / "features.csv", ["audio", "speaker"])
    assert {(row["audio"], row["speaker"]) for row in rows} == {("talk.wav", s) for s in phones}
    for own in phones.values():
        tilt = [
            np.median([frames[round(50 * (s.start + s.end)), 1] for s in own if s.label == p])
            for p in "su"
        ]
        assert tilt[0] < -0.5 < 0 < tilt[1]


def test_clusters_name_their_tokens_in_the_file_and_label_each_speaker(talk, tmp_path):
    folder, phones = talk
    label(folder, phones, "???")
    found = jobs.cluster(folder, tmp_path / "clusters", clusters=5)
    names = [(each.name, phone_at(phones, each.typical[0]).label) for each in found.clusters]
    write_table(found.names, ("from", "to"), names)
    jobs.label(folder, tmp_path / "named", labels=tmp_path / "clusters", features="mfcc")
    rows = read_table(tmp_path / "named" / "segments.csv", ["speaker", "source"])
    for speaker, own in phones.items():
        given = [
            row["label"] for row in rows if (row["speaker"], row["source"]) == (speaker, "given")
        ]
        assert np.mean(np.array(given) == [s.label for s in own]) > 0.6


def test_a_worksheets_labels_return_to_their_speakers(talk, tmp_path):
    folder, phones = talk
    label(folder, phones, "???")
    tokens = jobs.suggest(folder, tmp_path / "round", budget=200, features="mfcc").tokens
    assert not any(
        a.speaker != b.speaker and a.start < b.end and b.start < a.end
        for a in tokens
        for b in tokens
    )
    grid = tmp_path / "round" / "worksheet.TextGrid"
    sources = next(tier for tier in read_annotation(grid) if tier.name == "source")
    places = [s for s in sources.segments if s.label]
    answers = [
        Segment(s.start, s.end, phone_at(phones, t).label)
        for s, t in zip(places, tokens, strict=True)
    ]
    write_annotation(grid, [Tier("label", tuple(answers)), sources])
    [read] = read_corpus(folder, labels=tmp_path / "round").recordings
    assert {(s.speaker, round(s.start, 3), s.label) for s in read.segments if s.label != "???"} == {
        (t.speaker, round(t.start, 3), phone_at(phones, t).label) for t in tokens
    }


def test_evaluate_holds_out_speakers_and_score_leaves_out_each_ones_given_labels(talk, tmp_path):
    folder, phones = talk
    assert jobs.evaluate(folder, tmp_path / "evaluation", features="mfcc").held_out == "speakers"
    label(tmp_path / "truth", phones)
    hidden = [Segment(s.start, s.end, "???") for s in phones["Carl"]]
    label(folder, {**phones, "Carl": hidden})
    jobs.label(folder, tmp_path / "out", features="mfcc")
    scores = jobs.score(tmp_path / "truth", tmp_path / "out")
    scored = {each.phone: each.tokens for each in scores.phones if each.phone != "sil"}
    assert scored == Counter(s.label for s in phones["Carl"] if s.label != "sil")
    assert scores.token_accuracy > 0.6
