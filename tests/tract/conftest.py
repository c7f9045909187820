import numpy as np
import pytest

from speechmani.corpus import read_area_functions
from speechmani.tract import Nose, Tract


@pytest.fixture(scope="session")
def published(data):
    folder = data("area-functions")
    return {name: read_area_functions(folder / f"{name}.csv") for name in ("story1996", "fant1960")}


@pytest.fixture
def nasalised():
    nose = Nose(length_cm=[1, 6, 4], area_cm2=[1, 4, 1.5], after_section=2)
    return Tract(length_cm=[3, 5.5, 6, 3], area_cm2=[1, 4, 2, 5], nose=nose)


@pytest.fixture
def rough_areas():
    """Areas that jump about over four orders of magnitude, with some closures."""

    def draw(*shape, seed=0):
        rng = np.random.default_rng(seed)
        return np.exp(rng.normal(0.5, 1.5, shape)) * (rng.random(shape) > 0.03)

    return draw
