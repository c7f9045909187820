"""A large corpus is worked through in parts, and its results wait on disk."""

import pickle
import shutil

import numpy as np
import pytest
import toy_language

from speechmani import Segment, jobs
from speechmani.base import Spool, _spool
from speechmani.corpus import Annotation
from speechmani.corpus._annotation import Turn
from speechmani.features import _frames


@pytest.fixture
def as_if_large(monkeypatch):
    def shrink_the_limits(part_s):
        monkeypatch.setattr(_spool, "MOST_HELD_ITEMS", 0)
        monkeypatch.setattr(_frames, "PART_S", part_s)

    return shrink_the_limits


def test_a_spool_gives_back_what_it_was_given(as_if_large):
    as_if_large(1)
    talk = Annotation(
        turns=(Turn(0, 2, "Ann", speaker="Ann", channel=2),),
        phones=(Segment(np.float64(0.1), 0.3, "ʃ", np.float32(0.5), "s", speaker="Ann"),),
    )
    given = {"b": talk, "a": Annotation(), "c": talk.only("turns")}
    spool = Spool(Annotation, given.items())
    assert spool["b"] is not talk
    assert list(spool.items()) == list(given.items())
    assert pickle.loads(pickle.dumps(spool)) == given


@pytest.mark.usefixtures("few_landmarks")
def test_labels_and_corrections_do_not_depend_on_the_parts(recordings, tmp_path, as_if_large):
    whole = jobs.label(recordings, tmp_path / "whole", features="mfcc")
    as_if_large(3.0)
    parts = jobs.label(recordings, tmp_path / "parts", features="mfcc")
    assert parts.segments.keys() == whole.segments.keys()
    for name, tier in whole.segments.items():
        assert [(s.start, s.label) for s in parts.segments[name]] == [
            (s.start, s.label) for s in tier
        ]
    tables = [(tmp_path / each / "segments.csv").read_bytes() for each in ("whole", "parts")]
    assert tables[0] == tables[1]
    table = tmp_path / "parts" / "segments.csv"
    table.write_bytes(tables[1].replace(b",predicted", b",checked", 1))
    assert jobs.label(recordings, tmp_path / "parts", features="mfcc").checked == 1


@pytest.mark.usefixtures("whisper")
def test_drafts_do_not_depend_on_the_parts(tmp_path, as_if_large):
    corpus = toy_language.write_corpus(tmp_path / "c", toy_language.sentences(4, 0), transcribed=0)
    (tmp_path / "rules.txt").write_text(toy_language.RULES, encoding="utf-8")
    (tmp_path / "text.txt").write_text("\n".join(toy_language.sentences(30, 1)), encoding="utf-8")
    options = {"spelling": tmp_path / "rules.txt", "text": tmp_path / "text.txt"}
    whole = jobs.transcribe(corpus, tmp_path / "out", **options)
    shutil.rmtree(tmp_path / "out")
    as_if_large(3.0)
    parts = jobs.transcribe(corpus, tmp_path / "out", **options)
    assert parts.utterances == whole.utterances
    assert all(each.words and each.phones for each in parts.annotations.values())
