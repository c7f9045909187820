import numpy as np
import pytest

from speechmani import Segment
from speechmani.editor import Outcome, Vocabulary, errors_in, estimated_error


def test_a_missed_and_an_extra_phone_are_one_error_each():
    guesses = [Segment(n, n + 1, label, 0.8) for n, label in enumerate("kaxt")]
    assert sum(errors_in(guesses, list("skat"))) == 2


def reviewed(overconfidence, scales=1.0):
    """The most doubtful 600 of 4,000 guesses, and the mean doubt and the error of the rest."""
    rng = np.random.default_rng(0)
    doubts = np.sort(rng.uniform(0, 0.5, 4000))
    is_wrong = rng.random(4000) < overconfidence * (0.8 * doubts + 0.04)
    mean, errors = doubts[:-600].mean(), is_wrong[-600:].astype(int)
    found = map(Outcome, scales * doubts[-600:], scales * np.full(600, mean), errors)
    return list(found), mean, is_wrong[:-600].mean()


@pytest.mark.parametrize("overconfidence", [0.5, 1.0, 1.8])
def test_checking_the_most_doubtful_gives_the_error_of_the_rest(overconfidence):
    found, mean_doubt, error = reviewed(overconfidence)
    assert estimated_error(found, 50_000, mean_doubt) == pytest.approx(error, abs=0.03)


def test_a_new_calibration_does_not_move_the_estimate():
    found, mean_doubt, _ = reviewed(1.0)
    halved = reviewed(1.0, np.repeat([1, 0.5], 300))[0]
    expected = estimated_error(found, 600, mean_doubt)
    assert estimated_error(halved, 600, mean_doubt / 2) == pytest.approx(expected, abs=0.002)


def test_a_hundred_right_guesses_overrule_the_models_doubt():
    assert estimated_error([Outcome(0.3, 0.3, 0)] * 100, 100, 0.3) < 0.04


def test_a_word_that_was_heard_is_offered_though_no_text_has_it():
    vocabulary = Vocabulary(["kamba wó", "kámbá"])
    offers = [offer.text for offer in vocabulary.offers("", "kámba", heard={"kámbi", "osungúlu"})]
    assert sorted(offers) == ["kamba", "kámbi", "kámbá"]


def test_tone_numbers_are_part_of_the_spelling_and_years_are_not():
    assert Vocabulary(["ma55 ta21"]).has_digits
    assert not Vocabulary(["in 1984 we left"]).has_digits
