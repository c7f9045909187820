"""The kinds of front end, and choosing one from a user's options or a model's file."""

import os
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any

import msgspec

from speechmani.base import FeatureOptions, SpeechmaniError
from speechmani.features._front_end import FrontEnd
from speechmani.features.extractors._npy import Npy
from speechmani.features.extractors._spectral import LogMel, Mfcc
from speechmani.features.extractors._wav2vec2 import Wav2Vec2
from speechmani.features.extractors._whisper import Whisper

FRONT_ENDS: dict[str, type[FrontEnd]] = {
    each.kind: each for each in (Mfcc, LogMel, Whisper, Wav2Vec2, Npy)
}


def choose_front_end(options: FeatureOptions, trained_on: FrontEnd | None = None) -> FrontEnd:
    """The front end that the options ask for, or else the one that a model was `trained_on`.

    >>> choose_front_end({"features": "logmel"})
    LogMel(top_hz=None)
    """
    usual = Whisper if options.get("encoder") else Mfcc
    kind = options.get("features") or (trained_on or usual).kind
    if kind not in FRONT_ENDS:
        raise SpeechmaniError(
            f"--features {kind}: no such front end. Choose one of {', '.join(FRONT_ENDS)}."
        )
    if trained_on is not None and kind != trained_on.kind:
        raise SpeechmaniError(
            f"--features {kind}: the model was trained on {trained_on.kind} features. "
            "Leave the option out, or train another model."
        )
    encoder, npy_dir = options.get("encoder"), options.get("npy_dir")
    given = {
        "encoder": encoder and os.fspath(encoder),
        "npy_dir": npy_dir and str(Path(npy_dir).resolve()),
        "frame_step_s": options.get("frame_step"),
    }
    settings: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    for name in settings.keys() - _settings_of(kind):
        option = "--" + name.removesuffix("_s").replace("_", "-")
        kinds = " or ".join(each for each in FRONT_ENDS if name in _settings_of(each))
        raise SpeechmaniError(f"{option} has no effect here. Add --features {kinds}.")
    # An encoder's folder, or a user's frames, may have moved since the model was trained.
    return replace(trained_on, **settings) if trained_on else FRONT_ENDS[kind](**settings)


def front_end_to_json(front_end: FrontEnd) -> dict[str, Any]:
    """Plain values for `json.dumps`.

    >>> front_end_from_json(front_end_to_json(LogMel(top_hz=3700.0)))
    LogMel(top_hz=3700.0)
    """
    return {"kind": front_end.kind, **asdict(front_end)}


def front_end_from_json(values: dict[str, Any]) -> FrontEnd:
    # Models of formats 1 and 2 normalised each speaker alone, however little they said.
    normalisation = {"least_speech_s": 0.0, **values.get("normalisation", {})}
    return msgspec.convert(values | {"normalisation": normalisation}, FRONT_ENDS[values["kind"]])


def _settings_of(kind: str) -> set[str]:
    return {field.name for field in fields(FRONT_ENDS[kind])}
