"""The time for 40 spectral clusters of 20,000 speech frames, beside scikit-learn's solvers."""

import warnings
from functools import partial

import numpy as np
from common.recipe import Recipe, median_seconds, require_peers, run
from matplotlib.figure import Figure
from sklearn.cluster import SpectralClustering
from sklearn.metrics import normalized_mutual_info_score

from speechmani.base import Segment, use_workers
from speechmani.corpus import read_corpus
from speechmani.features import Mfcc, extract_frames
from speechmani.learn import SpectralClusterer
from speechmani.phones._intervals import covering_labels

CLUSTERS = 40


def labelled_frames(recipe: Recipe, count: int) -> tuple[np.ndarray, list[str]]:
    recordings = read_corpus(recipe.corpus("arctic-slt")).recordings[: count // 200]
    frames = extract_frames(recordings, Mfcc())
    labels = []
    for recording in recordings:
        rows = frames.span(recording)
        starts = frames.step_s * np.arange(rows.stop - rows.start)
        spans = [Segment(start, start + frames.step_s, "") for start in starts]
        labels += covering_labels(spans, recording.segments)
    return frames.matrix[:count], labels[:count]


def main(recipe: Recipe) -> None:
    if not recipe.quick:
        require_peers("pyamg")
    points, labels = labelled_frames(recipe, 2_000 if recipe.quick else 20_000)
    peer = partial(SpectralClustering, CLUSTERS, affinity="nearest_neighbors", random_state=0)
    methods = {
        "speechmani": (SpectralClusterer(CLUSTERS, random_state=0), 3),
        "scikit-learn, amg": (peer(eigen_solver="amg"), 3),
        "scikit-learn, arpack": (peer(eigen_solver="arpack"), 1),
    }
    if recipe.quick:
        del methods["scikit-learn, amg"]
    with use_workers(), warnings.catch_warnings(action="ignore", category=UserWarning):
        seconds = {
            name: median_seconds(partial(clusterer.fit, points), repeats)
            for name, (clusterer, repeats) in methods.items()
        }
    recipe.table(
        f"{CLUSTERS} spectral clusters of the first {len(points):,} stacked MFCC frames of "
        "arctic-slt, with ten neighbours, graph included, on the same cores. Times are medians of "
        "three, but arpack ran once. NMI is against the phones.",
        [
            {
                "Method": name,
                "Seconds": f"{seconds[name]:.2f}",
                "Times as long": f"{seconds[name] / seconds['speechmani']:.1f}",
                "NMI": f"{normalized_mutual_info_score(labels, clusterer.labels_):.3f}",
            }
            for name, (clusterer, _) in methods.items()
        ],
    )
    figure = Figure(figsize=(6.5, 2.2), layout="constrained")
    axes = figure.subplots()
    axes.bar_label(axes.barh(list(seconds), list(seconds.values())), fmt=" %.1f")
    axes.set(xlabel="seconds", xmargin=0.1)
    recipe.figure(figure)


if __name__ == "__main__":
    run(main)
