"""The model file: a zip of NumPy arrays and one JSON header, with no pickle."""

import json
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from speechmani.base import SpeechmaniError, replacing
from speechmani.features import FrontEnd
from speechmani.learn import Expansion, Kernel
from speechmani.phones._confidence import Calibration
from speechmani.phones._model import PhoneModel
from speechmani.phones._speech import SpeechModel
from speechmani.phones._states import STATES
from speechmani.phones._tokens import TokenModel

FORMAT = "speechmani model"
VERSION = 1
MOST_BYTES = 1_000_000_000

# An array's header may claim any size, hence the last.
_DAMAGE = zipfile.BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError, MemoryError


def save_model(model: PhoneModel, path: Path) -> None:
    header = {
        "format": FORMAT,
        "version": VERSION,
        "front_end": model.front_end.to_json(),
        "phones": model.phones,
        "token_phones": model.tokens and model.tokens.phones,
    }
    arrays: dict[str, Any] = {
        "header": np.frombuffer(json.dumps(header).encode(), np.uint8),
        **_packed("states", model.speech.state_scores),
        **_packed("segments", model.speech.segment_logits),
        "boundary_weights": model.speech.boundary_weights,
        "log_pairs": model.speech.log_pairs,
        "calibration.tokens": model.calibration.tokens,
        "calibration.segments": model.calibration.segments,
    }
    if model.tokens:
        arrays |= {**_packed("tokens", model.tokens.logits), "tokens.scales": model.tokens.scales}
    with replacing(path) as scratch, scratch.open("wb") as file:
        np.savez_compressed(file, **arrays)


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
    speech = SpeechModel(
        _unpacked("states", arrays),
        arrays["boundary_weights"],
        arrays["log_pairs"],
        _unpacked("segments", arrays) if "segments.width" in arrays else None,
    )
    tokens = None
    if phones := header["token_phones"]:
        tokens = TokenModel(tuple(phones), _unpacked("tokens", arrays), arrays["tokens.scales"])
    calibration = Calibration(arrays["calibration.tokens"], arrays["calibration.segments"])
    front_end = FrontEnd.from_json(header["front_end"])
    model = PhoneModel(front_end, tuple(header["phones"]), speech, calibration, tokens)
    # The compiled decoders do not check their indices.
    count = len(model.phones)
    if (speech.log_pairs.shape, speech.state_scores.size) != ((count, count), STATES * count):
        raise ValueError("the arrays do not fit the phones")
    return model


def _packed(name: str, functions: Expansion | None) -> dict[str, Any]:
    if functions is None:
        return {}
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
