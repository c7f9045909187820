"""The page that `continuum` writes."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from speechmani.corpus import Recording
from speechmani.report._page import spread, write_page
from speechmani.report._strips import strip
from speechmani.tract import Syllable, Tract, Utterance, with_consonant

MOST_SHOWN = 81
_WORDS = {"vowel": "the vowel", "place": "the place of the stop", "vot": "the voice onset time"}


def write_continuum_report(
    path: Path,
    ends: Sequence[str],
    varied: Sequence[str],
    rows: Sequence[Mapping[str, object]],
    steps: Sequence[Syllable],
    sounds: Sequence[Utterance],
) -> None:
    shown = []
    for n in spread(len(rows), MOST_SHOWN):
        step, sound = steps[n], sounds[n]
        recording = Recording.from_samples(
            sound.samples, sound.sample_rate, name=str(rows[n]["file"])
        )
        tubes = [step.tube, *([with_consonant(step.tube, step.onset)] if step.onset else [])]
        picture = strip(recording, 0, {}, duration_s=recording.duration_s)
        shown.append((rows[n], [_outline(tube) for tube in tubes], picture))
    write_page(
        path,
        "continuum.html",
        ends=ends,
        varied=[_WORDS.get(name, f"the {name}") for name in varied],
        count=len(rows),
        steps=shown,
        longest_cm=max(float(step.tube.total_length_cm) for step in steps),
    )


def _outline(tube: Tract) -> str:
    """The corners of a polygon in centimetres, with the glottis at the origin."""
    across = np.repeat(np.cumsum([0, *tube.length_cm]), 2)[1:-1]
    radii = np.repeat(np.sqrt(tube.area_cm2 / np.pi), 2)
    corners = zip([*across, *across[::-1]], [*radii, *-radii[::-1]], strict=True)
    return " ".join(f"{x:.2f},{y:.2f}" for x, y in corners)
