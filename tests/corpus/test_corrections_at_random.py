"""Whatever happens to a results folder, the user's corrections stay, and no guess joins them."""

import os
import random
import shutil
from contextlib import suppress
from dataclasses import replace
from itertools import count, pairwise
from pathlib import Path
from xml.etree import ElementTree

import pytest
from results_files import Praat, open_table, save_table, speech, store, tiers_of

from speechmani import Segment
from speechmani.corpus import Annotation, Results, around_middle, overlaid, read_corpus

pytestmark = pytest.mark.filterwarnings("ignore:.*met another of the same stretch")
PHONE_TIERS = ("predicted", "phones", "mine")


class Killed(BaseException):
    pass


class User:
    """Does things to a results folder at random. Each label that they type is a new one.

    A window stays open for good, and may be saved at any later time.
    """

    def __init__(self, folder, seed):
        self.root, self.out, self.random = folder / "corpus", folder / "out", random.Random(seed)
        self.labels = (f"x{number}" for number in count())
        self.names = ["a.wav", "sub/b.wav"]
        self.typed = [set(), set()]
        self.windows = []
        self.is_taken = True
        self.has_fixed_times = seed % 3 == 0
        for number, name in enumerate(self.names):
            speech(self.root / name, number)
        self.corpus = read_corpus(self.root)
        self.label()
        for program in (self.praat, self.elan, self.table):
            self.open(program, self.random.randrange(2))

    def guess(self, source):
        times = [0, *sorted(self.random.sample(range(20, 1000, 20), 7)), 1000]
        times = range(0, 1001, 125) if self.has_fixed_times else times
        return [
            Segment(
                a / 1000,
                b / 1000,
                self.random.choice("aiuʃmnpt"),
                self.random.random(),
                None,
                source,
            )
            for a, b in pairwise(times)
        ]

    def draft(self, recording):
        return Annotation(words=recording.words, phones=tuple(self.guess("predicted")))

    def alignment(self, _):
        phones = self.guess("aligned")
        words = [replace(phones[a], end=phones[b].end, label="word") for a, b in ((0, 2), (3, 6))]
        return Annotation(words=tuple(words), phones=tuple(phones))

    def label(self):
        store(self.corpus, self.out, self.draft, "predicted", elan=True)
        self.check()

    def align(self):
        store(self.corpus, self.out, self.alignment, "phones", elan=True)
        self.check()

    def kill(self):
        """From some step on nothing reaches the disk, not even the tidying up."""
        steps, last = count(), self.random.randrange(30)

        def dying(act):
            def step(*arguments, **options):
                if next(steps) >= last:
                    raise Killed
                return act(*arguments, **options)

            return step

        with pytest.MonkeyPatch.context() as patch, suppress(Killed):
            for name in ("replace", "rename", "unlink"):
                patch.setattr(Path, name, dying(getattr(Path, name)))
            store(self.corpus, self.out, self.draft, "predicted", elan=True)
        self.label()

    def path(self, number, suffix=".TextGrid"):
        return (self.out / self.names[number]).with_suffix(suffix)

    def type_over(self, number, *seen):
        self.typed[number] -= set(seen)
        self.typed[number].add(label := next(self.labels))
        return label

    def open_window(self):
        """On a new version, for two windows of one version look like one that is saved twice."""
        self.edit(number := self.random.randrange(2))
        self.stop_editor()
        self.open(self.random.choice([self.praat, self.elan, self.table]), number)

    def open(self, program, number):
        self.windows.append(program(number, self.path(number).relative_to(self.out)))

    def praat(self, number, path):
        grid = Praat(self.out / path)

        def save():
            name = next(name for name in grid if name in PHONE_TIERS)
            tier, at = grid[name], self.random.randrange(len(grid[name]))
            (start, *_), (_, end, _) = tier[at], tier[at : at + 2][-1]
            middle = round(start + (end - start) * self.random.uniform(0.3, 0.7), 3)
            spans = self.random.choice([[], [tier[at][:2]], [(start, middle), (middle, end)]])
            if end - start > 0.02:
                seen = [label for *_, label in tier[at : at + len(spans)]]
                tier[at : at + len(spans)] = [(*s, self.type_over(number, *seen)) for s in spans]
            if not spans:
                grid[f"notes {self.random.random()}"] = [(0, grid.end, self.type_over(number))]
            if self.random.random() < 0.1:
                grid.rename(name, "mine")
            grid.path = self.out / path
            grid.save()

        return save

    def elan(self, number, path):
        document = ElementTree.parse((self.out / path).with_suffix(".eaf"))

        def save():
            tier = next(t for t in document.iter("TIER") if t.get("TIER_ID") in PHONE_TIERS)
            value = self.random.choice(list(tier.iter("ANNOTATION_VALUE")))
            value.text = self.type_over(number, value.text)
            document.write((self.out / path).with_suffix(".eaf"), "UTF-8")

        return save

    def table(self, number, _):
        rows, name = open_table(self.out), self.names[number]

        def save():
            row = self.random.choice([row for row in rows if row["file"] == name])
            row["label"] = self.type_over(number, row["label"])
            self.random.shuffle(rows)
            save_table(self.out, rows, self.random.choice(",;\t"))

        return save

    def save_window(self):
        """A save that replaces another before any command has seen it is beyond our reach."""
        if not self.is_taken:
            self.random.choice([self.label, self.align, self.stop_editor])()
        self.random.choice(self.windows)()
        self.is_taken = False

    def edit(self, number=None):
        number = self.random.randrange(2) if number is None else number
        results = Results(self.out, self.corpus.recordings)
        [recording] = [r for r in self.corpus.recordings if r.name == self.names[number]]
        draft = results.read(recording)
        was = self.random.choice(draft.annotation.phones)
        now = Segment(was.start, was.end, self.type_over(number, was.label), source="checked")
        edited = overlaid(draft.annotation, Annotation(phones=(now,)))
        results.save(recording, edited, opened=draft.annotation)

    def stop_editor(self):
        Results(self.out, self.corpus.recordings).write([], [])
        self.check()

    def move_audio(self):
        if self.random.random() < 0.3:
            self.stop_editor()
            first, second = (self.root / name for name in self.names)
            first.rename(self.root / "aside")
            second.rename(first)
            (self.root / "aside").rename(second)
            self.names.reverse()
        else:
            number, new = self.random.randrange(2), f"{next(self.labels)}/take.wav"
            (self.root / new).parent.mkdir()
            (self.root / self.names[number]).rename(self.root / new)
            self.names[number] = new
        self.corpus = read_corpus(self.root)
        self.random.choice([self.label, self.kill])()

    def copy_folder(self):
        target = self.out.with_name(next(self.labels))
        self.out = shutil.copytree(self.out, target, copy_function=shutil.copyfile)

    def change_times(self):
        for path in self.out.rglob("*"):
            os.utime(path, (0, self.random.randrange(2**31)))

    def check(self):
        self.is_taken, table = True, open_table(self.out)
        assert len(list(self.out.glob("**/[!.]*.TextGrid"))) == 2
        for number, name in enumerate(self.names):
            grid, elan = (tiers_of(self.path(number, suffix)) for suffix in (".TextGrid", ".eaf"))
            assert self.typed[number] <= {label for tier in grid.values() for *_, label in tier}
            rows = [row for row in table if row["file"] == name]
            assert all(row["label"].startswith("x") == (row["source"] == "checked") for row in rows)
            [phones] = [name for name in grid if name in PHONE_TIERS]
            listed = [(float(row["start"]), float(row["end"]), row["label"]) for row in rows]
            assert grid[phones] == elan[phones] == listed
            assert grid.get("words") == elan.get("words")
            words = [Segment(*word) for word in grid.get("words", ())]
            for phone, row in zip(listed, rows, strict=True):
                assert not any(phone[0] < t < phone[1] for w in words for t in (w.start, w.end))
                word = around_middle(words, Segment(*phone))
                assert row.get("word", "") == (word.label if word else "")


@pytest.mark.parametrize("seed", range(6))
def test_no_correction_is_ever_lost_or_invented(tmp_path, seed):
    user = User(tmp_path, seed)
    common = [user.open_window, user.save_window, user.save_window, user.edit]
    rare = [user.label, user.align, user.kill, user.move_audio, user.copy_folder, user.change_times]
    for act in user.random.choices(common * 3 + rare, k=50):
        act()
    user.label()
    assert any(user.typed)
