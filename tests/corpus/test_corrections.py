"""Whatever happens to a results folder, the user's corrections stay, and no guess joins them."""

import csv
import os
import random
import shutil
from contextlib import suppress
from dataclasses import replace
from itertools import count, pairwise
from pathlib import Path

import numpy as np
import pytest
from corpus_files import chirp, grid, grid_text, plain, segments, sound, text

from speechmani import SpeechmaniError, SpeechmaniWarning
from speechmani.base import Segment
from speechmani.corpus import (
    ChangedError,
    Interval,
    Results,
    output_file,
    output_folder,
    read_annotation,
    read_corpus,
)

GUESS = [Segment(0, 0.25, "m", 0.9), Segment(0.25, 0.5, "ə", 0.6), Segment(0.5, 1, "n", 0.7)]
OTHER = [Segment(0, 0.4, "s", 0.5), Segment(0.4, 0.7, "i", 0.5), Segment(0.7, 1, "s", 0.5)]


@pytest.fixture
def corpus(tmp_path):
    for name in ("a", "sub/b"):
        sound(tmp_path / "corpus" / f"{name}.wav", chirp() * np.linspace(0, 1, 16000))
    grid(tmp_path / "corpus" / "a.TextGrid", phones=[(0, 1, "")], words=[(0, 1, "man")])
    return read_corpus(tmp_path / "corpus")


@pytest.fixture
def out(corpus, tmp_path):
    run(corpus, tmp_path / "out", GUESS)
    return tmp_path / "out"


def run(corpus, out, guess=OTHER, **options):
    """As `label` does. Give what the model would have learned from in the first recording."""
    results = Results(out, **options)
    corrected = results.corrected(corpus)
    with output_folder(out) as stage:
        tiers = [{"predicted": guess}] * len(corpus.recordings)
        results.write(corrected.recordings, tiers, stage=stage)
    return plain(corrected.recordings[0].segments)


def open_grid(path):
    return {tier.name: plain(tier.segments) for tier in read_annotation(path)}


def save_grid(path, tiers):
    text(path, grid_text(list(tiers.items())), "utf-16")


def open_table(out):
    with (out / "segments.csv").open(encoding="utf-8-sig", newline="") as file:
        separator = file.read(5)[-1]
        file.seek(0)
        return list(csv.DictReader(file, delimiter=separator))


def save_table(out, rows, separator=",", encoding="utf-8-sig"):
    with (out / "segments.csv").open("w", encoding=encoding, errors="replace", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter=separator)
        writer.writeheader()
        writer.writerows(rows)


def retype(path, old, new):
    text(path, path.read_text("utf-8").replace(old, new, 1))


def checked_rows(out):
    rows = (row for row in open_table(out) if row["source"] == "checked")
    return [(float(row["start"]), float(row["end"]), row["label"]) for row in rows]


def test_a_changed_label_is_kept_and_learned_from_for_good(corpus, out):
    retype(out / "a.TextGrid", '"ə"', '"o"')
    for guess in (OTHER, GUESS, OTHER):
        assert run(corpus, out, guess) == checked_rows(out) == [(0.25, 0.5, "o")]
    tiers = open_grid(out / "a.TextGrid")
    assert tiers["predicted"] == [(0, 0.25, "s"), (0.25, 0.5, "o"), (0.5, 0.7, "i"), (0.7, 1, "s")]
    assert tiers["checked"] == [(0, 0.25, ""), (0.25, 0.5, "checked"), (0.5, 1, "")]


def test_a_mark_checks_what_is_under_it_and_keeps_its_words(corpus, out):
    marks = [(0, 0.52, "ok, Ana"), (0.52, 1, "")]
    save_grid(out / "a.TextGrid", open_grid(out / "a.TextGrid") | {"Checked": marks})
    assert run(corpus, out) == run(corpus, out) == plain(GUESS[:2])
    assert open_grid(out / "a.TextGrid")["checked"] == marks


def test_an_emptied_interval_is_a_pause(corpus, out):
    retype(out / "a.TextGrid", '"n"', '""')
    assert run(corpus, out) == run(corpus, out) == [(0.5, 1, "")]


@pytest.mark.parametrize(("separator", "encoding"), [(";", "cp1252"), ("\t", "utf-8-sig")])
def test_a_spreadsheet_changes_only_what_the_user_typed(corpus, out, separator, encoding):
    rows = open_table(out)
    rows[0]["label"], rows[2]["source"] = "b", "checked"
    save_table(out, rows[::-1], separator, encoding)
    assert run(corpus, out) == checked_rows(out) == [(0, 0.25, "b"), (0.5, 1, "n")]


def test_tiers_that_the_user_adds_or_changes_stay(corpus, out):
    mine = {"notes": [(0, 1, "creaky")], "words": [(0, 1, "men")]}
    save_grid(out / "a.TextGrid", open_grid(out / "a.TextGrid") | mine)
    for _ in range(2):
        with pytest.warns(SpeechmaniWarning, match="'words' differs from the corpus's"):
            assert run(corpus, out) == []
    assert mine.items() <= open_grid(out / "a.TextGrid").items()


def test_praat_saves_the_copy_that_it_opened_before_the_last_run(corpus, out):
    opened = open_grid(out / "a.TextGrid")
    run(corpus, out)
    opened["predicted"][1] = (0.25, 0.5, "o")
    save_grid(out / "a.TextGrid", opened)
    assert run(corpus, out) == [(0.25, 0.5, "o")]


def contradict(out):
    retype(out / "a.TextGrid", '"ə"', '"o"')
    retype(out / "segments.csv", "0.5,ə", "0.5,u")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (contradict, "Make the two agree"),
        (lambda out: text(out / "a.TextGrid", "half saved"), "cannot be read"),
        (lambda out: save_table(out, open_table(out)[1:]), "1 row had been deleted"),
        (lambda out: save_table(out, [r | {"note": "x"} for r in open_table(out)]), "'note'"),
        (lambda out: retype(out / "segments.csv", ",corpus,", ",Ana,"), "speaker"),
        (lambda out: text(out / "segments.csv", "my,own\n"), "did not write"),
    ],
)
def test_what_cannot_be_kept_stops_the_run_unless_overwritten(corpus, out, change, message):
    change(out)
    before = {path: path.read_bytes() for path in out.rglob("*") if path.is_file()}
    with pytest.raises(SpeechmaniError, match=f"{message}.*--overwrite"):
        run(corpus, out)
    assert before == {path: path.read_bytes() for path in out.rglob("*") if path.is_file()}
    run(corpus, out, overwrite=True)
    run(corpus, out)


def test_another_corpus_neither_erases_corrections_nor_learns_from_them(corpus, out, tmp_path):
    retype(out / "a.TextGrid", '"ə"', '"o"')
    sound(tmp_path / "namesake" / "a.wav", chirp() * np.linspace(1, 0, 16000))
    with pytest.raises(SpeechmaniError, match="corrections of another recording"):
        run(read_corpus(tmp_path / "namesake"), out)
    run(read_corpus(sound(tmp_path / "stranger" / "c.wav").parent), out)
    assert run(corpus, out) == [(0.25, 0.5, "o")]


def test_a_table_that_a_spreadsheet_holds_open(corpus, out, monkeypatch):
    def refuse(path, mode="r", *arguments, _open=Path.open, **options):
        if path == out / "segments.csv" and mode != "rb":
            raise PermissionError(13, "Permission denied")
        return _open(path, mode, *arguments, **options)

    monkeypatch.setattr(Path, "open", refuse)
    with pytest.raises(SpeechmaniError, match=r"segments\.csv: .* open in a spreadsheet"):
        Results(out).corrected(corpus)


def test_a_save_does_not_undo_what_praat_saved_meanwhile(corpus, out):
    results, take = Results(out), corpus.recordings[0]
    draft = results.read(take)
    tier = {"predicted": [Interval(0, 0.25, "b", source="checked"), *draft.intervals[1:]]}
    saved = results.save(take, tier, version=draft.version)
    assert saved == results.read(take)
    retype(out / "a.TextGrid", '"ə"', '"o"')
    with pytest.raises(ChangedError):
        results.save(take, tier, version=saved.version)
    results.write_table(corpus.recordings)
    assert checked_rows(out) == [(0, 0.25, "b"), (0.25, 0.5, "o")]


def test_an_alignment_is_corrected_like_a_prediction(corpus, tmp_path):
    out, take = tmp_path / "aligned", corpus.recordings[1:]
    tiers = [{"words": segments([(0, 1, "mən")]), "phones": GUESS}]
    Results(out).write(take, tiers)
    retype(out / "sub" / "b.TextGrid", '"n"', '"ŋ"')
    Results(out).write(take, tiers)
    assert [(row["label"], row["source"], row["word"]) for row in open_table(out)] == [
        ("m", "aligned", "mən"),
        ("ə", "aligned", "mən"),
        ("ŋ", "checked", "mən"),
    ]


@pytest.mark.parametrize("where", ["folder", "file"])
def test_only_our_own_unchanged_bytes_are_replaced(tmp_path, where):
    path = tmp_path / "a.txt"

    def write(content, **options):
        if where == "file":
            with output_file(path, **options) as scratch:
                scratch.write_text(content)
        else:
            with output_folder(tmp_path, **options) as stage:
                (stage / path.name).write_text(content)

    path.write_text("mine")
    with pytest.raises(SpeechmaniError, match="did not write"):
        write("first")
    write("first", overwrite=True)
    write("second")
    path.write_text("edited")
    with pytest.raises(SpeechmaniError, match="has changed since"):
        write("third")
    assert path.read_text() == "edited"


class Killed(BaseException):
    pass


class User:
    """Does things to a results folder at random, and remembers every correction."""

    def __init__(self, corpus, out, seed):
        self.corpus, self.out, self.random = corpus, out, random.Random(seed)
        self.labels = (f"x{number}" for number in count())
        self.corrections = {recording.name: set() for recording in corpus.recordings}
        self.since_last_run = {}
        self.run()

    def guess(self):
        times = [0, *sorted(self.random.sample(range(10, 1000, 10), 7)), 1000]
        labels = self.random.choices(["a", "ʃ", "n", ""], k=8)
        return [
            Segment(start / 1000, end / 1000, label, self.random.random())
            for (start, end), label in zip(pairwise(times), labels, strict=True)
        ]

    def run(self):
        run(self.corpus, self.out, self.guess())
        self.since_last_run.clear()
        for name, wanted in self.corrections.items():
            assert wanted <= set(open_grid(self.path(name))["predicted"])
        named = [each for found in self.corrections.values() for each in found if each[2]]
        assert sorted(checked_rows(self.out)) == sorted(named)

    def kill(self):
        """From some step on nothing reaches the disk, not even the tidying up."""
        steps, last = count(), self.random.randrange(40)

        def dying(act):
            def step(*arguments, **options):
                if next(steps) >= last:
                    raise Killed
                return act(*arguments, **options)

            return step

        with pytest.MonkeyPatch.context() as patch, suppress(Killed):
            for name in ("replace", "rename", "unlink"):
                patch.setattr(Path, name, dying(getattr(Path, name)))
            run(self.corpus, self.out, self.guess())

    def path(self, name):
        return (self.out / name).with_suffix(".TextGrid")

    def correct(self, name, where, *intervals):
        """Give whether it may be done: two that contradict each other would stop the next run."""
        start, end = intervals[0][0], intervals[-1][1]
        near = {each for each in self.corrections[name] if each[0] < end and start < each[1]}
        if any(self.since_last_run.get((name, each), where) != where for each in near):
            return False
        if any(each[0] < start or end < each[1] for each in near):
            return False
        self.corrections[name] = self.corrections[name] - near | set(intervals)
        self.since_last_run |= {(name, each): where for each in intervals}
        return True

    def edit_textgrid(self):
        name = self.random.choice(list(self.corrections))
        tiers = open_grid(self.path(name))
        tier, at = tiers["predicted"], self.random.randrange(len(tiers["predicted"]))
        start, end = tier[at][0], tier[at : at + 2][-1][1]
        middle = round(start + (end - start) * self.random.uniform(0.3, 0.7), 4)
        size, new = self.random.choice(
            [
                (1, [(*tier[at][:2], next(self.labels))]),
                (2, [(start, end, next(self.labels))]),
                (2, [(start, middle, next(self.labels)), (middle, end, next(self.labels))]),
            ]
        )
        if end - start > 0.009 and self.correct(name, "grid", *new):
            tier[at : at + size] = new
            save_grid(self.path(name), tiers)

    def mark(self):
        name = self.random.choice(list(self.corrections))
        tiers = open_grid(self.path(name))
        start, end, label = self.random.choice(tiers["predicted"])
        marks = [mark for mark in tiers.get("checked", []) if mark[2]]
        is_free = not any(mark[0] < end and start < mark[1] for mark in marks)
        if is_free and self.correct(name, "grid", (start, end, label)):
            save_grid(self.path(name), tiers | {"checked": sorted([*marks, (start, end, "ok")])})

    def edit_table(self):
        row = self.random.choice(rows := open_table(self.out))
        row["label"] = next(self.labels)
        if self.correct(
            row["file"], "table", (float(row["start"]), float(row["end"]), row["label"])
        ):
            self.random.shuffle(rows)
            save_table(self.out, rows, self.random.choice(",;\t"))

    def copy_folder(self):
        target = self.out.with_name(next(self.labels))
        self.out = shutil.copytree(self.out, target, copy_function=shutil.copyfile)

    def change_times(self):
        for path in self.out.rglob("*"):
            os.utime(path, (0, self.random.randrange(2**31)))


@pytest.mark.parametrize("seed", range(12))
def test_no_correction_is_ever_lost_or_invented(corpus, tmp_path, seed):
    bare = replace(corpus, recordings=tuple(replace(r, tiers=()) for r in corpus.recordings))
    user = User(bare if seed % 2 else corpus, tmp_path / "out", seed)
    acts = [user.run, user.kill, user.edit_textgrid, user.edit_table, user.mark]
    for act in user.random.choices([*acts * 2, user.copy_folder, user.change_times], k=40):
        act()
    user.run()
    assert any(user.corrections.values())
