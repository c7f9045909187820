import json
import pickle
from dataclasses import replace

import numpy as np
import pytest

from speechmani import SpeechmaniError
from speechmani.base import UNKNOWN
from speechmani.corpus import read_corpus
from speechmani.features import LogMel, Mfcc, extract_frames
from speechmani.phones import Trainer, load_model, save_model


@pytest.fixture
def trained(recordings, few_landmarks):
    corpus = read_corpus(recordings).recordings
    frames = extract_frames(corpus, LogMel())
    return Trainer(frames, corpus).on(corpus).model(True, calibrate=False), frames, corpus


@pytest.fixture
def saved(trained, tmp_path):
    save_model(trained[0], tmp_path / "phones.model")
    return tmp_path / "phones.model"


def rewrite(path, **arrays):
    with np.load(path) as archive:
        kept = dict(archive)
    with path.open("wb") as file:
        np.savez(file, **{**kept, **arrays})


def test_a_loaded_model_labels_as_the_saved_one_did(trained, saved):
    model, frames, corpus = trained
    loaded = load_model(saved)
    assert (loaded.front_end, loaded.phones) == (model.front_end, model.phones)
    assert loaded.label(frames, corpus) == model.label(frames, corpus)


def test_the_file_carries_the_settings_that_its_arrays_depend_on(trained, tmp_path):
    model = trained[0]
    decoding = replace(model.speech.decoding, boundary_weight=0.5, longest_passage=99)
    pooling = replace(model.front_end.pooling, margin_s=0.07)
    front_end = replace(model.front_end, pooling=pooling)
    speech = replace(model.speech, decoding=decoding)
    save_model(replace(model, speech=speech, front_end=front_end), tmp_path / "other.model")
    loaded = load_model(tmp_path / "other.model")
    assert (loaded.speech.decoding, loaded.front_end) == (decoding, front_end)


def test_a_model_of_separate_tokens_keeps_its_token_classifier(spoken, few_landmarks, tmp_path):
    corpus = [
        replace(
            each,
            tokens_only=True,
            segments=tuple(replace(s, label=UNKNOWN) if n % 2 else s for s in each.segments[1::2]),
        )
        for n, each in enumerate(read_corpus(spoken).recordings)
    ]
    frames = extract_frames(corpus, Mfcc())
    model = Trainer(frames, corpus).fit(corpus)
    save_model(model, tmp_path / "tokens.model")
    loaded = load_model(tmp_path / "tokens.model")
    expected = model.tokens.probabilities(frames, corpus)
    assert loaded.tokens.probabilities(frames, corpus) == pytest.approx(expected, abs=1e-4)


def test_a_newer_format_asks_for_an_upgrade(saved):
    header = json.dumps({"format": "speechmani model", "version": 99}).encode()
    rewrite(saved, header=np.frombuffer(header, np.uint8))
    with pytest.raises(SpeechmaniError, match=r"version 99.*Upgrade"):
        load_model(saved)


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(pickle.dumps({"phones": []})),
        lambda path: path.write_bytes(path.read_bytes()[:5000]),
        lambda path: rewrite(path, log_pairs=np.array([{}], object)),
        lambda path: rewrite(path, log_pairs=np.zeros((2, 2))),
        lambda path: rewrite(path, **{"states.coefficients": np.zeros((3, 3))}),
    ],
    ids=["empty", "pickle", "cut short", "pickled array", "wrong shape", "wrong expansion"],
)
def test_anything_else_is_refused_by_name(saved, damage):
    damage(saved)
    with pytest.raises(SpeechmaniError, match=r"phones\.model: this is not a speechmani model"):
        load_model(saved)


def test_a_file_past_the_limit_is_refused(saved, monkeypatch):
    monkeypatch.setattr("speechmani.phones._archive.MOST_BYTES", 1000)
    with pytest.raises(SpeechmaniError, match="too large"):
        load_model(saved)
