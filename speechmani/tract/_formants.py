"""Formants as poles: counted exactly without damping, then followed as the damping is let in."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from speechmani.base import SpeechmaniError
from speechmani.tract._chain import solve
from speechmani.tract._checks import Complexes, Floats, whole
from speechmani.tract._physics import CIRCLE, DEFAULT_PHYSICS, Line, Physics
from speechmani.tract._threads import compiled, inner, over_batch
from speechmani.tract._tract import CLOSED_M2, Tract, Tubes

_SMALLEST_STEP = 2.0**-12
_TOLERANCE = 1e-9
_MOST_SPARE = 50


@dataclass(frozen=True)
class Formants:
    """Resonances, lowest first, each array ``(..., count)``. A pole is at s = −πB + 2πjF.

    >>> found = formants(Tract(length_cm=[17.5], area_cm2=[3.0]), count=2)
    >>> found.frequency_hz.shape, bool((found.bandwidth_hz > 0).all())
    ((2,), True)
    """

    frequency_hz: Floats
    bandwidth_hz: Floats


def formants(tract: Tract, *, physics: Physics = DEFAULT_PHYSICS, count: int = 4) -> Formants:
    """The lowest `count` poles of the transfer function.

    Poles, unlike spectral peaks, stay apart however close two formants come. With an open nose
    they are those of the whole branched system, and with a closure those of the cavities on both
    sides of it. The yielding walls' own resonance, under 100 Hz, is left out.
    The cost is proportional to tracts × sections × count.

    >>> tube = Tract(length_cm=[17.5], area_cm2=[3.0])
    >>> formants(tube, physics=Physics.lossless(), count=3).frequency_hz.round(6)
    array([ 500., 1500., 2500.])
    """
    count = whole(count, "count", 1, 50)
    omega = _lowest_poles(Tubes.of(tract), physics, count, spare=2).reshape(*tract.shape, count)
    return Formants(omega.real / (2 * np.pi), np.abs(omega.imag) / np.pi)


def _lowest_poles(tubes: Tubes, physics: Physics, count: int, spare: int) -> Complexes:
    """Damping reorders poles and stops some from ringing, so follow `spare` more than needed."""
    poles = _damped(tubes, physics, _undamped(tubes, physics, count + spare))
    poles = np.sort(poles, axis=1)[:, :count]
    is_short = np.isnan(poles).any(axis=1)
    if is_short.any():
        if spare > _MOST_SPARE:
            raise SpeechmaniError(
                f"This tract is damped too heavily to have {count} formants. "
                "Open it, or lessen the losses."
            )
        poles[is_short] = _lowest_poles(tubes[is_short], physics, count, 3 * spare)
    return poles


def _undamped(tubes: Tubes, physics: Physics, count: int) -> Floats:
    line = Line.of(physics)
    wall = CIRCLE / physics.walls.mass_kg_m2 if physics.walls else 0.0
    constants = (float(line.inertance), line.compliance, wall, line.lip_inertance)
    area = np.maximum(tubes.area_m2, CLOSED_M2)
    has_nose = (tubes.velum > 0) & (tubes.area_m2[:, tubes.lips % area.shape[1]] >= CLOSED_M2)
    sections = np.where(has_nose, area.shape[1], tubes.lips)
    omega = np.empty((len(tubes), count))

    def work(rows: slice) -> None:
        arrays = tubes.length_m[rows], area[rows], sections[rows]
        _bisect(*arrays, tubes.velum, tubes.lips, constants, omega[rows])

    over_batch(work, len(tubes), grain=256)
    return omega


def _damped(tubes: Tubes, physics: Physics, undamped: Floats) -> Complexes:
    """Raise each tract's damping from 0 to 1, in steps as long as its poles can be followed.

    A pole that stops ringing (B > 4F), or cannot be followed over the smallest step, becomes NaN.
    """
    poles = undamped.astype(complex)
    spacing = np.ptp(undamped, axis=1, keepdims=True) / (undamped.shape[1] - 1)
    reached, step = np.zeros(len(tubes)), np.ones(len(tubes))
    while (rows := np.flatnonzero(reached < 1)).size:
        goal = np.minimum(reached[rows] + step[rows], 1)
        moved, is_followed = _polish(tubes[rows], physics, poles[rows], goal, spacing[rows])
        is_taken = is_followed.all(axis=1) | (step[rows] <= _SMALLEST_STEP)
        moved[~is_followed | (moved.real < moved.imag / 2)] = np.nan
        poles[rows[is_taken]], reached[rows[is_taken]] = moved[is_taken], goal[is_taken]
        step[rows] *= np.where(is_taken, 2, 0.25)
    return poles


def _polish(
    tubes: Tubes, physics: Physics, start: Complexes, damping: Floats, spacing: Floats
) -> tuple[Complexes, NDArray[np.bool_]]:
    """Aberth's iteration: Newton's, with the poles repelling each other so that none merge."""
    count = start.shape[1]
    is_lost = np.isnan(start)
    start = np.where(is_lost, 1, start)
    # A pole that moves further than this may have jumped to a neighbour that is not followed.
    reach = 0.4 * np.minimum(spacing, np.abs(start))
    poles, change = start.copy(), np.zeros_like(start)
    rows = np.arange(len(start))
    for _ in range(12):
        at = poles[rows]
        nudge = 1e-9 * at
        omega, scale = np.hstack([at, at + nudge]), damping[rows, None]
        both = solve(tubes[rows], omega, physics, damping=scale)[:, 1]
        value, nudged = both[:, :count], both[:, count:]
        gaps = at[:, :, None] - at[:, None, :]
        with np.errstate(all="ignore"):
            repulsion = np.where((gaps == 0) | is_lost[rows, None, :], 0, 1 / gaps).sum(axis=2)
            change[rows] = value / ((nudged - value) / nudge - value * repulsion)
        change[is_lost] = 0
        has_strayed = ~(np.abs(poles - change - start) <= reach)
        poles[rows] -= np.where(has_strayed, 0, change)[rows]
        is_settled = np.abs(change) <= _TOLERANCE * np.abs(poles)
        rows = np.flatnonzero(~(is_settled | has_strayed).all(axis=1))
        if not rows.size:
            break
    return np.where(is_lost, np.nan, poles), is_settled


@compiled
def _bisect(
    length: Floats,
    area: Floats,
    sections: NDArray[np.int64],
    velum: int,
    lips: int,
    constants: tuple[float, float, float, float],
    omega: Floats,
) -> None:
    """Bracket each resonance to six digits; every count narrows all the brackets."""
    wanted = omega.shape[1]
    low, high = np.empty(wanted), np.empty(wanted)
    for t in range(len(area)):
        for n in range(wanted):
            low[n], high[n] = 0.0, np.inf
        for n in range(wanted):
            while high[n] - low[n] > 1e-6 * low[n]:
                trial = min((low[n] + high[n]) / 2, 2 * low[n] + 1000)
                below = _count_below(trial, length[t], area[t], sections[t], velum, lips, constants)
                for m in range(n, wanted):
                    if m < below:
                        high[m] = min(high[m], trial)
                    else:
                        low[m] = max(low[m], trial)
            # Twins that share a bracket start at different places in it, so as to repel.
            omega[t, n] = low[n] + (high[n] - low[n]) * (n + 1) / (wanted + 1)


@inner
def _count_below(
    omega: float,
    length: Floats,
    area: Floats,
    sections: int,
    velum: int,
    lips: int,
    constants: tuple[float, float, float, float],
) -> int:
    """Sturm's theorem: there are as many resonances below `omega` as the pressure has nodes.

    One more counts once the flow at the glottis has changed sign too. `w` is jω times the flow.
    """
    inertance, compliance, wall, lip_inertance = constants
    nodes = 0
    p = w = nasal_p = nasal_w = 0.0
    for k in range(sections - 1, -1, -1):
        root = math.sqrt(area[k])
        if k == sections - 1 or k == lips - 1:
            p, w = lip_inertance / root, 1.0
        z = length[k] * inertance / area[k]
        y = length[k] * (wall * root - omega * omega * compliance * area[k])
        pieces = 1 if abs(z * y) < 0.25 else 1 + int(2 * math.sqrt(abs(z * y)))
        z, y = z / pieces, y / pieces
        q = z * y
        cosh = 1 + q * (1 / 2 + q * (1 / 24 + q * (1 / 720 + q * (1 / 40_320))))
        sinhc = 1 + q * (1 / 6 + q * (1 / 120 + q * (1 / 5040 + q * (1 / 362_880))))
        for _ in range(pieces):
            was_negative = p < 0
            p, w = cosh * p + sinhc * z * w, cosh * w + sinhc * y * p
            nodes += (p < 0) != was_negative
            if abs(p) > 1e100:
                p, w = p * 1e-100, w * 1e-100
        if k == lips:
            nasal_p, nasal_w = p, w
        if k == velum and sections > lips:
            p, w = p * nasal_p, w * nasal_p + nasal_w * p
    return nodes + ((p < 0) != (w < 0))
