"""Clustering digits, vowels and phones beside k-means and scikit-learn, and speech's first cut."""

import warnings
from collections.abc import Sequence

import numpy as np
from common.corpora import hillenbrand_tokens, timit_recordings
from common.recipe import Recipe, mean_and_spread, run
from matplotlib.figure import Figure
from sklearn.cluster import KMeans, SpectralClustering
from sklearn.metrics import normalized_mutual_info_score

from speechmani.corpus import Recording
from speechmani.features import (
    Mfcc,
    extract_frames,
    token_vectors,
)
from speechmani.geometry import cheeger_cut
from speechmani.geometry._graph import neighbor_graph
from speechmani.geometry._neighbors import nearest_neighbors
from speechmani.learn import SpectralClusterer

CLASSES = {
    "vowels": "iy ih eh ae aa ah uw uh er ey ay oy aw ow",
    "glides and liquids": "w y l r",
    "nasals and flap": "m n ng dx",
    "fricatives and affricates": "s sh z f th v dh hh ch jh",
    "stops": "p t k b d g",
}
SONORANTS = " ".join(list(CLASSES.values())[:3]).split()

Labelled = tuple[np.ndarray, np.ndarray]


def tokens(recordings: Sequence[Recording]) -> Labelled:
    segments = [recording.segments for recording in recordings]
    vectors = token_vectors(extract_frames(recordings, Mfcc()), recordings, segments)
    return vectors, np.array([segment.label for each in segments for segment in each])


def digits(recipe: Recipe) -> Labelled:
    table = np.vstack([np.loadtxt(path) for path in sorted(recipe.corpus("usps").glob("zip.*"))])
    return table[:, 1:], table[:, 0]


def scores(name: str, points: np.ndarray, labels: np.ndarray, seeds: range) -> dict[str, object]:
    count = len(set(labels))
    methods = {
        "speechmani": SpectralClusterer(count),
        "k-means": KMeans(count, n_init=10),
        "scikit-learn spectral": SpectralClustering(count, affinity="nearest_neighbors"),
    }
    row: dict[str, object] = {"Data": name, "Points": f"{len(points):,}", "Clusters": count}
    for method, clusterer in methods.items():
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # a graph in pieces
            found = [clusterer.set_params(random_state=s).fit_predict(points) for s in seeds]
        row[method] = mean_and_spread([normalized_mutual_info_score(labels, f) for f in found], 3)
    return row


def first_cut(recipe: Recipe, points: np.ndarray, labels: np.ndarray) -> None:
    points, labels = points[labels != "sil"], labels[labels != "sil"]
    cut = cheeger_cut(neighbor_graph(nearest_neighbors(points, 10)))
    is_sonorant = np.isin(labels, SONORANTS)
    side = cut.side if (cut.side == is_sonorant).mean() > 0.5 else ~cut.side
    groups = {name: np.isin(labels, phones.split()) for name, phones in CLASSES.items()}
    recipe.table(
        "Does the first cut part sonorants from obstruents? `cheeger_cut` of the 10-neighbour "
        "graph of the TIMIT sample's tokens, silences left out, agrees with that division on "
        f"{(side == is_sonorant).mean():.1%} of them. Its conductance is {cut.conductance:.4f}, "
        f"between the bounds {cut.lower_bound:.4f} and {cut.upper_bound:.4f}.",
        [
            {
                "Class": name,
                "Tokens": rows.sum(),
                "On the sonorant side %": f"{100 * side[rows].mean():.1f}",
            }
            for name, rows in groups.items()
        ],
    )
    phones = sorted(set(labels), key=lambda phone: -side[labels == phone].mean())
    figure = Figure(figsize=(11, 3.4), layout="constrained")
    axes = figure.subplots()
    axes.set_xticks(range(len(phones)), phones)
    for kind, wanted in (("sonorants", True), ("obstruents", False)):
        places = [n for n, phone in enumerate(phones) if (phone in SONORANTS) == wanted]
        axes.plot(places, [100 * side[labels == phones[n]].mean() for n in places], "o", label=kind)
    axes.set(ylabel="tokens on the sonorant side (%)", title="The first cut of TIMIT's tokens")
    axes.legend()
    recipe.figure(figure)


def main(recipe: Recipe) -> None:
    every = 4 if recipe.quick else 1
    timit = tokens(timit_recordings(recipe.corpus("timit-sample"))[::every])
    data = {"TIMIT sample, tokens": timit}
    if not recipe.quick:
        data["Hillenbrand, tokens"] = tokens(hillenbrand_tokens(recipe.corpus("hillenbrand")))
        data["USPS digits"] = digits(recipe)
    seeds = range(1 if recipe.quick else 3)
    recipe.table(
        "Normalised mutual information of clusters and true classes, with the number of clusters "
        "given, over three seeds. All methods get the same features (MFCC token vectors, or "
        "pixels); k-means has ten starts, and both spectral methods ten neighbours.",
        [scores(name, *labelled, seeds) for name, labelled in data.items()],
    )
    first_cut(recipe, *timit)


if __name__ == "__main__":
    run(main)
