"""The page for `cluster`."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes

from speechmani.base import percent
from speechmani.corpus import Corpus, Recording, Token, read_samples
from speechmani.phones import Cluster, Discovery
from speechmani.report._figures import drawing
from speechmani.report._page import NAMES_TABLE, PALETTE, write_page
from speechmani.report._sound import CLIP_RATE, FADE_S, clip

_MOST_CLIPS = 500
_LONGEST_S = 1.0
_CONTEXT_S = 0.2


def write_cluster_report(
    path: Path, corpus: Corpus, found: Discovery, asked: int | None, command: Sequence[str]
) -> None:
    """`asked` is the user's number of clusters, and `command` learns from the named ones."""
    with drawing(9.5, 2.6) as spectrum:
        draw_spectrum(spectrum.figure.subplots(), found.eigenvalues, len(found.clusters))
    each = _MOST_CLIPS // len(found.clusters)
    recordings = {recording.name: recording for recording in corpus.recordings}

    def playable(tokens: tuple[Token, ...]) -> list[dict[str, str]]:
        return [_playable(recordings[token.file], token) for token in tokens]

    rows = [
        {
            "cluster": cluster,
            "labels": commonest(cluster),
            "typical": playable(cluster.typical[:each]),
            "random": playable(cluster.random[: max(0, each - len(cluster.typical))]),
        }
        for cluster in found.clusters
    ]
    write_page(
        path,
        "cluster.html",
        corpus=corpus,
        found=found,
        asked=asked,
        rows=rows,
        tokens=sum(cluster.size for cluster in found.clusters),
        segments=sum(map(len, found.segments)),
        labelled=sum(count for cluster in found.clusters for _, count in cluster.labels),
        spectrum=spectrum,
        names=NAMES_TABLE,
        command=shlex.join(command),
    )


def commonest(cluster: Cluster) -> str:
    """A cluster's three commonest given labels, as in ``i 75% · ɪ 25% of 12``."""
    total = sum(count for _, count in cluster.labels)
    shares = " · ".join(f"{label} {percent(n / total, 0)}" for label, n in cluster.labels[:3])
    return shares and f"{shares} of {total}"


def draw_spectrum(axes: Axes, eigenvalues: np.ndarray, marked: int) -> None:
    """Plot the eigenvalues, with the first `marked` in colour."""
    numbers = np.arange(1, len(eigenvalues) + 1)
    axes.scatter(numbers, eigenvalues, s=16, c=np.where(numbers <= marked, PALETTE[0], "#b4bcc4"))
    axes.set(xlabel="Number", ylabel="Eigenvalue")
    axes.xaxis.set_major_locator(ticker.MaxNLocator(integer=True))


def _playable(recording: Recording, token: Token) -> dict[str, str]:
    """The token alone, and then in its context: a phone by itself is hard to recognise."""
    channel = recording.annotation.channel_of(token.speaker) or recording.channel
    recording, end = replace(recording, channel=channel), min(token.end, token.start + _LONGEST_S)
    alone = read_samples(recording, token.start, end, CLIP_RATE)
    around = read_samples(recording, token.start - _CONTEXT_S, end + _CONTEXT_S, CLIP_RATE)
    silence = np.zeros(CLIP_RATE // 4)
    return {
        "sound": clip(np.concatenate([alone * _taper(alone), silence, around * _taper(around)])),
        "title": f"{recording.name} at {token.start:.2f} s",
    }


def _taper(samples: np.ndarray) -> np.ndarray:
    rise = np.minimum(1, np.arange(len(samples)) / (FADE_S * CLIP_RATE))
    return rise * rise[::-1]
