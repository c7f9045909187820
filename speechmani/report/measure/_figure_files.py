"""Which figures a corpus gets, and what their files are called."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from speechmani.base import track
from speechmani.measure import Measurements
from speechmani.report._figures import Picture
from speechmani.report._page import colours
from speechmani.report.measure._groups import Groups
from speechmani.report.measure._plots import MOST_CONTOURS, box_figure, commonest, pitch_figure
from speechmani.report.measure._vowel_chart import VowelChart, vowel_colours
from speechmani.report.measure._vowel_figure import save_vowel_figure

FIGURES_FOLDER = "figures"
_UNFIT_FOR_FILES = re.compile(r'[\\/:*?"<>|\s\x00-\x1f]+')
_LONGEST_NAME = 25

Headed = tuple[str, Picture]
"""A figure, and its heading on the page."""


@dataclass(frozen=True)
class FigureFiles:
    """Each method saves figures in `folder`, under names that say what they show."""

    folder: Path
    found: Measurements
    groups: Groups

    def vowels(self, charts: Sequence[VowelChart]) -> list[str]:
        """The name of each chart's files."""
        speakers = file_names([*self.found.speakers, *filter(None, (c.speaker for c in charts))])
        files = []
        for chart in track(charts, "Drawing vowel charts", len(charts)):
            speaker = chart.speaker
            name = "normalised-vowels" if speaker is None else f"vowels-{speakers[speaker]}"
            files.append(self._file(name, chart.groups))
            save_vowel_figure(chart, files[-1])
        return [file.name for file in files]

    def pitch(self) -> list[Headed]:
        """By tone for each speaker. Where labels have no tones, by group, or else by vowel."""
        found, groups = self.found, self.groups
        semitones = found.semitones(found.f0_hz)
        column, labels = self._pitch_labels()
        is_shown = groups.is_counted & (labels != "") & np.isfinite(semitones).any(axis=1)
        shown = commonest(labels[is_shown], MOST_CONTOURS)
        listed = groups.names if column == groups.column else shown
        shades = dict(zip(listed, colours(len(listed)), strict=True))
        if column == "vowel":
            shades = {v: c for v, c in sorted(vowel_colours(found).items()) if v in shown}
        rows = np.flatnonzero(is_shown & np.isin(labels, shown))
        groups = groups.merged() if groups.column == column else groups.applied_to(rows)
        stem, names = f"pitch-by-{_file_name(column)}", file_names(found.speakers[rows])

        def figure(name: str, own: np.ndarray) -> Picture:
            file = self._file(name, groups)
            return pitch_figure(file, semitones, own, labels, shades, column, groups)

        figures = [("All speakers", figure(stem, rows))] if len(names) > 1 else []
        for speaker, name in names.items():
            own = rows[found.speakers[rows] == speaker]
            compares_groups = column == self.groups.column and len(set(labels[own])) > 1
            if column == "tone" or compares_groups or len(names) == 1:
                figures.append((speaker, figure(f"{stem}-{name}", own)))
        return figures

    def _pitch_labels(self) -> tuple[str, np.ndarray]:
        """What the contours compare, and each token's part in that. It is empty if it has none."""
        found, groups = self.found, self.groups
        tones = np.array([each.tone for each in found.label_parts], str)
        if len(set(tones[groups.is_counted]) - {""}) > 1:
            return "tone", tones
        if groups.column and groups.names:
            names = np.array(groups.names)[groups.numbers]
            return groups.column, np.where(found.is_vowel, names, "")
        return "vowel", np.where(found.is_vowel, found.categories, "")

    def voice_onset_times(self) -> list[Headed]:
        title, vot_ms = "Voice onset time (ms)", self.found.whole["vot_ms"]
        return self._boxes("", "vot-by-stop", title, vot_ms, np.isfinite(vot_ms))

    def durations(self) -> list[Headed]:
        title, is_vowel, ms = "Duration (ms)", self.found.is_vowel, self.found.durations_ms
        is_consonant = ~is_vowel & (self.found.kinds != "")
        return [
            *self._boxes("Vowels", "duration-by-vowel", title, ms, is_vowel),
            *self._boxes("Consonants", "duration-by-consonant", title, ms, is_consonant),
        ]

    def _boxes(
        self, heading: str, name: str, title: str, values: np.ndarray, is_shown: np.ndarray
    ) -> list[Headed]:
        rows, labels = np.flatnonzero(is_shown & self.groups.is_counted), self.found.categories
        if not len(rows):
            return []
        groups = self.groups.applied_to(rows)
        file = self._file(name, groups)
        return [(heading, box_figure(file, values, rows, labels, title, groups))]

    def _file(self, name: str, groups: Groups) -> Path:
        return self.folder / (f"{name}-by-{_file_name(groups.column)}" if groups.column else name)


def file_names(names: Iterable[str]) -> dict[str, str]:
    """A different part of a file's name for each, even on a disk that ignores case.

    >>> file_names(["Ana", "ana", "dr1/Jo B."])
    {'Ana': 'Ana', 'ana': 'ana-2', 'dr1/Jo B.': 'dr1-Jo-B.'}
    """
    found, taken = {}, set()
    for name in sorted(set(map(str, names))):
        found[name], number = _file_name(name), 1
        while found[name].casefold() in taken:
            number += 1
            found[name] = f"{_file_name(name)}-{number}"
        taken.add(found[name].casefold())
    return found


def _file_name(text: str) -> str:
    return _UNFIT_FOR_FILES.sub("-", unicodedata.normalize("NFC", text))[:_LONGEST_NAME]
