from dataclasses import replace

import pytest
from scipy import stats

from speechmani.phones import Evaluation, Trial, score_segments
from speechmani.report._learning_curves import advice_on_more_labels, curve


def evaluation(earlier, last):
    """Phone error rates in percent for each fold, with a third of the labels and with all."""

    def scores(points):
        return replace(score_segments([], []), phone_error_rate=points / 100)

    trials = tuple(
        Trial(fold, share, 0, round(300 * share), 1.0, scores(error), scores(90))
        for share, errors in ((1 / 3, earlier), (1.0, last))
        for fold, error in enumerate(errors)
    )
    return Evaluation(
        "", "speakers", False, scores(last[0]), scores(90), 0.1, 0, trials, scores(last[0]), ""
    )


@pytest.mark.parametrize(
    ("earlier", "last", "answer"),
    [
        ([30, 51, 69, 40], [20, 40, 60, 30], "Yes. From 100 labelled tokens to 300"),
        ([50, 30, 80, 30], [20, 40, 60, 30], "This test cannot tell."),
        ([20.5, 40, 60.4, 30.1], [20, 40, 60, 30], "Probably not by much."),
        ([9, 9, 9, 10], [1, 0, 1, 0], "Hardly"),
        ([], [20, 40], "Very likely, though this could not be measured"),
    ],
)
def test_the_advice_claims_only_what_the_error_bars_allow(earlier, last, answer):
    assert advice_on_more_labels(evaluation(earlier, last)).startswith(answer)


def test_an_error_bar_is_the_interval_of_a_paired_t_test():
    earlier, last = [50, 30, 80, 30], [20, 40, 60, 30]
    first, second = curve(evaluation(earlier, last).trials, lambda t: t.scores.phone_error_rate)
    gain = 100 * (first.value - second.value)
    interval = gain - 100 * first.margin, gain + 100 * first.margin
    assert interval == pytest.approx(tuple(stats.ttest_rel(earlier, last).confidence_interval()))
