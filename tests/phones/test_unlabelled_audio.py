import numpy as np
import pytest

from speechmani.phones import UnlabelledChoice


@pytest.mark.parametrize(
    ("gains", "is_ample", "used"),
    [
        ([1] * 9, False, True),
        ([-1] * 9, True, False),
        ([1, -1, 1, 0], False, False),
        ([-1, 1, -1, 0], True, True),
    ],
)
def test_a_clear_difference_decides_and_otherwise_the_amount_of_audio(gains, is_ample, used):
    errors = np.full(len(gains), 3)
    choice = UnlabelledChoice.from_errors(errors, errors + gains, is_ample=is_ample)
    assert choice.used is used
    assert f"{errors.sum()} errors, against {errors.sum() + sum(gains)}" in choice.reason
