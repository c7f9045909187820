"""The vowel manifolds: their dimension, how curved they are, and which real vowels they reach."""

import numpy as np
from common.area_functions import hillenbrand_formants
from common.recipe import Recipe, run
from matplotlib.figure import Figure
from sklearn.decomposition import PCA

from speechmani.corpus import MeasuredVowel
from speechmani.geometry import intrinsic_dimension
from speechmani.jobs._manifold import coverage
from speechmani.report._manifold import draw_vowel_plane
from speechmani.tract import Physics, formants, vowel_manifold

KINDS = ("one-tube", "two-tube", "n-tube", "shape")


def main(recipe: Recipe) -> None:
    real = [
        MeasuredVowel(vowel, f1, f2)
        for (_, vowel), tokens in hillenbrand_formants(recipe.corpus("hillenbrand")).items()
        for f1, f2, _ in tokens
        if np.isfinite(f1 + f2)
    ]
    count = 2000 if recipe.quick else 5000
    figure = Figure(figsize=(17, 8), layout="constrained")
    rows = []
    for kind, (cloud, plane) in zip(KINDS, figure.subplots(2, len(KINDS)).T, strict=True):
        sampled = vowel_manifold(kind, count=count)
        lossless = vowel_manifold(kind, count=count, physics=Physics.lossless())
        found, components = (
            formants(sampled.tracts, count=2),
            PCA(0.99).fit_transform(sampled.points),
        )
        rows.append(
            {
                "Manifold": kind,
                "Parameters": len(sampled.parameter_names),
                "Measured dimension": f"{intrinsic_dimension(sampled.points):.2f}",
                "Components": components.shape[1],
                "Components, lossless": PCA(0.99).fit(lossless.points).n_components_,
                "Real vowels covered (%)": f"{100 * coverage(found, real):.0f}",
            }
        )
        cloud.scatter(*components[:, :2].T, c=sampled.tracts.total_length_cm, s=4)
        cloud.set(title=f"{kind}, coloured by length", xlabel="PC 1 (dB)", ylabel="PC 2 (dB)")
        draw_vowel_plane(plane, found.frequency_hz[:: max(count // 1000, 1)], real)
        plane.tick_params(labelsize=8)
    recipe.table(
        f"Vowel manifolds: {count:,} tracts each, as the levels of 50 harmonics of 100 Hz. "
        "Components are the principal components for 99% of the variance. One of Hillenbrand's "
        "tokens is covered if a tract has both F1 and F2 within 5% of it.",
        rows,
    )
    recipe.figure(figure)


if __name__ == "__main__":
    run(main)
