"""The model file: a zip of NumPy arrays and one JSON header, with no pickle."""

import json
import zipfile
import zlib
from dataclasses import asdict
from importlib import resources
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from speechmani.base import SpeechmaniError, replacing
from speechmani.features import front_end_from_json, front_end_to_json
from speechmani.learn import Expansion, Kernel
from speechmani.phones._model import Calibration, PhoneModel
from speechmani.phones.decode._settings import Decoding
from speechmani.phones.decode._speech_model import SpeechModel
from speechmani.phones.decode._states import STATES
from speechmani.phones.train._token_learner import TokenModel
from speechmani.phones.train._unlabelled_audio import UnlabelledChoice

FORMAT = "speechmani model"
VERSION = 2
MOST_BYTES = 1_000_000_000

# A damaged zip may claim any method or a password, and an array's header any size.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    TypeError,
    ValueError,
    MemoryError,
    RuntimeError,
    msgspec.ValidationError,
)


def save_model(model: PhoneModel, path: Path) -> None:
    refuse_to_replace_other_files(path)
    speech = model.speech
    header = {
        "format": FORMAT,
        "version": VERSION,
        "front_end": front_end_to_json(model.front_end),
        "decoding": asdict(speech.decoding),
        "phones": model.phones,
        "token_phones": model.tokens and model.tokens.phones,
        "unlabelled": model.unlabelled and asdict(model.unlabelled),
    }
    arrays: dict[str, Any] = {
        "header": np.frombuffer(json.dumps(header).encode(), np.uint8),
        **_packed("states", speech.state_scores),
        "boundary_weights": speech.boundary_weights,
        "log_pairs": speech.log_pairs,
        "calibration.tokens": model.calibration.tokens,
        "calibration.segments": model.calibration.segments,
    }
    for number, logits in enumerate(speech.segment_logits):
        arrays |= _packed(f"segments{number or ''}", logits)
    if model.tokens:
        arrays |= {**_packed("tokens", model.tokens.logits), "tokens.scales": model.tokens.scales}
    with replacing(path) as scratch, scratch.open("wb") as file:
        np.savez_compressed(file, **arrays)


def refuse_to_replace_other_files(path: Path) -> None:
    """A slip of the hand must not turn a recording or a table of labels into a model."""
    if path.is_file() and path.stat().st_size:
        try:
            load_model(path)
        except SpeechmaniError as error:
            raise SpeechmaniError(
                f"{path}: this file is not a model that we can read, so it will not be replaced. "
                "Choose another name, or delete it first."
            ) from error


def load_model(path: Path) -> PhoneModel:
    try:
        with path.open("rb") as file:
            if sum(member.file_size for member in zipfile.ZipFile(file).infolist()) > MOST_BYTES:
                raise SpeechmaniError(
                    f"{path}: it is too large: the limit for a model is 1 GB unpacked. "
                    "Give a file that `speechmani train` wrote."
                )
            return _unpack_model(path, dict(np.lib.npyio.NpzFile(file, allow_pickle=False)))
    except SpeechmaniError:
        raise
    except OSError as error:
        raise SpeechmaniError(
            f"{path}: cannot read the model ({error.strerror or error}). Check the path."
        ) from error
    except _DAMAGE as error:
        raise SpeechmaniError(
            f"{path}: this is not a speechmani model, or it is damaged. "
            "Give a file that `speechmani train` wrote."
        ) from error


def _unpack_model(path: Path, arrays: dict[str, np.ndarray]) -> PhoneModel:
    header = json.loads(bytes(arrays["header"]))
    if header["format"] != FORMAT:
        raise ValueError(header["format"])
    if header["version"] > VERSION:
        raise SpeechmaniError(
            f"{path}: the model has format version {header['version']}, and this speechmani "
            f"reads up to {VERSION}. Upgrade speechmani."
        )
    if header["version"] == 1:
        header = _from_format_1(header)
    segments = [key.removesuffix(".width") for key in arrays if key.endswith(".width")]
    speech = SpeechModel(
        msgspec.convert(header["decoding"], Decoding),
        _unpacked("states", arrays),
        arrays["boundary_weights"],
        arrays["log_pairs"],
        tuple(_unpacked(name, arrays) for name in segments if name.startswith("segments")),
    )
    count = len(header["phones"])
    shapes = speech.log_pairs.shape, speech.state_scores.size, speech.boundary_weights.shape
    if shapes != ((count, count), STATES * count, (speech.decoding.boundary_cues.count,)):
        raise ValueError("the arrays do not fit the header")
    tokens = None
    if phones := header["token_phones"]:
        tokens = TokenModel(tuple(phones), _unpacked("tokens", arrays), arrays["tokens.scales"])
    return PhoneModel(
        front_end_from_json(header["front_end"]),
        tuple(header["phones"]),
        speech,
        Calibration(arrays["calibration.tokens"], arrays["calibration.segments"]),
        tokens,
        msgspec.convert(header["unlabelled"], UnlabelledChoice | None),
    )


def _from_format_1(header: dict[str, Any]) -> dict[str, Any]:
    """Format 1 stored no settings. They were the ones in format-1.json, which must never change."""
    fixed = json.loads(resources.files(__package__).joinpath("format-1.json").read_bytes())
    front_end = {name: value for name, value in header["front_end"].items() if value is not None}
    return header | fixed | {"front_end": fixed["front_end"] | front_end}


def _packed(name: str, functions: Expansion) -> dict[str, Any]:
    return {
        f"{name}.width": functions.kernel.width,
        f"{name}.landmarks": functions.landmarks,
        f"{name}.coefficients": functions.coefficients.astype(functions.landmarks.dtype),
        f"{name}.intercept": functions.intercept,
    }


def _unpacked(name: str, arrays: dict[str, np.ndarray]) -> Expansion:
    if len(arrays[f"{name}.landmarks"]) != len(arrays[f"{name}.coefficients"]):
        raise ValueError(f"{name} has not one row of coefficients for each landmark")
    return Expansion(
        Kernel("gaussian", float(arrays[f"{name}.width"])),
        arrays[f"{name}.landmarks"],
        arrays[f"{name}.coefficients"],
        arrays[f"{name}.intercept"],
    )
