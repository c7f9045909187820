"""Two moons with one label each, as the ambient and the intrinsic penalty vary."""

import numpy as np
from common.recipe import Recipe, run
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.datasets import make_moons

from speechmani.learn import LapRLSClassifier

AMBIENT = (1e-1, 1e-3, 1e-5)
INTRINSIC = (0, 1, 100, 10_000)


def draw(axes: Axes, model: LapRLSClassifier, points: np.ndarray, labels: np.ndarray) -> None:
    x, y = np.meshgrid(np.linspace(-1.5, 2.5, 100), np.linspace(-1, 1.5, 70))
    side = model.decision_function(np.c_[x.ravel(), y.ravel()]).reshape(x.shape)
    axes.contourf(x, y, side, [-1e9, 0, 1e9], colors=["#cfe2f3", "#fde0c5"])
    axes.scatter(*points.T, s=4, c="0.35", linewidths=0)
    for label, colour in enumerate(["C0", "C1"]):
        axes.scatter(*points[labels == label].T, s=70, c=colour, edgecolors="k")
    axes.set(xticks=[], yticks=[], aspect="equal")


def main(recipe: Recipe) -> None:
    points, truth = make_moons(400, noise=0.06, random_state=0)
    labels = np.full(len(points), -1)
    for moon, tip in enumerate([(-1, 0), (2, 0.5)]):
        labels[np.linalg.norm(points - tip, axis=1).argmin()] = moon

    def error(model: LapRLSClassifier) -> str:
        return f"{100 * (model.predict(points) != truth)[labels < 0].mean():.1f}"

    ambients = AMBIENT[-1:] if recipe.quick else AMBIENT
    figure = Figure(figsize=(11, 2 * len(ambients)), layout="constrained")
    panels = figure.subplots(len(ambients), len(INTRINSIC), squeeze=False)
    rows = []
    for ambient, line in zip(ambients, panels, strict=True):
        rows.append({"γ_A": f"{ambient:g}"})
        for intrinsic, axes in zip(INTRINSIC, line, strict=True):
            model = LapRLSClassifier(
                kernel_width=0.3,
                gamma_ambient=ambient,
                gamma_intrinsic=intrinsic,
                penalty="laplacian",
                n_neighbors=6,
            ).fit(points, labels)
            rows[-1][f"γ_I = {intrinsic:g}"] = error(model)
            draw(axes, model, points, labels)
            axes.set_title(rf"$\gamma_A$ = {ambient:g}, $\gamma_I$ = {intrinsic:g}", fontsize=10)
    automatic = error(LapRLSClassifier(random_state=0).fit(points, labels))
    recipe.table(
        "LapRLS's error (%) on two moons with one label at the far tip of each (σ = 0.3, k = 6). "
        f"The ratio of the two γ decides. With every setting automatic the error is {automatic}%.",
        rows,
    )
    recipe.figure(figure)


if __name__ == "__main__":
    run(main)
