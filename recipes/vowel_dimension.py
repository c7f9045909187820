"""The intrinsic dimension of simulated vowels, whose true one is known, and of real ones."""

import numpy as np
from common.corpora import hillenbrand_tokens
from common.recipe import Recipe, run
from matplotlib.figure import Figure

from speechmani.features import Mfcc, extract_frames
from speechmani.geometry import dimension_profile
from speechmani.tract import vowel_manifold

SIMULATED = {"one-tube": None, "two-tube": None, "n-tube": 4, "shape": 4}


def real_vowels(recipe: Recipe) -> dict[str, np.ndarray]:
    """One frame a token, from its middle: frames of one token would only trace a curve."""
    recordings = hillenbrand_tokens(recipe.corpus("hillenbrand"))[: 300 if recipe.quick else None]
    frames = extract_frames(recordings, Mfcc())
    middles_s = [(r.segments[0].start + r.segments[0].end) / 2 for r in recordings]
    rows = np.array([frames.span(r).start for r in recordings])
    points = frames.unstacked[rows + (np.array(middles_s) / frames.step_s).astype(int)]
    is_man = np.array([recording.speaker.startswith("m") for recording in recordings])
    clouds = {"Hillenbrand, everyone": points, "Hillenbrand, men": points[is_man]}
    return {name: cloud for name, cloud in clouds.items() if len(cloud)}


def main(recipe: Recipe) -> None:
    clouds = []
    for kind, dimension in SIMULATED.items():
        sampled = vowel_manifold(kind, count=600 if recipe.quick else 5000, dimension=dimension)
        clouds.append((f"simulated, {kind}", len(sampled.parameter_names), sampled.points))
    clouds += [(name, "unknown", points) for name, points in real_vowels(recipe).items()]

    figure = Figure(figsize=(8, 4), layout="constrained")
    axes = figure.subplots()
    rows = []
    for name, truth, points in clouds:
        profile = dimension_profile(points)
        axes.semilogx(profile.n_neighbors, profile.dimension, "o-", label=name)
        rows.append(
            {
                "Vowels": name,
                "Points": f"{len(points):,}",
                "True": truth,
                "Estimate": f"{profile.estimate:.2f}",
                "Across scales": f"{profile.dimension.min():.1f} to {profile.dimension.max():.1f}",
                "Caveat": "yes" if profile.caveat else "no",
            }
        )
    axes.set(xlabel="neighbours", ylabel="dimension", ylim=(0, None))
    figure.legend(loc="outside right upper")
    recipe.table(
        "`dimension_profile` of vowels. A simulated point is the levels of 50 harmonics, with all "
        "losses. A real one is the 13 MFCCs at a token's middle, standardised per speaker.",
        rows,
    )
    recipe.figure(figure)


if __name__ == "__main__":
    run(main)
