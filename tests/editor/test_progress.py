import numpy as np
import pytest

from speechmani import Segment
from speechmani.editor import Outcome, Vocabulary, estimated_error, outcomes


def test_a_missed_and_an_extra_phone_are_one_error_each():
    guesses = [Segment(n, n + 1, label, 0.8) for n, label in enumerate("kaxt")]
    assert sum(each.errors for each in outcomes(guesses, list("skat"))) == 2


@pytest.mark.parametrize("overconfidence", [0.5, 1.0, 1.8])
def test_checking_the_most_doubtful_gives_the_error_of_the_rest(overconfidence):
    rng = np.random.default_rng(0)
    doubts = np.sort(rng.uniform(0, 0.5, 4000))
    is_wrong = rng.random(4000) < overconfidence * doubts
    found = list(map(Outcome, doubts[-400:], is_wrong[-400:].astype(int)))
    estimate = estimated_error(found, 3600, doubts[:-400].sum())
    assert estimate == pytest.approx(is_wrong[:-400].mean(), abs=0.05)


def test_tone_numbers_are_part_of_the_spelling_and_years_are_not():
    assert Vocabulary(["ma55 ta21"]).has_digits
    assert not Vocabulary(["in 1984 we left"]).has_digits
