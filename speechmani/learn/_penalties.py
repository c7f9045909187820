"""The intrinsic penalties M, and the label-free pass that finds ΦᵀMΦ/n in blocks."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike
from scipy import linalg, sparse

from speechmani.base import Rows, blocks, map_workers
from speechmani.geometry import degrees, graph_laplacian, inverse_root
from speechmani.learn._basis import BLOCK_BYTES, Expansion, require_no_overflow, summed

Laplacian = Literal["random_walk", "normalized", "plain"]

_COLUMN_BYTES = 2**27
_TERMS_PER_TASK = 3072
_DESCRIPTION = "Learning the shape of the data"


@dataclass(frozen=True)
class Penalty:
    """M = Lᵖ, or with a `heat_time` t, M = exp(tL) − I.

    L is D − W (``"plain"``) or I − D^(−½) W D^(−½) (``"normalized"``). ``"random_walk"`` applies
    the normalised penalty to √(D/mean D)·f, so that constants cost nothing.
    """

    power: int = 1
    laplacian: Laplacian = "random_walk"
    heat_time: float | None = None


@dataclass(frozen=True)
class IntrinsicSpace:
    """A kernel basis turned so that ΦᵀMΦ/n = diag(`roughness`), smoothest function first.

    Both penalties are diagonal here, so LapRLS and LapSVM are linear models with a ridge.
    """

    basis: Expansion
    roughness: np.ndarray

    def ridge(self, gamma_ambient: float, gamma_intrinsic: float) -> np.ndarray:
        """The penalty on each basis function's squared weight."""
        return gamma_ambient + gamma_intrinsic * self.roughness


def intrinsic_space(basis: Expansion, penalty_matrix: np.ndarray) -> IntrinsicSpace:
    """Diagonalise a penalty's matrix, or a weighted sum of several. O(m³) time."""
    roughness, rotation = linalg.eigh(penalty_matrix, driver="evd")
    return IntrinsicSpace(basis.combined(rotation), np.maximum(roughness, 0))


def norm_factor(penalty_matrix: np.ndarray, ratio: float, precision: DTypeLike) -> np.ndarray:
    """The upper triangle R with RᵀR = I + ratio·ΦᵀMΦ/n, so that both penalties are γ_A‖Rw‖².

    For a single ratio γ_I/γ_A this is ten times as quick as `intrinsic_space`.
    """
    norm = ratio * penalty_matrix
    require_no_overflow(norm, "The intrinsic penalty", "power or gamma_intrinsic")
    # At a huge ratio, the penalty's rounding errors must not make any function's norm negative.
    norm[np.diag_indices_from(norm)] += 1 + 10 * np.finfo(precision).eps * np.linalg.norm(norm)
    try:
        return np.linalg.cholesky(norm.T).T  # unlike SciPy's, it lets other threads run
    except linalg.LinAlgError:  # a penalty of 0, as on edges between copies, is all rounding error
        roughness, rotation = linalg.eigh(penalty_matrix)
        return linalg.qr((rotation * np.sqrt(1 + ratio * roughness.clip(0))).T, mode="r")[0]


def largest_eigenvalue(penalty_matrix: np.ndarray) -> float:
    """Roughly, by power iteration: the roughest function's penalty, as a unit for γ_I/γ_A."""
    require_no_overflow(penalty_matrix, "The intrinsic penalty", "power")
    vector, value = penalty_matrix[penalty_matrix.diagonal().argmax()], 0.0
    for _ in range(10 if vector.any() else 0):
        vector = penalty_matrix @ (vector / linalg.norm(vector))
        value = float(linalg.norm(vector))
    return value


def graph_penalty(
    rows: Rows,
    basis: Expansion,
    graph: sparse.sparray,
    penalty: Penalty,
    *,
    order: np.ndarray | None = None,
    max_terms: int | None = None,
    seed: int = 0,
) -> np.ndarray:
    """ΦᵀMΦ/n for a penalty on the graph of `rows`. O(nm²) time; Φ is never held whole.

    fᵀLf is a sum of squares with a term for each edge, and fᵀL²f with one for each point. If there
    are more than `max_terms`, a random sample of that many stands for them all, and the time no
    longer grows with n. Give `Neighbors.order` as `order`: it lets a block's terms share rows.
    """
    count = rows.shape[0]
    if penalty.heat_time is not None or penalty.power > 2:
        return operator_penalty(rows, basis, _operator(graph, penalty))
    order = np.arange(count) if order is None else order
    root = _root(sparse.csr_array(graph), penalty, order)
    terms = root.shape[0]
    if max_terms is not None and terms > max_terms:
        kept = np.sort(np.random.default_rng(seed).choice(terms, max_terms, replace=False))
        root = root[kept] * math.sqrt(terms / max_terms)
    return squares_penalty(rows, basis, root) / count


def squares_penalty(rows: Rows, basis: Expansion, terms: sparse.sparray) -> np.ndarray:
    """(AΦ)ᵀ(AΦ) for a sparse A, `terms`, with a column for each row: the matrix of ‖Af‖².

    A task takes consecutive terms, and reads only the rows that they touch.
    """
    terms = sparse.csr_array(terms, dtype=basis.landmarks.dtype)
    size = min(_TERMS_PER_TASK, basis.rows_within(BLOCK_BYTES))
    tasks = [terms[block] for block in blocks(terms.shape[0], size)]
    tasks = [task for task in tasks if task.nnz]
    if not tasks:
        return np.zeros((basis.size, basis.size))
    working = replace(basis, coefficients=basis.coefficients.astype(terms.dtype, copy=False))
    return summed(partial(_square, rows, working), tasks, _DESCRIPTION)


def operator_penalty(
    rows: Rows, basis: Expansion, operator: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    """ΦᵀMΦ/n for any M, given as a function of an (n, columns) array.

    M may join any row to any other, so the blocks are columns of Φ, at the price of computing
    the kernel twice for each block.
    """
    count = rows.shape[0]
    spans = list(blocks(basis.size, max(1, _COLUMN_BYTES // (8 * count))))
    task = partial(_columns, rows, basis, operator)
    return _symmetric(np.hstack(list(map_workers(task, spans, _DESCRIPTION)))) / count


def held_penalty(features: np.ndarray, graph: sparse.sparray, penalty: Penalty) -> np.ndarray:
    """ΦᵀMΦ/n for a Φ, `features`, that is small enough to be held whole."""
    laplacian, scale = _laplacian_and_scale(graph, penalty.laplacian)
    half = scale[:, None] * features
    if penalty.heat_time is not None:
        return _symmetric(features.T @ _apply(laplacian, scale, penalty, features)) / len(half)
    for _ in range(penalty.power // 2):
        half = laplacian @ half
    return _symmetric(half.T @ (laplacian @ half if penalty.power % 2 else half)) / len(half)


def _symmetric(matrix: np.ndarray) -> np.ndarray:
    return (matrix + matrix.T) / 2


def _square(rows: Rows, basis: Expansion, terms: sparse.csr_array) -> np.ndarray:
    parts = _within_budget(terms, basis.rows_within(BLOCK_BYTES // 2))
    differences = np.vstack([part @ basis.kernel(rows[at], basis.landmarks) for part, at in parts])
    # Whitening after squaring would be cheaper, and would square the rounding error's growth too.
    differences = differences @ basis.coefficients
    return differences.T @ differences


def _within_budget(
    terms: sparse.csr_array, most_rows: int
) -> Iterator[tuple[sparse.csr_array, np.ndarray]]:
    """Halve the terms until they touch few enough rows; give them with only those columns."""
    count = terms.shape[0]
    touched, columns = np.unique(terms.indices, return_inverse=True)
    if max(len(touched), count) > most_rows and count > 1:
        yield from _within_budget(terms[: count // 2], most_rows)
        yield from _within_budget(terms[count // 2 :], most_rows)
    elif len(touched):
        yield sparse.csr_array((terms.data, columns, terms.indptr), (count, len(touched))), touched


def _columns(rows: Rows, basis: Expansion, operator: Callable, span: slice) -> np.ndarray:
    chosen = Expansion(basis.kernel, basis.landmarks, basis.coefficients[:, span])
    values = chosen(rows).astype(np.float64, copy=False)
    image = operator(values)
    if chosen.size == basis.size:
        return values.T @ image
    product = np.zeros((len(basis.landmarks), chosen.size))
    for block in blocks(len(image), basis.rows_within(BLOCK_BYTES)):
        product += basis.kernel(rows[block], basis.landmarks).T @ image[block]
    return basis.coefficients.T @ product


def _laplacian_and_scale(graph: sparse.sparray, kind: Laplacian) -> tuple[Any, np.ndarray]:
    """L, and the S with which the penalty applies to S·f."""
    laplacian, degree = graph_laplacian(graph, normalized=kind != "plain"), degrees(graph)
    if kind == "random_walk" and degree.any():
        return laplacian, np.sqrt(degree / degree.mean())
    return laplacian, np.ones_like(degree)


def _root(graph: sparse.csr_array, penalty: Penalty, order: np.ndarray) -> sparse.csr_array:
    """A with AᵀA = M, for powers 1 and 2, its rows following `order`."""
    laplacian, scale = _laplacian_and_scale(graph, penalty.laplacian)
    if penalty.power == 2:
        root = laplacian[order]
    else:
        if penalty.laplacian != "plain":
            scale = scale * inverse_root(degrees(graph))
        edges = sparse.triu(graph, 1, format="csr")[order].tocoo()
        ends = np.column_stack([order[edges.row], edges.col]).ravel()
        signed = np.outer(np.sqrt(edges.data, dtype=np.float64), [1, -1]).ravel()
        root = sparse.csr_array(
            (signed, ends, np.arange(0, len(ends) + 1, 2)), (edges.nnz, len(order))
        )
    root.data *= scale[root.indices]
    return root


def _operator(graph: sparse.sparray, penalty: Penalty) -> Callable[[np.ndarray], np.ndarray]:
    """M as a function of an (n, columns) array."""
    return partial(_apply, *_laplacian_and_scale(graph, penalty.laplacian), penalty)


def _apply(laplacian: Any, scale: np.ndarray, penalty: Penalty, values: np.ndarray) -> np.ndarray:
    values = scale[:, None] * values
    if penalty.heat_time is not None:
        values = sparse.linalg.expm_multiply(penalty.heat_time * laplacian, values) - values
    else:
        for _ in range(penalty.power):
            values = laplacian @ values
    return scale[:, None] * values
