from dataclasses import replace

import numpy as np
import pytest
from corpus_files import grid, sound

from speechmani import Recording, jobs, tract
from speechmani.corpus import read_annotation, write_annotation
from speechmani.measure import measure_tokens, tokens_of
from speechmani.measure._habit import OFFSETS_MS, Edge, Habit


def stops(vots_ms, before="a", place=1):
    """Each stop is closed for 190 ms, between `before` and a vowel."""
    first, vowel = tract.parse_phones([before, "ɛ"], "man", {})
    phones, durations = [], []
    for vot_ms in vots_ms:
        phones += [first, tract.PhoneTarget("t", consonant=tract.stop(place, vot_ms / 1000)), vowel]
        durations += [0.12, 0.19 + max(vot_ms, 0) / 1000, 0.12]
    edges = tract.phone_edges(phones, durations, 16000)
    said = tract.utter(phones, edges, [130, 110], vowel.vowels[0], sample_rate=16000, seed=0)
    noise = np.random.default_rng(0).normal(0, 5e-4, len(said.samples))
    return said.samples + noise, said.segments


def measured(samples, segments):
    recording = Recording.from_samples(samples, 16000, segments=segments)
    return measure_tokens([], list(tokens_of(recording))).whole


@pytest.mark.parametrize(("before", "place"), [("a", 0), ("sil", 1), ("i", 2)])
def test_lead_and_lag_are_found_though_the_labels_are_20_ms_late(before, place):
    vots_ms = [-150, -60, 12, 35, 120]
    samples, segments = stops(vots_ms, before, place)
    late = [replace(s, start=s.start + 0.02, end=s.end + 0.02) for s in segments]
    found = measured(samples, late)
    is_stop = ~np.isnan(found["vot_ms"])
    assert found["vot_ms"][is_stop] == pytest.approx(vots_ms, abs=5)
    closures_ms = [np.nan if before == "sil" else 190] * 5
    assert found["closure_ms"][is_stop] == pytest.approx(closures_ms, abs=15, nan_ok=True)


def test_voicing_through_the_closure_leads_by_the_closure():
    found = measured(*stops([-np.inf]))
    assert found["vot_ms"][1] == -found["closure_ms"][1] == pytest.approx(-190, abs=15)


def test_no_burst_and_no_voice_give_no_value():
    said = tract.speak("a sil m a t s a", duration_s=0.15)
    labels = ["a", "t", "d", "a", "t", "s", "a"]
    segments = [replace(s, label=label) for s, label in zip(said.segments, labels, strict=True)]
    found = measured(said.samples, segments)
    assert np.isnan(found["vot_ms"]).all()
    assert found["closure_ms"][4] == pytest.approx(132, abs=15)


def write_take(folder, vots_ms):
    samples, segments = stops(vots_ms)
    sound(folder / "take.wav", samples)
    phones = [(s.start, s.end, s.label) for s in segments]
    grid(folder / "take.TextGrid", phones=phones, span=(0, segments[-1].end))
    return folder


@pytest.fixture
def corpus(tmp_path):
    return write_take(tmp_path / "corpus", [40, 50, 60, 70, 80, -80])


def vots(corpus, out):
    columns = jobs.measure(corpus, out).columns
    return [
        vot for vot, label in zip(columns["vot_ms"], columns["label"], strict=True) if label == "t"
    ]


def marks_in(path):
    [tier] = [tier for tier in read_annotation(path) if tier.name == "vot"]
    return [each for each in tier.segments if each.label]


def save_marks(path, marks):
    tiers = read_annotation(path)
    others = [tier for tier in tiers if tier.name != "vot"]
    write_annotation(path, [*others, replace(tiers[0], name="vot", segments=tuple(marks))])


def test_corrected_marks_are_kept_and_teach_the_markers_habit(corpus, tmp_path):
    first = vots(corpus, out := tmp_path / "out")
    marks = marks_in(out / "take.TextGrid")
    assert [each.label for each in marks] == ["pos t"] * 5 + ["neg t"]
    assert [1000 * each.duration_s for each in marks] == pytest.approx(np.abs(first))
    later = [replace(each, end=each.end + 0.008) for each in marks[:4]]
    save_marks(out / "take.TextGrid", [*later, marks[4]])  # The last is deleted.
    for _ in range(2):
        *taught, deleted = vots(corpus, out)
        assert (taught, deleted) == (pytest.approx(np.add(first[:5], 8), abs=1.1), None)
    assert len(marks_in(out / "take.TextGrid")) == 5
    assert [path.name for path in out.glob("*.html")] == ["report.html"]


def test_correcting_only_the_mistakes_leaves_the_other_marks(tmp_path):
    corpus = write_take(tmp_path / "corpus", range(30, 90, 5))
    first = vots(corpus, out := tmp_path / "out")
    marks = marks_in(out / "take.TextGrid")
    marks[1::3] = [replace(each, end=each.end + 0.012) for each in marks[1::3]]
    save_marks(out / "take.TextGrid", marks)
    assert np.subtract(vots(corpus, out), first) == pytest.approx([0, 12, 0] * 4, abs=2.5)


def test_a_habit_follows_the_sound_where_no_one_shift_would_do():
    """This marker waits for a band to rise, which comes up to 20 ms after the network's edge."""
    rng = np.random.default_rng(0)

    def edge(rise_ms):
        levels = rng.normal(0, 0.1, (9, len(OFFSETS_MS)))
        levels[1] += 2 * np.tanh((OFFSETS_MS - rise_ms) / 3)
        return Edge(np.exp(-np.abs(OFFSETS_MS) / 4), levels)

    habit = Habit.learned([(edge(rise_ms), rise_ms) for rise_ms in rng.uniform(0, 20, 10)])
    assert [habit.move_ms(edge(ms)) for ms in (1, 10, 19)] == pytest.approx([1, 10, 19], abs=4)


def test_later_changes_to_the_corpus_win_over_an_earlier_run(corpus, tmp_path):
    first = vots(corpus, out := tmp_path / "out")
    marks = marks_in(out / "take.TextGrid")
    own = [replace(marks[0], end=marks[0].start + 0.033), marks[5]]
    save_marks(path := corpus / "take.TextGrid", [replace(each, label="vot") for each in own])
    path.write_text(path.read_text("utf-8").replace('"ɛ"', '"e"'), "utf-8")
    assert vots(corpus, out) == pytest.approx([33, *first[1:]], abs=0.11)
    assert "e" in (out / "measurements.csv").read_text("utf-8").split(",")


def test_marks_of_an_earlier_sound_do_not_stand_in_the_way(corpus, tmp_path):
    vots(corpus, out := tmp_path / "out")
    write_take(corpus, [-60, 25])
    assert vots(corpus, out) == pytest.approx([-60, 25], abs=5)
    assert len(marks_in(out / "take.TextGrid")) == 2


@pytest.mark.filterwarnings("ignore:measurements.csv")
def test_measuring_into_the_corpus_leaves_its_textgrids_alone(corpus):
    before, first = (corpus / "take.TextGrid").read_bytes(), vots(corpus, corpus)
    save_marks(corpus / "vot/take.TextGrid", marks_in(corpus / "vot/take.TextGrid")[1:])
    assert vots(corpus, corpus) == [None, *first[1:]]
    assert (corpus / "take.TextGrid").read_bytes() == before
