"""The time-domain kernel: flow and pressure take turns to step forward.

Up to `LANES` tracts are interleaved node by node, so that one vector instruction steps them all.
Single precision doubles the vector's width, and its noise lies some 110 dB below the sound.
"""

import math

import numpy as np
from numpy import float32
from numpy.typing import NDArray

from speechmani.tract import _grid
from speechmani.tract._grid import BOUNDLESS, MOST_NODES
from speechmani.tract._threads import compiled

Singles = NDArray[float32]
LANES = 8
# As in the chain kernel, rows at fixed offsets of one array vectorise with no overlap checks.
_WIDTH = LANES * (MOST_NODES + 9)
SCRATCH = 16 + 19 * _WIDTH
(
    _U, _P, _SLOW, _FAST, _WALL_SPEED, _WALL_SHIFT,
    _U_KEEP, _U_PUSH, _U_DRAG, _P_KEEP, _P_PUSH, _LAST_MOBILITY, _LAST_COMPLIANCE, _ELEMENTS,
) = range(16, 14 * _WIDTH, _WIDTH)  # fmt: skip
_MOBILITY, _DRAG, _COMPLIANCE, _SURFACE, _CONDUCTANCE, _OUTLET = (
    _ELEMENTS + element * _WIDTH for element in _grid.ELEMENTS
)
_ZERO, _HALF, _ONE, _INAUDIBLE = map(float32, [0, 0.5, 1, 1e-22])


def _fit_friction() -> tuple[float, ...]:
    """√(2s) ≈ r + m·s + Σ w·s/(s + a), from 100 to 6,000 Hz, with two rates a."""
    s = 2j * np.pi * np.geomspace(100, 6000, 60)
    rates = 2 * np.pi * np.array([400.0, 3500.0])
    terms = np.column_stack([s**0, s, *(s / (s + rate) for rate in rates)])
    relative = terms / np.sqrt(2 * s)[:, None]
    weights = np.linalg.lstsq(np.vstack([relative.real, relative.imag]), np.repeat([1, 0], 60))[0]
    return (*weights.tolist(), *rates.tolist())


_RESISTANCE, _MASS, _SLOW_WEIGHT, _FAST_WEIGHT, _SLOW_RATE, _FAST_RATE = map(
    float32, _fit_friction()
)


@compiled
def run(
    elements: Singles,
    keyframe: NDArray[np.float64],
    taps: NDArray[np.uint16],
    noise_cell: NDArray[np.uint16],
    wall: Singles,
    dt: float32,
    glottal: Singles,
    noise: Singles,
    radiated: Singles,
    history: Singles,
    x: Singles,
) -> None:
    """Add to `radiated`, ``(steps + 1, lanes)``, and fill `history`, ``(samples, 2, places)``.

    A place is a node of one lane. `keyframe` has one fractional index into `elements` for each
    sample, which is several steps. `wall` is the inverse of its mass, and its resistance and
    stiffness per unit mass. `history` may be empty, and `x` is `SCRATCH` zeros.
    """
    # The masks and limits show the compiler that no index is negative.
    lanes, places = glottal.shape[1] & 15, min(elements.shape[2], LANES * MOST_NODES)
    steps = len(glottal) // len(keyframe)
    slow = _SLOW_RATE * dt / (_ONE + _SLOW_RATE * dt * _HALF)
    fast = _FAST_RATE * dt / (_ONE + _FAST_RATE * dt * _HALF)
    wall_gain = dt / (_ONE + wall[1] * dt * _HALF)
    wall_keep = _ONE - wall[1] * wall_gain
    wall_push, wall_pull = wall[0] * wall_gain, wall[2] * wall_gain

    for sample in range(len(keyframe)):
        before = int(keyframe[sample])
        if sample == 0 or keyframe[sample] != keyframe[sample - 1]:
            after, blend = min(before + 1, len(elements) - 1), float32(keyframe[sample] - before)
            for element in range(elements.shape[1] & 7):
                for i in range(places):
                    a, b = elements[before, element, i], elements[after, element, i]
                    x[_ELEMENTS + element * _WIDTH + i] = a + blend * (b - a)
            for i in range(places):
                # Each cell and node keeps its energy, so that no movement can feed the wave.
                mobility, drag, compliance = x[_MOBILITY + i], x[_DRAG + i], x[_COMPLIANCE + i]
                gain = math.sqrt(mobility / x[_LAST_MOBILITY + i]) if sample else _ONE
                x[_U + i] *= gain
                x[_SLOW + i] *= gain
                x[_FAST + i] *= gain
                x[_P + i] *= math.sqrt(x[_LAST_COMPLIANCE + i] / compliance)
                x[_LAST_MOBILITY + i], x[_LAST_COMPLIANCE + i] = mobility, compliance

                resistance = drag * (_RESISTANCE + _SLOW_WEIGHT + _FAST_WEIGHT)
                rate = dt / (_ONE + drag * _MASS + resistance * dt * _HALF)
                push = dt / (compliance + x[_CONDUCTANCE + i] * dt * _HALF)
                x[_U_KEEP + i], x[_U_DRAG + i] = _ONE - resistance * rate, drag * rate
                x[_U_PUSH + i] = mobility * rate if mobility > float32(2 / BOUNDLESS) else _ZERO
                x[_P_PUSH + i] = push if compliance < float32(BOUNDLESS / 2) else _ZERO
                x[_P_KEEP + i] = _ONE - x[_CONDUCTANCE + i] * push
        if sample & 255 == 0:
            # A dying sound would reach the subnormal numbers, on which processors crawl.
            for i in range(_U_KEEP):
                x[i] = x[i] if abs(x[i]) > _INAUDIBLE else _ZERO

        for step in range(sample * steps, (sample + 1) * steps):
            for i in range(places):
                u = x[_U + i]
                x[_SLOW + i] += slow * (u - x[_SLOW + i])
                x[_FAST + i] += fast * (u - x[_FAST + i])
                memory = _SLOW_WEIGHT * x[_SLOW + i] + _FAST_WEIGHT * x[_FAST + i]
                push = x[_U_PUSH + i] * (x[_P + i] - x[_P + i + lanes])
                x[_U + i] = x[_U_KEEP + i] * u + x[_U_DRAG + i] * memory + push
            for lane in range(lanes):
                jet = noise_cell[before, lane]
                x[_U + jet] += x[_U_PUSH + jet] * noise[step, lane]
                x[_U - lanes + lane] = glottal[step, lane]
            for i in range(places):
                p = x[_P + i]
                speed = wall_keep * x[_WALL_SPEED + i] + wall_push * p
                speed -= wall_pull * x[_WALL_SHIFT + i]
                x[_WALL_SPEED + i] = speed
                x[_WALL_SHIFT + i] += dt * speed
                inflow = x[_U - lanes + i] - x[_U + i] - x[_SURFACE + i] * speed
                x[_P + i] = x[_P_KEEP + i] * p + x[_P_PUSH + i] * inflow
            for lane in range(lanes):
                flow, leak = x[_U + taps[lane, 0]], x[_OUTLET + taps[lane, 1]]
                leak *= x[_P + taps[lane, 1]]
                if taps.shape[1] > 2:
                    velum, nose = taps[lane, 4], taps[lane, 5]
                    x[_P + velum] -= x[_P_PUSH + velum] * x[_U + nose]
                    x[_P + nose] = x[_P + velum]
                    flow += x[_U + taps[lane, 2]]
                    leak += x[_OUTLET + taps[lane, 3]] * x[_P + taps[lane, 3]]
                # Flows fall halfway between pressures, so a pressure counts half in two steps.
                radiated[step, lane] += flow + leak * _HALF
                radiated[step + 1, lane] = leak * _HALF

            if len(history) and step == sample * steps:
                for i in range(places):
                    history[sample, 0, i], history[sample, 1, i] = x[_P + i], x[_U + i]
