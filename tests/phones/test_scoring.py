import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from speechmani.base import PAUSE, UNKNOWN, Segment
from speechmani.phones.evaluate._scoring import expected_calibration_error, score_segments


def tier(labels, edges=None):
    """Labels 0.1 s long unless `edges` are given; "_" is a pause and "." is a gap."""
    labels = labels.split() if isinstance(labels, str) else labels
    edges = edges or [i / 10 for i in range(len(labels) + 1)]
    return [
        Segment(start, end, PAUSE if label == "_" else label)
        for label, (start, end) in zip(labels, itertools.pairwise(edges), strict=True)
        if label != "."
    ]


def score(reference, hypothesis, **options):
    return score_segments([reference], [hypothesis], **options)


def test_a_case_worked_by_hand():
    reference = tier("sil k a t sil", [0, 0.2, 0.3, 0.5, 0.6, 1.0])
    hypothesis = tier("sil g a s t sil", [0, 0.21, 0.33, 0.5, 0.54, 0.62, 1.0])
    scores = score(reference, hypothesis)
    assert (scores.substitutions, scores.deletions, scores.insertions) == (1, 0, 1)
    assert scores.phone_error_rate == pytest.approx(2 / 5)
    assert scores.frame_accuracy == pytest.approx((20 + 0 + 17 + 6 + 38) / 100)
    assert scores.token_accuracy == pytest.approx(4 / 5)
    assert (scores.boundary_precision, scores.boundary_recall) == (3 / 5, 3 / 4)
    assert scores.boundary_f1 == pytest.approx(2 / 3)
    assert scores.r_value == pytest.approx(1 - (math.sqrt(0.125) + 0.5 / math.sqrt(2)) / 2)
    assert scores.confusions == {("sil", "sil"): 2, ("k", "g"): 1, ("a", "a"): 1, ("t", "t"): 1}


def test_runs_of_silence_merge_whatever_their_names_but_repeated_phones_do_not():
    scores = score(tier("h# pau a a h#"), tier("_ a sil", [0, 0.2, 0.4, 0.5]))
    assert (scores.reference_phones, scores.deletions, scores.phone_error_rate) == (4, 1, 0.25)
    assert (scores.boundary_precision, scores.boundary_recall) == (1, 2 / 3)


@pytest.mark.parametrize("reference", ["_ a b _ _", ". a b . ."])
def test_unnamed_pauses_are_left_out_and_a_phone_in_one_is_an_insertion(reference):
    scores = score(tier(reference), tier("sil a b x _"))
    assert (scores.reference_phones, scores.insertions) == (2, 1)
    assert scores.empty_time_with_phone == pytest.approx(1 / 3)
    assert (scores.frame_accuracy, scores.boundary_recall) == (1, 1)


def test_the_gaps_of_a_partial_reference_are_not_scored():
    scores = score(tier(". . a b . ."), tier("x y a b z x"), partial=True)
    assert (scores.phone_error_rate, scores.boundary_f1) == (0, 1)


def test_an_unknown_token_is_not_scored():
    scores = score(tier(["a", UNKNOWN, "b"]), tier("a x b"))
    assert (scores.reference_phones, scores.phone_error_rate, scores.token_accuracy) == (2, 0, 1)


def test_counts_are_pooled_over_recordings():
    scores = score_segments([tier("a"), tier("a b a")], [tier("b"), tier("a b a")])
    assert scores.phone_error_rate == 1 / 4
    a, b = scores.phones
    assert (a.tokens, a.precision, a.recall, a.f1) == (3, 1, 2 / 3, 4 / 5)
    assert (b.tokens, b.precision, b.recall, b.f1) == (1, 1 / 2, 1, 2 / 3)


def test_nothing_found_and_nothing_to_find():
    assert score(tier("a b"), []).phone_error_rate == 1
    assert score(tier("a b"), []).confusions == {("a", PAUSE): 1, ("b", PAUSE): 1}
    assert math.isnan(score([], []).phone_error_rate)


def test_calibration_error():
    assert expected_calibration_error([0.95, 0.95, 0.25, 1.0], [True, False, False, True]) == (
        pytest.approx(3 / 4 * (2.9 / 3 - 2 / 3) + 1 / 4 * 0.25)
    )
    sure = [Segment(0, 0.1, "a", 0.9), Segment(0.1, 0.2, "a", 0.9)]
    assert score(tier("a b"), sure).calibration_error == pytest.approx(0.4)


@st.composite
def tiers(draw):
    cuts = sorted(draw(st.sets(st.integers(1, 199), max_size=25)))
    edges = [cut / 1000 for cut in (0, *cuts, 200)]
    return tier([draw(st.sampled_from("abc")) for _ in edges[1:]], edges)


@given(tiers(), tiers())
def test_agreement_with_brute_force(reference, hypothesis):
    scores = score(reference, hypothesis)

    distances = list(range(len(hypothesis) + 1))
    for i, said in enumerate(reference, start=1):
        above, distances = distances, [i]
        for j, heard in enumerate(hypothesis):
            change = above[j] + (said.label != heard.label)
            distances.append(min(change, above[j + 1] + 1, distances[j] + 1))
    assert scores.phone_error_rate == pytest.approx(distances[-1] / len(reference))

    def frames(segments):
        centres = (np.arange(20) * 10 + 5) / 1000
        return np.array([next(s.label for s in segments if s.end > time) for time in centres])

    assert scores.frame_accuracy == pytest.approx(np.mean(frames(reference) == frames(hypothesis)))

    true, found = ([round(1000 * s.end) for s in side[:-1]] for side in (reference, hypothesis))
    if true:
        close = np.abs(np.subtract.outer(true, found)) <= 20
        matched = close[linear_sum_assignment(close, maximize=True)].sum()
        assert scores.boundary_recall == pytest.approx(matched / len(true))
