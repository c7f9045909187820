"""Working on a results folder as the commands, Praat, ELAN and a spreadsheet do."""

import csv
import io

import numpy as np
from corpus_files import grid_text, sound, text

from speechmani.corpus import Annotation, Results, output_folder, read_annotation


def speech(path, seed, seconds=1):
    """Noise whose loudness rises and falls in a way of its own."""
    random = np.random.default_rng(seed)
    loudness = np.repeat(random.uniform(0.01, 0.2, 20 * seconds), 800)
    return sound(path, loudness * random.normal(size=len(loudness)))


def store(corpus, out, annotate, phone_tier, **options):
    """Do as a command does. Give the corpus that its model would have learned from."""
    results = Results(out, corpus.recordings, **options)
    corrected = results.corrected(corpus)
    annotated = [each.with_annotation(annotate(each)) for each in corrected.recordings]
    with output_folder(out) as stage:
        results.write(annotated, ["phones", "words"], phone_tier=phone_tier, stage=stage)
    return corrected


def run(corpus, out, phones, words=(), **options):
    """Store these guesses as `label` does, or as `align` does if there are words."""

    def annotate(recording):
        return Annotation(words=tuple(words) or recording.words, phones=tuple(phones))

    return store(corpus, out, annotate, "phones" if words else "predicted", **options)


class Praat(dict):
    """A TextGrid that is open: each tier's intervals, by its name."""

    def __init__(self, path):
        tiers = read_annotation(path)
        super().__init__({t.name: [(s.start, s.end, s.label) for s in t.segments] for t in tiers})
        self.path, self.end = path, min(tier.span[1] for tier in tiers)

    def save(self):
        text(self.path, grid_text(list(self.items()), span=(0, self.end)), "utf-16")

    def rename(self, old, new):
        tiers = {new if name == old else name: tier for name, tier in self.items()}
        self.clear()
        self.update(tiers)


def tiers_of(path):
    return {
        tier.name: [(round(s.start, 6), round(s.end, 6), s.label) for s in tier.segments if s.label]
        for tier in read_annotation(path)
    }


def open_table(out):
    content = (out / "segments.csv").read_text("utf-8-sig")
    return list(csv.DictReader(io.StringIO(content), delimiter=content[4]))


def save_table(out, rows, separator=",", encoding="utf-8-sig"):
    with (out / "segments.csv").open("w", encoding=encoding, errors="replace", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter=separator)
        writer.writeheader()
        writer.writerows(rows)


def retype(path, old, new):
    content = path.read_text("utf-8")
    assert old in content
    text(path, content.replace(old, new, 1))


def checked_rows(out):
    rows = (row for row in open_table(out) if row["source"] == "checked")
    return [(float(row["start"]), float(row["end"]), row["label"]) for row in rows]
