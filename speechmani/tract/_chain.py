"""The frequency-domain solver: chain matrices, multiplied from the lips back to the glottis.

A section with series impedance Z and shunt admittance Y carries pressure p and flow u back by

    p' = C·p + S·Z·u,    u' = C·u + S·Y·p,    C = cosh √(ZY),    S = sinh √(ZY) / √(ZY).

C and S are, to rounding, short polynomials in ZY, so the inner loop needs no root, exponential or
division. It runs over frequency, with real and imaginary parts held apart, and so vectorises.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from speechmani.tract._checks import Complexes, Floats
from speechmani.tract._physics import CIRCLE, Line, Physics
from speechmani.tract._threads import aligned_zeros, compiled, inner, over_batch
from speechmani.tract._tract import CLOSED_M2, Tubes

_LARGEST_ZY = 0.4
"""4 mm at 8.8 kHz. A longer section is cut into pieces."""


def _fit(function: Callable[[Floats], Floats]) -> tuple[float, ...]:
    """Six coefficients, highest power first, of `function` of the phase √(−ZY).

    They are good to 1e-14 along the negative axis, where ZY lies when losses are small, and to
    1e-10 in the whole disc. Taylor's series would need two terms more.
    """
    fit = Chebyshev.interpolate(lambda zy: function(np.sqrt(-zy)), 5, [-_LARGEST_ZY, 0])
    return tuple(fit.convert(kind=Polynomial).coef[::-1].tolist())


_COSH, _SINHC = _fit(np.cos), _fit(lambda phase: np.sin(phase) / phase)

# The kernel's scratch is one array of rows, each a block of frequencies. Rows at fixed offsets
# provably do not overlap, so the compiler needs no checks, and those in use stay in the L1 cache.
_BLOCK = 264
_TERMS = 7
_SCRATCH = 26 * _BLOCK
(
    _FRICTION, _COMPLIANCE, _SURFACE, _LIP_MASS, _LIP_SERIES, _LIP_SHUNT, _GLOTTIS,
    _P, _U, _OUT, _NOSE_P, _NOSE_U, _NOSE_OUT,
) = range(0, _SCRATCH, 2 * _BLOCK)  # fmt: skip


def solve(
    tubes: Tubes,
    omega: Floats | Complexes,
    physics: Physics,
    *,
    damping: float | Floats = 1.0,
) -> Complexes:
    """The flows out and in, ``(tracts, 2, frequencies)``. H is their ratio, and its poles are the
    zeros of the second.

    `omega` has one row, or one per tract, and may be complex. `damping` scales all but the masses
    and the air's springiness.
    """
    terms = _terms(omega, physics, damping)
    friction, y, surface = np.abs(terms[:, :3]).swapaxes(0, 1)
    # |ZY| per length² is at most this polynomial in 1/√A.
    bounds = np.stack([y, surface + friction * y, friction * surface], axis=1)
    bounds = bounds.max(axis=2, initial=0)
    result = np.empty((len(tubes), 2, omega.shape[1]), complex)

    def work(rows: slice) -> None:
        part, own = tubes[rows], rows if len(omega) > 1 else slice(None)
        geometry = part.length_m, part.area_m2, part.velum, part.lips
        scratch = aligned_zeros(_SCRATCH)
        _solve(*geometry, terms[own], bounds[own], result[rows], scratch)

    over_batch(work, len(tubes), grain=32_768 // max(omega.shape[1], 64))
    return result


def _terms(omega: Floats | Complexes, physics: Physics, damping: float | Floats) -> Complexes:
    """All that depends on frequency alone, in the order of the scratch's first rows.

    Pressure is counted in units of jωρ. The air's inertance is then 1/A, which saves a product.
    """
    line = Line.of(physics)
    s = 1j * omega
    root = damping * np.sqrt(omega + 0j)
    surface = line.heat * root
    if walls := physics.walls:
        restoring = damping * (walls.resistance_pa_s_m * s + walls.stiffness_pa_m)
        impedance = walls.mass_kg_m2 * s**2 + restoring
        surface = surface + CIRCLE * s / np.where(impedance == 0, 1, impedance)
    unit = line.inertance * s
    friction, lip_mass = line.friction * (1 + 1j) * root, line.lip_inertance * s
    lip_series = damping * line.lip_resistance * omega**2
    lip_shunt = damping * line.lip_conductance * lip_mass
    friction, lip_mass, lip_series = (z / unit for z in (friction, lip_mass, lip_series))
    compliance, surface, glottis = (
        y * unit for y in (line.compliance * s, surface, damping * line.glottis)
    )
    return np.stack([friction, compliance, surface, lip_mass, lip_series, lip_shunt, glottis], 1)


@compiled
def _solve(
    length: Floats,
    area: Floats,
    velum: int,
    lips: int,
    terms: Complexes,
    bounds: Floats,
    result: Complexes,
    x: Floats,
) -> None:
    """Fill `result`. `x` is the scratch."""
    tracts, sections = area.shape
    for first in range(0, result.shape[2], _BLOCK):
        count = min(result.shape[2] - first, _BLOCK)
        for t in range(tracts):
            own = t if len(terms) > 1 else 0
            if t == own:
                for term in range(_TERMS):
                    for f in range(count):
                        _put(x, 2 * term * _BLOCK + f, terms[own, term, first + f])
            nose_is_open = velum > 0 and area[t, lips] >= CLOSED_M2
            # From the nostrils to the velum, then from the lips to the glottis.
            for k in range(sections - 1 if nose_is_open else lips - 1, -1, -1):
                a = max(area[t, k], CLOSED_M2)
                root = math.sqrt(a)
                if k == sections - 1 or k == lips - 1:
                    for f in range(count):
                        flow = _mix(1.0, 1 + 0j, root, _get(x, _LIP_SHUNT + f))
                        load = _mix(1 / root, _get(x, _LIP_MASS + f), 1.0, _get(x, _LIP_SERIES + f))
                        _put(x, _P + f, load)
                        _put(x, _U + f, flow)
                        _put(x, _OUT + f, flow)
                if area[t, k] < CLOSED_M2:
                    for f in range(count):
                        _put(x, _OUT + f, 0j)
                bound = bounds[own, 0] + (bounds[own, 1] + bounds[own, 2] / root) / root
                pieces = 1 + int(length[t, k] * math.sqrt(bound / _LARGEST_ZY))
                for _ in range(pieces):
                    _carry_back(x, count, length[t, k] / pieces, a)
                if k == lips:
                    for f in range(_NOSE_P - _P):
                        x[_NOSE_P + f] = x[_P + f]
                if k == velum and nose_is_open:
                    _join_nose(x, count)
            for f in range(count):
                leak = _get(x, _GLOTTIS + f) * _get(x, _P + f)
                result[t, 0, first + f] = _get(x, _OUT + f)
                result[t, 1, first + f] = _mix(1.0, _get(x, _U + f), a, leak)


@inner
def _join_nose(x: Floats, count: int) -> None:
    """Scale each branch by the other's pressure, so that they meet at one, and add their flows."""
    for f in range(count):
        p, nose_p = _get(x, _P + f), _get(x, _NOSE_P + f)
        _put(x, _P + f, p * nose_p)
        _put(x, _U + f, _dot(_get(x, _U + f), nose_p, _get(x, _NOSE_U + f), p))
        _put(x, _OUT + f, _dot(_get(x, _OUT + f), nose_p, _get(x, _NOSE_OUT + f), p))


@inner
def _carry_back(x: Floats, count: int, length: float, area: float) -> None:
    """Apply one chain matrix to the pressure and flow rows."""
    root = math.sqrt(area)
    inertance, friction = length / area, length / (area * root)
    volume, surface = length * area, length * root
    # Whole vectors cost no more than the scalar remainder would.
    for f in range(min((count + 7) & ~7, _BLOCK)):
        drag = _get(x, _FRICTION + f)
        z = complex(inertance + friction * drag.real, friction * drag.imag)
        y = _mix(volume, _get(x, _COMPLIANCE + f), surface, _get(x, _SURFACE + f))
        cosh, sinhc = _series(_COSH, z * y), _series(_SINHC, z * y)
        p, u = _get(x, _P + f), _get(x, _U + f)
        _put(x, _P + f, _dot(cosh, p, sinhc, z * u))
        _put(x, _U + f, _dot(cosh, u, sinhc, y * p))


@inner
def _series(coefficients: tuple[float, ...], x: complex) -> complex:
    """A real polynomial at a complex point, in half of Horner's multiplications (Goertzel)."""
    twice_real, squared = 2 * x.real, x.real * x.real + x.imag * x.imag
    a, b = coefficients[0], coefficients[1]
    for n in range(2, len(coefficients)):
        a, b = b + twice_real * a, coefficients[n] - squared * a
    return complex(a * x.real + b, a * x.imag)


@inner
def _dot(a: complex, x: complex, b: complex, y: complex) -> complex:
    """a·x + b·y, written so that each part is one chain of fused multiply-adds."""
    return complex(
        a.real * x.real - a.imag * x.imag + b.real * y.real - b.imag * y.imag,
        a.real * x.imag + a.imag * x.real + b.real * y.imag + b.imag * y.real,
    )


@inner
def _mix(a: float, x: complex, b: float, y: complex) -> complex:
    return complex(a * x.real + b * y.real, a * x.imag + b * y.imag)


@inner
def _get(x: Floats, index: int) -> complex:
    return complex(x[index], x[index + _BLOCK])


@inner
def _put(x: Floats, index: int, value: complex) -> None:
    x[index], x[index + _BLOCK] = value.real, value.imag
