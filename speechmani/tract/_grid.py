"""Laying a tract onto the staggered grid: pressure at nodes, and flow in the cells between them.

Cell i joins node i to node i + 1. The mouth's nodes come first, then the air outside it; with a
nose there follow a copy of the velum's node, the nose's nodes and the air outside again.
"""

import itertools
import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from speechmani.base import SpeechmaniError
from speechmani.tract._checks import Floats
from speechmani.tract._physics import CIRCLE, Line
from speechmani.tract._tract import CLOSED_M2, Tubes

MOST_NODES = 424
BOUNDLESS = 1e20
ELEMENTS = MOBILITY, DRAG, COMPLIANCE, SURFACE, CONDUCTANCE, OUTLET = range(6)
"""For cells, 1/inertance and friction/inertance. OUTLET is the conductance that radiates."""

_HEAT_OMEGA = 2 * math.pi * 1000
_OBSTACLE_M = 0.015


@dataclass(frozen=True)
class Grid:
    elements: Floats
    """``(keyframes, ELEMENTS, nodes)``."""
    position: Floats
    """Each node from the glottis to the lips, in sections from the glottis."""
    taps: tuple[int, ...]
    """The lips' cell and node; with a nose, the nostrils' too, the velum's node and its copy."""
    noise_cell: NDArray[np.int64]
    """For each keyframe, where the jet from the narrowest place makes its noise."""


def lay_grid(keyframes: Tubes, line: Line, shortest_cell_m: float) -> Grid:
    """Cut the pharynx, the mouth and the nose each into the most cells that fit in every keyframe.

    Each element is the exact integral over its stretch of the tract, so a narrow place is never
    averaged away. By the Cauchy–Schwarz inequality, such a grid is stable for any areas, provided
    that sound crosses less than one cell per step.
    """
    length, area = keyframes.length_m, np.maximum(keyframes.area_m2, CLOSED_M2)
    lips, velum = keyframes.lips, keyframes.velum
    edges = sorted({0, velum, lips, area.shape[1]})
    parts = [slice(*pair) for pair in itertools.pairwise(edges)]
    cells = [int(length[:, part].sum(axis=1).min() / shortest_cell_m) for part in parts]
    if min(cells) < 1 or sum(cells) + 4 > MOST_NODES:
        raise SpeechmaniError(
            f"The time-domain solver takes tubes of at least {100 * shortest_cell_m:.1f} cm, and "
            f"{100 * shortest_cell_m * (MOST_NODES - 4):.0f} cm in all. Change the lengths, "
            "or use synthesize."
        )
    halves = [
        _half_cells(length[:, part], area[:, part], count)
        for part, count in zip(parts, cells, strict=True)
    ]
    oral = np.concatenate(halves[:2], axis=2) if velum else halves[0]
    elements = _branch(oral, area[:, lips - 1], line, shortest_cell_m)
    elements[:, CONDUCTANCE, 0] += line.glottis * area[:, 0]
    last_nodes, nose = [elements.shape[2] - 2], 0
    if velum:
        nose = elements.shape[2]
        nasal = _branch(halves[2], area[:, -1], line, shortest_cell_m)
        elements = np.concatenate([elements, nasal], axis=2)
        elements[:, COMPLIANCE:, cells[0]] += elements[:, COMPLIANCE:, nose]
        last_nodes.append(elements.shape[2] - 2)

    position = [0.0]
    for part, count in zip(parts[: 2 if velum else 1], cells, strict=False):
        ends = np.cumsum([0, *length[:, part].mean(axis=0)])
        nodes = np.linspace(0, ends[-1], count + 1)[1:]
        position.extend(part.start + np.interp(nodes, ends, np.arange(len(ends))))
    outlets = [tap for node in last_nodes for tap in (node - (not line.lip_inertance), node)]
    jet = _jet_position(length[:, :lips], area[:, :lips])
    taps = (*outlets, cells[0], nose) if velum else tuple(outlets)
    return Grid(elements, np.array(position), taps, np.searchsorted(position[1:-1], jet))


def interleaved(grids: list[Grid]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The elements, taps and noise cells of several grids, with their nodes dealt out in turn."""
    lanes, lane = len(grids), np.arange(len(grids))
    nodes = max(grid.elements.shape[2] for grid in grids)
    nodes += -nodes % (8 // math.gcd(8, lanes))
    elements = np.zeros((len(grids[0].elements), len(ELEMENTS), nodes, lanes), np.float32)
    elements[:, MOBILITY], elements[:, COMPLIANCE] = 1 / BOUNDLESS, BOUNDLESS
    for own, grid in enumerate(grids):
        elements[:, :, : grid.elements.shape[2], own] = grid.elements
    taps = np.array([grid.taps for grid in grids]) * lanes + lane[:, None]
    jets = np.column_stack([grid.noise_cell for grid in grids]) * lanes + lane
    return elements.reshape(*elements.shape[:2], -1), taps.astype(np.uint16), jets.astype(np.uint16)


def _half_cells(length: Floats, area: Floats, cells: int) -> Floats:
    """The integrals of 1/A, A^(−3/2), A and √A over each half cell: ``(4, keyframes, 2·cells)``."""
    shares = np.cumsum(length, axis=1) / length.sum(axis=1, keepdims=True)
    root = np.sqrt(area)
    integrands = length * np.array([1 / area, 1 / (area * root), area, root])
    integrals = np.empty((4, len(length), 2 * cells))
    # Keyframes whose sections have the same proportions, as most do, share one matrix of overlaps.
    changes = 1 + np.flatnonzero(np.abs(np.diff(shares, axis=0)).max(axis=1) > 1e-12)
    for first, last in itertools.pairwise([0, *changes, len(length)]):
        widths = np.diff(shares[first], prepend=0)
        passed = 1 + (np.linspace(0, 1, 2 * cells + 1)[:, None] - shares[first]) / widths
        integrals[:, first:last] = integrands[:, first:last] @ np.diff(passed.clip(0, 1).T)
    return integrals


def _branch(halves: Floats, opening_m2: Floats, line: Line, cell_m: float) -> Floats:
    """A tube's elements, and one more cell and node for the air outside its opening."""
    inverse_area, narrowness = halves[:2, :, ::2] + halves[:2, :, 1::2]
    padded = np.pad(halves[2:], ((0, 0), (0, 0), (1, 1)))
    volume, girth = padded[:, :, ::2] + padded[:, :, 1::2]
    keyframes, last = inverse_area.shape

    elements = np.zeros((keyframes, len(ELEMENTS), last + 2))
    elements[:, MOBILITY], elements[:, COMPLIANCE] = 1 / BOUNDLESS, BOUNDLESS
    elements[:, MOBILITY, :last] = 1 / (line.inertance * inverse_area)
    elements[:, DRAG, :last] = line.friction * narrowness * elements[:, MOBILITY, :last]
    elements[:, COMPLIANCE, :-1] = line.compliance * volume
    elements[:, SURFACE, :-1] = CIRCLE * girth
    elements[:, CONDUCTANCE, :-1] = line.heat * math.sqrt(_HEAT_OMEGA) * girth
    if line.lip_inertance:
        elements[:, MOBILITY, last] = np.sqrt(opening_m2) / line.lip_inertance
        # A small opening's inertance would outrun the time step. Adding Δt²/4 of its inverse to
        # the compliance integrates it by the trapezoidal rule, which is stable for any step.
        crossing_squared = cell_m**2 * line.inertance * line.compliance
        elements[:, COMPLIANCE, last] += crossing_squared / 4 * elements[:, MOBILITY, last]
        elements[:, OUTLET, last] = line.lip_conductance * opening_m2
        elements[:, CONDUCTANCE, last] += elements[:, OUTLET, last]
    else:
        elements[:, COMPLIANCE, last] = BOUNDLESS
    return elements


def _jet_position(length: Floats, area: Floats) -> Floats:
    """In sections: halfway from the constriction's front end to the lips, but 1.5 cm at most."""
    ends = np.cumsum(length, axis=1)
    is_narrow = area <= 1.5 * area.min(axis=1, keepdims=True)
    front = np.where(is_narrow, ends, 0).max(axis=1, keepdims=True)
    jet = front + np.minimum((ends[:, -1:] - front) / 2, _OBSTACLE_M)
    return np.clip(1 + (jet - ends) / length, 0, 1).sum(axis=1)
