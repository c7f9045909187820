"""The parameters that the estimators share, and the checks of them and of the points."""

import math
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Literal, get_args

import faiss
import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from speechmani.base import MOST_THREADS_UNASKED, SpeechmaniError, use_workers
from speechmani.geometry import Weighting, as_points
from speechmani.learn._kernels import KERNELS, MATERN_POLYNOMIALS
from speechmani.learn._penalties import Laplacian

Auto = Literal["auto"]
PENALTIES = ("auto", "laplacian", "iterated", "heat")

PARAMETERS = """kernel
        ``"gaussian"``, exp(−d²/2σ²); ``"matern"``; ``"polynomial"``, (1 + x·y)^`degree`;
        ``"linear"``; or a function of two sets of rows that gives their matrix.
    kernel_width
        σ of the Gaussian and Matérn kernels, in the units of X.
    degree, smoothness
        The polynomial kernel's degree, and the Matérn kernel's ν: 0.5, 1.5 or 2.5.
    gamma_ambient, gamma_intrinsic
        γ_A, above 0, and γ_I. With γ_I = 0 the unlabelled rows' graph is not used.
    n_neighbors, radius
        The graph joins each point to its `n_neighbors` nearest, or to all within `radius`.
    weights, graph_width
        An edge of length d weighs exp(−d²/sᵢsⱼ), sᵢ being the distance to i's last neighbour
        (``"self_tuned"``); exp(−d²/2·`graph_width`²), by default with the mean edge length
        (``"heat"``); or 1 (``"binary"``).
    graph
        Your own graph instead: an (n, n) matrix of weights, or a function of X that gives one.
        It is made symmetric by taking the larger weight of each pair.
    laplacian
        L is D − W (``"plain"``) or I − D^(−½) W D^(−½) (``"normalized"``). ``"random_walk"``
        applies the normalised penalty to √(D/mean D)·f, so that constants cost nothing.
    penalty, power, heat_time
        M is L^`power`, the power being by default searched for (``"auto"``), 1 (``"laplacian"``)
        or 2 (``"iterated"``); exp(`heat_time`·L) − I (``"heat"``); or your own positive
        semi-definite (n, n) matrix or LinearOperator, or a function of L that gives one.
    n_landmarks
        m, the points over which functions are expanded. With m ≥ n the solution is exact.
        ``"auto"`` takes every point up to 2,500, and otherwise 1,000 to 2,000: some labelled
        points, and k-means centres.
    graph_on
        Whether the graph joins ``"all"`` the points or only the ``"landmarks"``, which is quicker
        and makes more of a few labels. ``"auto"`` is the landmarks if there are at least 100,
        and two for each label, unless you give γ_I, a radius, a graph or an operator.
    random_state
        Seeds the landmarks, and the samples that are drawn from large data."""


def with_parameters(estimator: type) -> Any:
    """Put the shared parameters' descriptions in a class's docstring."""
    if estimator.__doc__:
        estimator.__doc__ = estimator.__doc__.replace("{parameters}", PARAMETERS)
    return estimator


@dataclass(kw_only=True, eq=False, repr=False)
class ManifoldEstimator(BaseEstimator):
    """What defines a kernel, a graph and the two penalties."""

    kernel: str | Callable[[np.ndarray, np.ndarray], np.ndarray] = "gaussian"
    kernel_width: float | Auto = "auto"
    degree: int = 3
    smoothness: float = 1.5
    gamma_ambient: float | Auto = "auto"
    gamma_intrinsic: float | Auto = "auto"
    n_neighbors: int | Auto = "auto"
    radius: float | None = None
    weights: Weighting = "self_tuned"
    graph_width: float | Auto = "auto"
    graph: Any = None
    laplacian: Laplacian = "random_walk"
    penalty: Any = "auto"
    power: int | Auto = "auto"
    heat_time: float | Auto = "auto"
    n_landmarks: int | Auto = "auto"
    graph_on: Literal["auto", "all", "landmarks"] = "auto"
    random_state: int | np.random.RandomState | None = None

    def _check_parameters(self) -> None:
        if not callable(self.kernel):
            require_choice("kernel", self.kernel, KERNELS, " or a function")
        if self.penalty is None or np.isscalar(self.penalty):
            require_choice("penalty", self.penalty, PENALTIES, " or your own operator")
        require_choice("smoothness", self.smoothness, MATERN_POLYNOMIALS)
        require_choice("weights", self.weights, get_args(Weighting))
        require_choice("laplacian", self.laplacian, get_args(Laplacian))
        require_choice("graph_on", self.graph_on, ("auto", "all", "landmarks"))
        for name in "kernel_width", "gamma_ambient", "graph_width", "heat_time":
            require_number(name, getattr(self, name), otherwise="auto")
        for name in "n_neighbors", "power", "n_landmarks":
            require_number(name, getattr(self, name), whole=True, otherwise="auto")
        require_number("gamma_intrinsic", self.gamma_intrinsic, zero=True, otherwise="auto")
        require_number("degree", self.degree, whole=True)
        if self.radius is not None:
            require_number("radius", self.radius)
            if self.graph is not None:
                raise SpeechmaniError("Both radius and graph are given. Give one of them.")


def given(value: Any) -> Any:
    """A parameter's value, or None if it is ``"auto"``."""
    return None if isinstance(value, str) and value == "auto" else value


def require_choice(name: str, value: Any, choices: Collection[Any], other: str = "") -> None:
    if not np.isscalar(value) or value not in choices:
        listed = ", ".join(map(repr, choices))
        raise SpeechmaniError(f"{name} is {value!r}. Give one of {listed}{other}.")


def require_number(
    name: str, value: Any, *, whole: bool = False, zero: bool = False, otherwise: str | None = None
) -> None:
    if isinstance(value, str) and value == otherwise:
        return
    is_number = isinstance(value, Integral if whole else Real) and not isinstance(value, bool)
    if not (is_number and math.isfinite(value) and (value >= 0 if zero else value > 0)):
        wanted = f"a {'whole ' * whole}number {'from' if zero else 'above'} 0"
        other = f", or {otherwise!r}" if otherwise else ""
        raise SpeechmaniError(f"{name} is {value!r}. Give {wanted}{other}.")


def checked_points(estimator: BaseEstimator, X: ArrayLike, *, fitting: bool) -> np.ndarray:
    if not fitting:
        check_is_fitted(estimator)
    points = validate_data(
        estimator, X, dtype=[np.float64, np.float32], ensure_all_finite=False, reset=fitting
    )
    if not np.isfinite(points).all():
        as_points(points)  # which explains
    return points


def draw_seed(random_state: int | np.random.RandomState | None) -> int:
    return int(check_random_state(random_state).randint(2**31 - 1))


@contextmanager
def local_cores() -> Iterator[None]:
    """Use this machine's cores, within OpenMP's limit, which joblib's workers and users set."""
    with use_workers(min(faiss.omp_get_max_threads(), MOST_THREADS_UNASKED)):
        yield
