"""A results folder among the labels: what an earlier command found, and the user corrected."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from speechmani.base import PAUSE, UNKNOWN, Segment, counted, track
from speechmani.corpus._annotation import Annotation
from speechmani.corpus._nesting import nested
from speechmani.corpus._overlaying import overlaid
from speechmani.corpus._problems import FileError, Problems
from speechmani.corpus._records import PREDICTED_TIER, Recording, Tier
from speechmani.corpus.results._combining import reusable, with_results
from speechmani.corpus.results._files import RECORD_FOLDER
from speechmani.corpus.results._folder import Results, has_results
from speechmani.corpus.results._own_tiers import CONFLICT_SUFFIX
from speechmani.corpus.results._segments_table import is_results_table
from speechmani.corpus.tables._phone_map import mapped

Predictions = Literal["ignore", "keep", "trust"]
"""Predictions are left out, kept with their confidence, or taken for given labels."""
_OUR_SUFFIXES = (CONFLICT_SUFFIX, " (earlier)")


def results_folder(path: Path) -> Path | None:
    """A segments.csv that was copied away from its folder is a table like any other."""
    if is_results_table(path) and (path.parent / RECORD_FOLDER / "tables").is_dir():
        return path.parent
    return path if has_results(path) else None


def with_earlier_results(
    recordings: Sequence[Recording],
    folder: Path,
    predictions: Predictions,
    phone_map: Mapping[str, str],
    problems: Problems,
) -> list[Recording]:
    """With predictions to `keep`, a recording whose results cannot be used is left out."""
    results, found, phones = Results(folder, recordings), [], list[Segment]()
    for recording in track(recordings, "Reading the results", len(recordings)):
        try:
            draft = results.read(recording)
        except FileError as error:
            path, cause = error.args
            problems.add(path, cause, "fatal" if is_results_table(path) else "error")
            found += [recording] * (predictions != "keep")
            continue
        stored = draft.annotation if draft else Annotation()
        stored = replace(stored, phones=mapped(stored.phones, phone_map))
        phones += (phone for phone in stored.phones if phone.label)
        if draft and predictions == "keep":
            recording = _with_tiers(recording, draft.other_tiers)
        found.append(_taken_in(recording, stored, predictions))
    if predictions == "trust":
        checked = sum(phone.source == "checked" for phone in phones)
        problems.note(folder)(
            f"--tier {PREDICTED_TIER} takes every prediction for a label. Of "
            f"{counted(len(phones), 'label')}, {checked:,} had been checked."
        )
    return found


def _with_tiers(recording: Recording, tiers: Sequence[Tier]) -> Recording:
    """With the tiers that the user has added to the results."""
    names = {tier.name for tier in recording.tiers}
    added = (t for t in tiers if t.name not in names and not t.name.endswith(_OUR_SUFFIXES))
    return replace(recording, tiers=(*recording.tiers, *added))


def _taken_in(recording: Recording, stored: Annotation, predictions: Predictions) -> Recording:
    if predictions == "ignore" or not stored:
        given = stored.only("phones").where(lambda phone: phone.source == "given")
        return with_results(recording, Annotation.joined([reusable(stored), given]))
    if predictions == "trust":
        stored = stored.where(lambda s: s.label or s.is_trusted).mapped(
            lambda s: s if s.is_trusted else replace(s, confidence=None, source="given")
        )
        labelled = recording.annotation.where(lambda item: item.label not in (PAUSE, UNKNOWN))
        return with_results(recording.with_annotation(labelled), stored)
    # An old prediction must not hide a mark that the user has since put in the corpus.
    stored = replace(stored, vot=tuple(mark for mark in stored.vot if mark.source == "checked"))
    own = recording.annotation.without(*(lv for lv in ("words", "phones") if stored[lv]))
    return recording.with_annotation(nested(overlaid(own, stored)))
