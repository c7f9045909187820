"""Turning the clusters that the user has named into labels, beneath the labels that they gave."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from speechmani.base import UNKNOWN, ReadingOptions, Segment, as_list
from speechmani.corpus import (
    Annotation,
    Corpus,
    Problems,
    Recording,
    TierKey,
    overlay,
    read_phone_map,
    read_table,
)
from speechmani.report import NAMES_TABLE


def with_named_clusters(corpus: Corpus, options: ReadingOptions) -> Corpus:
    """Label what is still unlabelled, from each folder of `cluster` among ``--labels``."""
    for folder in map(Path, as_list(options.get("labels"))):
        if (folder / NAMES_TABLE).is_file() and (folder / "segments.csv").is_file():
            named = _named_tokens(folder)
            recordings = tuple(_filled(each, named[each.name]) for each in corpus.recordings)
            corpus = replace(corpus, recordings=recordings)
    return corpus


def _named_tokens(folder: Path) -> dict[str, list[Segment]]:
    names, tokens = read_phone_map(folder / NAMES_TABLE, Problems()), defaultdict(list)
    for row in read_table(folder / "segments.csv", ("file", "speaker", "start", "end", "label")):
        if (name := names.get(row["label"])) and name != UNKNOWN:
            start, end = row.number("start") or 0.0, row.number("end") or 0.0
            tokens[row["file"]].append(Segment(start, end, name, speaker=row["speaker"]))
    return tokens


def _filled(recording: Recording, named: list[Segment]) -> Recording:
    tiers, speakers = recording.annotation.tiers(), recording.annotation.speakers
    added = defaultdict(list)
    for token in sorted(named, key=lambda token: token.start):
        added[TierKey(token.speaker if token.speaker in speakers else "", "phones")].append(token)
    for key, tokens in added.items():
        own = tiers.get(key, [])
        tiers[key] = overlay(overlay(own, tokens), [s for s in own if s.label != UNKNOWN])
    return recording.with_annotation(Annotation.from_tiers(tiers))
