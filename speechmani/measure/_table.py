"""The table of measurements: its columns, their order and their precision."""

import numpy as np

from speechmani.measure._measurements import MIDDLE, Measurements
from speechmani.measure._moments import MOMENTS
from speechmani.measure._voice_quality import TILTS, VOICE_QUALITY

Cells = list[str | float | None]
"""None is a value that could not be measured."""

_FORMANTS = (1, 2, 3)


def measurement_table(found: Measurements) -> dict[str, Cells]:
    """A row for each token, column by column."""
    tokens = found.tokens
    table: dict[str, Cells] = {
        "file": [token.recording.name for token in tokens],
        "speaker": found.speakers.tolist(),
        "start": [round(token.segment.start, 7) for token in tokens],
        "end": [round(token.segment.end, 7) for token in tokens],
        "label": found.labels.tolist(),
    }

    def add_context(*names: str) -> None:
        table.update({name: [getattr(token, name) or None for token in tokens] for name in names})

    def add_midpoints(*names: str) -> None:
        table.update({name: cells(found.contours[name][:, MIDDLE]) for name in names})

    def add_points(*names: str) -> None:
        for number, point in enumerate(found.points):
            for name in names:
                table[f"{name}_{point:g}"] = cells(found.at_points[name][:, number])

    add_context("word", "previous", "next")
    table["duration_ms"] = cells(found.durations_ms)
    add_midpoints("f0_hz", "f1_hz", "f2_hz", "f3_hz", "f4_hz")
    add_points("f0_hz", "f1_hz", "f2_hz", "f3_hz")
    add_midpoints(*(f"b{n}_hz" for n in _FORMANTS), *(f"f{n}_uncertainty_hz" for n in _FORMANTS))
    for name in ("intensity_db", *MOMENTS):
        table[name] = cells(found.whole[name], 1 if name.endswith(("_db", "_hz")) else 3)
    for method, values in {
        "lobanov": found.vowels.lobanov(),
        "nearey": found.vowels.nearey(),
    }.items():
        table.update({f"f{n}_{method}": cells(values[:, n - 1], 3) for n in _FORMANTS})
    table["source"] = [token.segment.source for token in tokens]
    table["confidence"] = cells(np.array([t.segment.confidence for t in tokens], float), 4)
    table["flag"] = [flag or None for flag in found.flags]
    table["phone"] = [each.phone for each in found.label_parts]
    table["stress"] = [each.stress for each in found.label_parts]
    table["tone"] = [each.tone or None for each in found.label_parts]
    table["length"] = [each.length or None for each in found.label_parts]
    add_context("position", "previous_word", "next_word")
    table.update({name: cells(found.whole[name]) for name in ("vot_ms", "closure_ms")})
    add_midpoints(*TILTS, "cpp_db", "hnr_db")
    table["creak"] = cells(found.whole["creak"], 2)
    add_points(*VOICE_QUALITY)
    table["f0_semitones"] = cells(found.semitones(found.f0_hz)[:, MIDDLE], 2)
    for point, values in zip(
        found.points, found.semitones(found.at_points["f0_hz"]).T, strict=True
    ):
        table[f"f0_semitones_{point:g}"] = cells(values, 2)
    table["in_means"] = found.in_means.tolist()
    table["band_hz"] = cells(found.whole["band_hz"], -2)
    for name in dict.fromkeys(name for token in tokens for name in token.other_tiers):
        labels: Cells = [token.other_tiers.get(name) or None for token in tokens]
        table[f"{name}_tier" if name in table else name] = labels
    return table


def cells(values: np.ndarray, digits: int = 1) -> Cells:
    return np.where(np.isnan(values), np.array(None), values.astype(float).round(digits)).tolist()
