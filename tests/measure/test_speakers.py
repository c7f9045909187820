from dataclasses import replace

import numpy as np
import pandas
import pytest
import soundfile

from speechmani import Recording, Segment, tract
from speechmani.corpus import Annotation, Corpus, Tier, TierKey, with_turns
from speechmani.measure import measure_tokens, measurement_table, tokens_of
from speechmani.report import write_measurement_report

RATE = 16000


def conversation(folder, bleed):
    """Carl starts during Ann's fifth vowel. `bleed` is each voice's gain on the other's channel."""
    ann = tract.speak("i a u ɛ i a", voice="woman", f0_hz=220, duration_s=0.2)
    carl = tract.speak("u ɛ i a u a", f0_hz=105, duration_s=0.2)
    voices = np.stack([np.pad(ann.samples, (0, 14400)), np.pad(carl.samples, (14400, 0))], 1)
    soundfile.write(folder / "talk.wav", voices @ [[0.5, 0.5 * bleed], [0.5 * bleed, 0.5]], RATE)
    tiers = {
        TierKey("Ann", "phones"): ann.segments,
        TierKey("Ann", "words"): [Segment(0, 0.6, "one"), Segment(0.6, 1.2, "two")],
        TierKey("Carl", "phones"): [
            Segment(s.start + 0.9, s.end + 0.9, s.label) for s in carl.segments
        ],
        TierKey("Carl", "words"): [Segment(0.9, 1.1, "oh"), Segment(1.1, 2.1, "three")],
    }
    recording = Recording("talk.wav", folder / "talk.wav", "folder", 2.1, RATE)
    return recording.with_annotation(with_turns(Annotation.from_tiers(tiers)))


def measured(recording):
    found = measure_tokens([recording], list(tokens_of(recording)))
    return found, pandas.DataFrame(measurement_table(found))


def test_each_token_has_its_own_speaker_and_word_and_overlap_is_left_out(tmp_path):
    found, table = measured(conversation(tmp_path, bleed=1))
    assert table.speaker.tolist() == ["Ann"] * 6 + ["Carl"] * 6
    assert table.word.tolist() == ["one"] * 3 + ["two"] * 3 + ["oh"] + ["three"] * 5
    assert table.position[3:8].tolist() == ["initial", "medial", "final", "only", "initial"]
    assert table.next_word.fillna("")[[0, 5, 6]].tolist() == ["two", "", "three"]
    assert table.previous_word.fillna("")[[0, 5, 6]].tolist() == ["", "one", ""]
    is_overlapped = table.flag.fillna("").str.contains("overlap")
    assert np.flatnonzero(is_overlapped).tolist() == [4, 5, 6, 7]
    assert table.in_means.equals(~is_overlapped)
    assert table.f0_hz[table.in_means].tolist() == pytest.approx([220] * 4 + [105] * 4, rel=0.01)
    assert table.f1_lobanov[:4].mean() == pytest.approx(0, abs=0.01)
    assert found.trackers["Ann"].tract_length_cm < 16 < found.trackers["Carl"].tract_length_cm


@pytest.mark.parametrize(("bleed", "overlapped"), [(0.01, 0), (0.3, 4)])
def test_a_speaker_is_measured_on_their_own_channel(tmp_path, bleed, overlapped):
    recording = conversation(tmp_path, bleed)
    turns = tuple(replace(turn, channel=n) for n, turn in enumerate(recording.turns, start=1))
    _, table = measured(replace(recording, turns=turns))
    assert table.f0_hz.tolist() == pytest.approx([220] * 6 + [105] * 6, rel=0.01)
    assert table.flag.fillna("").str.contains("overlap").sum() == overlapped


def test_other_tiers_come_along(tmp_path):
    tiers = (
        Tier("Ann - style", (Segment(0, 0.4, "read"),), participant="Ann"),
        Tier("Carl - style", (Segment(0, 2.1, "casual"),), participant="Carl"),
        Tier("tone", (Segment(0.25, 0.25, "H*"), Segment(0.3, 0.3, "L-")), points=True),
        Tier("phones", (Segment(0, 2, "x"),), key=TierKey("Ann", "phones")),
    )
    _, table = measured(replace(conversation(tmp_path, bleed=1), tiers=tiers))
    assert list(table)[-2:] == ["style", "tone_tier"]
    assert table["style"].fillna("").tolist() == ["read"] * 2 + [""] * 4 + ["casual"] * 6
    assert table.tone_tier.dropna().to_dict() == {1: "H* L-"}


def test_voices_that_could_not_be_sorted_are_not_normalised(tmp_path):
    said = tract.speak("i a u", duration_s=0.15)
    take = Recording.from_samples(said.samples, RATE, segments=said.segments)
    takes = [replace(take, name=n, speaker=n, speaker_status="unsorted") for n in "ab"]
    found = measure_tokens([], [token for each in takes for token in tokens_of(each)])
    table = pandas.DataFrame(measurement_table(found))
    assert table.f1_hz.notna().all()
    assert table[["f1_lobanov", "f1_nearey", "f0_semitones"]].isna().all(axis=None)
    write_measurement_report(tmp_path / "report.html", Corpus.from_recordings(takes), found, "")
    assert len(list(tmp_path.glob("figures/vowels-*.pdf"))) == 1
