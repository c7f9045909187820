"""Phones stay inside their words, words inside their turns, and a turn can be heard alone."""

import random
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from corpus_files import plain

from speechmani import Recording, Segment
from speechmani.corpus import (
    Annotation,
    excerpts,
    nested,
    read_blocks,
    read_samples,
    rejoined,
    with_turns,
)
from speechmani.corpus._annotation import Turn


def items(edges, labels, **fields):
    spans = zip(pairwise(edges), labels.split(), strict=True)
    return tuple(Segment(start, end, label, **fields) for (start, end), label in spans)


GUESS = {"confidence": 0.5}


def test_a_guessed_word_gives_way_to_a_checked_phone():
    phones = items([0, 1, 2.25, 3, 4], "m a n u", source="checked")
    found = nested(Annotation(words=items([0, 2, 4], "ma nu", **GUESS), phones=phones))
    assert (plain(found.words), found.phones) == ([(0, 2.25, "ma"), (2.25, 4, "nu")], phones)


def test_guessed_phones_give_way_to_a_checked_word():
    words = items([0, 2, 4], "ma nu", source="checked")
    found = nested(Annotation(words=words, phones=items([0, 1, 2.25, 3, 4], "m a n u", **GUESS)))
    assert (found.words, [s.end for s in found.phones]) == (words, [1, 2, 3, 4])


def test_turns_cover_what_each_speaker_says():
    ann = items([0, 1, 1.5, 2, 5, 6], "a sil b sil c", speaker="Ann")
    found = with_turns(Annotation(phones=(*ann, Segment(1, 3, "d", speaker="Carl"))))
    assert plain(found.turns) == [(0, 2, "Ann"), (1, 3, "Carl"), (5, 6, "Ann")]


def test_a_correction_goes_to_whoever_turns_out_to_talk():
    talk = with_turns(Annotation(words=(Segment(0, 2, "ma", speaker="Ann"),)))
    phones = Segment(0, 1, "m", source="checked"), Segment(3, 4, "s", 0.5), Segment(5, 6, "u")
    found = nested(replace(talk, phones=phones))
    assert [(s.speaker, s.label) for s in found.phones] == [("Ann", "m"), ("", "u")]


@pytest.mark.parametrize("seed", range(200))
def test_nesting_cuts_no_phone_and_keeps_all_that_is_checked(seed):
    choose = random.Random(seed)

    def tier(count):
        edges = sorted(choose.sample(range(200), count + 1))
        return tuple(
            Segment(start, end, f"x{start}", source=choose.choice(["checked", "predicted"]))
            for start, end in pairwise(edges)
            if choose.random() < 0.9
        )

    words, phones = tier(3), tier(30)
    found = nested(Annotation(words=words, phones=phones))
    assert {s for s in phones if s.is_trusted} <= set(found.phones)
    assert {w.label for w in words if w.is_trusted} <= {w.label for w in found.words}
    for level in (found.words, found.phones):
        assert all(s.start < s.end for s in level)
        assert all(a.end <= b.start for a, b in pairwise(level))
    squeezed = [w for w in found.words if any(p.start <= w.start < w.end <= p.end for p in phones)]
    edges = {t for w in found.words for t in (w.start, w.end)}
    edges -= {t for w in squeezed for t in (w.start, w.end)}
    assert not [p for p in found.phones for edge in edges if p.start < edge < p.end]


@pytest.mark.parametrize("seed", range(20))
def test_where_two_found_turns_overlap_exactly_one_has_the_floor(seed):
    choose = random.Random(seed)
    turns = [Turn(*sorted(choose.sample(range(5), 2)), name, 0.9, speaker=name) for name in "AB"]
    talk = Recording.from_samples(np.zeros(5 * 8000), 8000).with_annotation(Annotation(turns))
    for time in np.arange(0.125, 5, 0.25):
        talking = [e for e in excerpts(talk) if 0 < time - e.offset_s < e.duration_s]
        heard = [
            e for e in talking if not any(s.start < time - e.offset_s < s.end for s in e.ceded)
        ]
        assert len(heard) == min(len(talking), 1)


@pytest.mark.parametrize(
    ("confidence", "channels", "ceded"),
    [
        (0.9, (None, None), [[(2.5, 3, "B")], [(0, 0.5, "A")]]),
        (0.9, (1, 2), [[], []]),
        (None, (None, None), [[], []]),
    ],
)
def test_the_floor_passes_halfway_unless_channels_or_the_user_part_the_speakers(
    confidence, channels, ceded
):
    turns = [
        Turn(start, start + 3, name, confidence, speaker=name, channel=channel)
        for start, name, channel in zip((0, 2), "AB", channels, strict=True)
    ]
    talk = Recording.from_samples(np.zeros(5 * 8000), 8000).with_annotation(Annotation(turns))
    assert [plain(each.ceded) for each in excerpts(talk)] == ceded


def test_an_excerpt_has_its_turns_sound_and_gives_its_labels_back():
    samples = np.arange(32000, dtype=np.float32) / 32000
    said = Segment(0.25, 1, "a", speaker="Ann"), Segment(0.75, 1.5, "b", speaker="Carl")
    talk = Recording.from_samples(samples, 16000)
    talk = talk.with_annotation(with_turns(Annotation(phones=said)))
    ann, carl = excerpts(talk)
    assert (carl.speaker, plain(carl.segments)) == ("Carl", [(0, 0.75, "b")])
    assert np.array_equal(np.concatenate([*read_blocks(carl, 16000)]), samples[12000:24000])
    assert np.array_equal(read_samples(ann, 0.5, 9, 16000), samples[12000:16000])
    found = rejoined(talk, {carl.name: Annotation(phones=items([0, 0.5, 0.75], "m u"))})
    assert found.of("Ann") == talk.annotation.of("Ann")
    assert plain(found.of("Carl").phones) == [(0.75, 1.25, "m"), (1.25, 1.5, "u")]
