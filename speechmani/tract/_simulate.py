"""The time-domain solver: air in a tract that may move, open its nose and hiss."""

import math
from dataclasses import dataclass

import numpy as np
import soxr
from numpy.typing import ArrayLike

from speechmani.base import SpeechmaniError
from speechmani.tract._checks import Floats, common_shape, finite
from speechmani.tract._grid import Grid, interleaved, lay_grid
from speechmani.tract._leapfrog import LANES, SCRATCH, Singles, run
from speechmani.tract._physics import CIRCLE, DEFAULT_PHYSICS, Line, Physics
from speechmani.tract._source import sample_count
from speechmani.tract._threads import aligned_zeros, over_batch
from speechmani.tract._tract import CLOSED_M2, Tract, Tubes

_LOWEST_STEP_RATE = 120_000
_COURANT = 0.98
_CM3 = 1e-6
_MOST_STEPS_AT_ONCE = 2**24
# A windowed differentiator: within 0.1% up to 90% of the Nyquist frequency, where soxr cuts off.
_LAGS = np.arange(-24, 25)
_SLOPE = np.cos(np.pi * _LAGS) / np.where(_LAGS, _LAGS, np.inf) * np.kaiser(len(_LAGS), 7)


@dataclass(frozen=True)
class Airflow:
    """What `simulate` found, each array ``(..., samples)``.

    `radiated_cm3_s` is the flow out of the lips and nostrils, and `sound_pa` the pressure that it
    makes 1 m away, (ρ/4π)·dU/dt. If asked for, `pressure_pa` and `flow_cm3_s` have one more
    axis, for the middle of each section from the glottis to the lips.

    >>> tube = Tract(length_cm=3.5, area_cm2=[3] * 5)
    >>> simulate(tube, np.ones(80), inside=True).pressure_pa.shape
    (80, 5)
    """

    radiated_cm3_s: Floats
    sound_pa: Floats
    pressure_pa: Floats | None
    flow_cm3_s: Floats | None


def simulate(
    tract: Tract,
    glottal_cm3_s: ArrayLike,
    *,
    sample_rate: int = 16_000,
    times_s: ArrayLike | None = None,
    frication_pa: ArrayLike | None = None,
    physics: Physics = DEFAULT_PHYSICS,
    inside: bool = False,
) -> Airflow:
    """Drive a tract, at rest to begin with, with the glottal flow ``(..., samples)``.

    This solves ∂U/∂x = −(A/ρc²)·∂P/∂t and ∂P/∂x = −(ρ/A)·∂U/∂t, with the losses, on a staggered
    grid at 120,000 steps a second or more. The cost is proportional to duration × length.

    With `times_s`, the tract's last batch axis holds its shapes at those times, and it moves
    evenly from each to the next. `frication_pa` is a signal, usually noise, that acts as a source
    of pressure just in front of the narrowest place. `inside` keeps the pressure and flow along
    the tube too. A steady flow comes out as it went in:

    >>> a_to_i = Tract(length_cm=[9, 8], area_cm2=[[1, 7], [8, 1]])
    >>> air = simulate(a_to_i, np.full(3200, 100.0), times_s=[0.02, 0.1])
    >>> round(air.radiated_cm3_s[3000])
    100
    """
    if physics.radiation == "series":
        raise SpeechmaniError(
            'radiation="series" has no stable form in the time domain. Use "parallel".'
        )
    tubes = Tubes.of(tract)
    glottal = np.atleast_1d(finite(glottal_cm3_s, "glottal_cm3_s"))
    noise = finite(0.0 if frication_pa is None else frication_pa, "frication_pa")
    signals = common_shape("glottal_cm3_s and frication_pa", glottal.shape, noise.shape)
    sample_count(1, sample_rate)
    samples = sample_count(signals[-1] / sample_rate, sample_rate)
    times = _checked_times(times_s, tract)
    own_batch = tract.shape if times_s is None else tract.shape[:-1]
    batch = common_shape("the batches of tracts and signals", own_batch, signals[:-1])
    rows = np.arange(len(tubes)).reshape(*own_batch, len(times))
    rows = np.broadcast_to(rows, (*batch, len(times))).reshape(-1, len(times))
    glottal, noise = (np.broadcast_to(signal, (*batch, samples)) for signal in (glottal, noise))

    clock = _Clock.of(physics, int(sample_rate))
    line = Line.of(physics)
    keyframe = np.interp(np.arange(samples) / sample_rate, times, np.arange(len(times)))
    radiated, sound = np.empty((2, *batch, samples))
    along = np.empty((2, *batch, samples if inside else 0, tubes.lips))
    indices = list(np.ndindex(batch))
    to_sound = _SLOPE * sample_rate * _CM3 * physics.density_kg_m3 / (4 * np.pi)

    def work(part: slice) -> None:
        grids = [lay_grid(tubes[own], line, clock.shortest_cell_m) for own in rows[part]]
        elements, *layout = interleaved(grids)
        flows = clock.up([glottal[index] * _CM3 for index in indices[part]])
        noises = clock.up([noise[index] for index in indices[part]])
        outflow = np.zeros((len(flows) + 1, len(grids)), np.float32)
        history = np.empty((along.shape[-2], 2, elements.shape[2]), np.float32)
        arrays = flows, noises, outflow, history, aligned_zeros(SCRATCH, np.float32)
        run(
            elements,
            keyframe,
            *layout,
            np.array(clock.wall, np.float32),
            np.float32(clock.dt),
            *arrays,
        )
        outflow = soxr.resample(outflow[:-1], clock.steps, 1)
        for lane, (index, grid) in enumerate(zip(indices[part], grids, strict=True)):
            radiated[index] = outflow[:, lane] / _CM3
            extended = np.pad(radiated[index], _LAGS[-1], "edge")
            sound[index] = np.convolve(extended, to_sound, "valid")
            if inside:
                own = history[:, :, lane :: len(grids)][:, :, : len(grid.position)]
                along[:, *index] = _at_sections(own, grid, tubes.lips)

    over_batch(work, len(indices), grain=min(LANES, _MOST_STEPS_AT_ONCE // (samples * clock.steps)))
    return Airflow(radiated, sound, *(along if inside else (None, None)))


@dataclass(frozen=True)
class _Clock:
    """The time step, and the shortest cell that is stable with it."""

    steps: int
    dt: float
    shortest_cell_m: float
    wall: tuple[float, float, float]

    @classmethod
    def of(cls, physics: Physics, sample_rate: int) -> "_Clock":
        wall = (0.0, 0.0, 0.0)
        if walls := physics.walls:
            mass = walls.mass_kg_m2
            wall = (1 / mass, walls.resistance_pa_s_m / mass, walls.stiffness_pa_m / mass)
        # The walls ring fastest on the air in a closure, and that uses up some of the step.
        air = CIRCLE / (Line.of(physics).compliance * math.sqrt(CLOSED_M2))
        fastest = math.sqrt(air * wall[0] + wall[2])
        steps = math.ceil(max(_LOWEST_STEP_RATE, 2 * fastest) / sample_rate)
        dt = 1 / (steps * sample_rate)
        courant = math.sqrt(_COURANT**2 - (fastest * dt / 2) ** 2)
        return cls(steps, dt, physics.sound_speed_m_s * dt / courant, wall)

    def up(self, signals: list[Floats]) -> Singles:
        """The signals at the rate of the steps, a column each."""
        if not any(signal.any() for signal in signals):
            return np.zeros((len(signals[0]) * self.steps, len(signals)), np.float32)
        return soxr.resample(np.stack(signals, axis=1, dtype=np.float32), 1, self.steps)


def _checked_times(times_s: ArrayLike | None, tract: Tract) -> Floats:
    if times_s is None:
        return np.zeros(1)
    times = finite(times_s, "times_s")
    if times.ndim != 1 or not times.size or times.shape != tract.shape[-1:]:
        raise SpeechmaniError(
            f"times_s has shape {times.shape}, but the batch of tracts has shape {tract.shape}. "
            "Give one time for each shape along the batch's last axis."
        )
    if (np.diff(times) <= 0).any():
        raise SpeechmaniError("times_s must rise from each shape to the next.")
    return times


def _at_sections(history: Singles, grid: Grid, sections: int) -> Floats:
    def weights(position: Floats) -> Floats:
        middles = np.arange(sections) + 0.5
        return np.array([np.interp(middles, position, unit) for unit in np.eye(len(position))])

    cells = (grid.position[:-1] + grid.position[1:]) / 2
    return np.array(
        [history[:, 0] @ weights(grid.position), history[:, 1, :-1] @ weights(cells) / _CM3]
    )
