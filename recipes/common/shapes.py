"""Random samples of shapes whose geometry is known."""

import numpy as np

# 50 harmonics of 100 Hz, damped so that every formant is 80 Hz wide.
_PROPAGATION_PER_CM = np.pi * (80 + 200j * np.arange(1, 51)) / 35_000


def sphere(count: int, rng: np.random.Generator, dimension: int = 2) -> np.ndarray:
    """Uniform on the unit sphere; dimension 1 is the circle. Its reach is 1."""
    points = rng.normal(size=(count, dimension + 1))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def two_circles(count: int, rng: np.random.Generator) -> np.ndarray:
    """Unit circles with centres 4 apart, so that the reach is still 1."""
    return sphere(count, rng, 1) + np.outer(np.arange(count) % 2, [4, 0])


def torus(count: int, rng: np.random.Generator, major: float = 3.0) -> np.ndarray:
    """Uniform by area on a tube of radius 1 around a circle of radius `major`."""
    around_tube = rng.uniform(0, 2 * np.pi, 4 * count)
    ring = major + np.cos(around_tube)
    kept = np.flatnonzero(rng.uniform(0, major + 1, len(ring)) < ring)[:count]
    return np.c_[ring[kept, None] * sphere(count, rng, 1), np.sin(around_tube[kept])]


def swiss_roll(count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Uniform by area on the usual roll: the points, and where they lie once it is unrolled."""
    angle = np.linspace(1.5 * np.pi, 4.5 * np.pi, 10_000)
    arc = (angle * np.hypot(1, angle) + np.arcsinh(angle)) / 2
    flat = rng.uniform([arc[0], 0], [arc[-1], 21], (count, 2))
    turn = np.interp(flat[:, 0], arc, angle)
    return np.c_[turn * np.cos(turn), flat[:, 1], turn * np.sin(turn)], flat


def one_tube(count: int, rng: np.random.Generator) -> np.ndarray:
    """The log harmonics of a tube of 14 to 20 cm: one dimension."""
    return -np.log(np.abs(np.cosh(_PROPAGATION_PER_CM * rng.uniform(14, 20, (count, 1)))))


def two_tubes(count: int, rng: np.random.Generator) -> np.ndarray:
    """The log harmonics of two tubes of 6 to 11 cm, with areas 1:8 to 8:1: three dimensions."""
    back, front = _PROPAGATION_PER_CM * rng.uniform(6, 11, (2, count, 1))
    ratio = 8 ** rng.uniform(-1, 1, (count, 1))
    return -np.log(np.abs(np.cosh(back) * np.cosh(front) + ratio * np.sinh(back) * np.sinh(front)))


def in_30_dimensions(points: np.ndarray, rng: np.random.Generator, noise: float) -> np.ndarray:
    """Rotate at random into 30 dimensions, and add Gaussian `noise` to each coordinate."""
    rotation = np.linalg.qr(rng.normal(size=(30, points.shape[1])))[0]
    return points @ rotation.T + rng.normal(scale=noise, size=(len(points), 30))
