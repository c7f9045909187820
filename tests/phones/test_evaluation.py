from dataclasses import replace

import pytest
from scipy import stats

from speechmani.phones import score_segments
from speechmani.phones.evaluate._evaluation import Trial, verdict


def trials(share, changes_by_fold):
    def scores(points):
        return replace(score_segments([], []), phone_error_rate=0.5 + points / 100)

    return [
        Trial(fold, share, draw, 10, 1.0, scores(change), scores(0))
        for fold, changes in enumerate(changes_by_fold)
        for draw, change in enumerate(changes)
    ]


@pytest.mark.parametrize(
    ("changes", "effect"),
    [
        ([-3, -4, -3.5, -2.5], "helped"),
        ([3, 4, 3.5, 2.5], "hurt"),
        ([-9, 1, -6, 0], "made no clear difference"),
        ([0, 0], "made no clear difference"),
    ],
)
def test_the_verdict_claims_only_what_the_spread_allows(changes, effect):
    assert f"unlabelled audio {effect} (" in verdict(trials(1.0, [[c] for c in changes]), False)


def test_more_draws_on_the_same_test_audio_do_not_narrow_the_interval():
    low, high = stats.ttest_1samp([-2, -4, -9], 0).confidence_interval()
    sentence = verdict(
        trials(1.0, [[0], [0], [0]]) + trials(1 / 9, [[-2] * 9, [-4] * 9, [-9] * 9]), False
    )
    assert sentence.endswith(
        f"with 1/9 of them, it made no clear difference "
        f"(phone error rate -5.0 ± {(high - low) / 2:.1f} points)."
    )
