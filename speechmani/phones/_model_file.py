"""The model file."""

import json
from dataclasses import asdict, dataclass
from importlib import resources
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from speechmani.base import SpeechmaniError
from speechmani.features import front_end_from_json, front_end_to_json
from speechmani.learn import Expansion, Kernel
from speechmani.phones._archive import Archive
from speechmani.phones._model import PhoneModel
from speechmani.phones.boundaries._network import BoundaryNetwork
from speechmani.phones.boundaries._refinement import Refinement
from speechmani.phones.decode._confidence import CUES, Calibration
from speechmani.phones.decode._settings import Decoding
from speechmani.phones.decode._speech_model import SpeechModel
from speechmani.phones.decode._states import STATES
from speechmani.phones.prior._network import PriorNetwork
from speechmani.phones.prior._scores import PriorScores
from speechmani.phones.train._token_learner import TokenModel
from speechmani.phones.train._unlabelled_audio import UnlabelledChoice
from speechmani.phones.transcribe._model import TextModel
from speechmani.phones.transcribe._stored import packed_text_model, unpacked_text_model

_PRIOR_ARRAYS = ("states", "released", "closed", "trust", "rival_states")
_PRIOR_FIELDS = ("credit", "share", "rival_sounds", "labels_misfit")


@dataclass(frozen=True)
class StoredModel:
    """A file holds a model for `label`, one for `transcribe`, or both.

    `text_finds_phones` says that `label` had better use the second.
    """

    phones: PhoneModel | None = None
    text: TextModel | None = None
    text_finds_phones: bool = False


def save_models(models: StoredModel, path: Path) -> None:
    header, arrays = _packed_phone_model(models.phones) if models.phones else ({}, {})
    if models.text:
        header["text"], text_arrays = packed_text_model(models.text)
        header["text_finds_phones"] = models.text_finds_phones
        arrays |= text_arrays
    MODEL_FILE.write(path, header, arrays)


def save_model(model: PhoneModel, path: Path) -> None:
    save_models(StoredModel(model), path)


def load_model(path: Path) -> PhoneModel:
    if (model := MODEL_FILE.read(path).phones) is None:
        raise SpeechmaniError(
            f"{path}: this model learned from text alone, so only `speechmani transcribe` and "
            "`label` can use it. Run `speechmani train` with labels, or with --spelling."
        )
    return model


def load_text_model(path: Path) -> TextModel:
    if (model := MODEL_FILE.read(path).text) is None:
        raise SpeechmaniError(
            f"{path}: this model learned no spelling, so only `speechmani label` can use it. Run "
            "`speechmani train` on a corpus with transcripts, or with --text and --spelling."
        )
    return model


def _packed_phone_model(model: PhoneModel) -> tuple[dict[str, Any], dict[str, Any]]:
    speech, prior = model.speech, model.speech.prior
    header = {
        "front_end": front_end_to_json(model.front_end),
        "decoding": asdict(speech.decoding),
        "phones": model.phones,
        "token_phones": model.tokens and model.tokens.phones,
        "prior": prior and {name: getattr(prior, name) for name in _PRIOR_FIELDS},
        "unlabelled": model.unlabelled and asdict(model.unlabelled),
    }
    arrays: dict[str, Any] = {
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
        arrays["tokens.cue_scales"] = model.tokens.cue_scales
    if prior:
        arrays |= {f"prior.{name}": getattr(prior, name) for name in _PRIOR_ARRAYS}
        arrays |= {f"network.{n}": a.astype(np.float16) for n, a in prior.network.arrays().items()}
    if speech.refinement:
        arrays |= {**speech.refinement.network.arrays(), "sound_classes": speech.refinement.classes}
    return header, arrays


def _unpack(header: dict[str, Any], arrays: dict[str, np.ndarray]) -> StoredModel:
    text = unpacked_text_model(header["text"], arrays) if "text" in header else None
    has_phones = "phones" in header or text is None
    phones = _unpacked_phone_model(header, arrays) if has_phones else None
    return StoredModel(phones, text, bool(text and (header["text_finds_phones"] or not phones)))


def _unpacked_phone_model(header: dict[str, Any], arrays: dict[str, np.ndarray]) -> PhoneModel:
    if header["version"] == 1:
        header = _from_format_1(header)
    if header["version"] <= 2:
        header, arrays = _from_format_2(header, arrays)
    segments = [key.removesuffix(".width") for key in arrays if key.endswith(".width")]
    network, count = BoundaryNetwork.taken_from(arrays), len(header["phones"])
    speech = SpeechModel(
        msgspec.convert(header["decoding"], Decoding),
        _unpacked("states", arrays),
        arrays["boundary_weights"],
        arrays["log_pairs"],
        tuple(_unpacked(name, arrays) for name in segments if name.startswith("segments")),
        _unpacked_prior(header["prior"], arrays) if header.get("prior") else None,
        Refinement(network, arrays["sound_classes"].reshape(count, STATES)) if network else None,
    )
    shapes = speech.log_pairs.shape, speech.state_scores.size, speech.boundary_weights.shape
    if shapes != ((count, count), STATES * count, (speech.decoding.boundary_cues.count,)):
        raise ValueError("the arrays do not fit the header")
    tokens = None
    if phones := header["token_phones"]:
        scales = arrays["tokens.scales"], arrays.get("tokens.cue_scales", np.zeros(2))
        tokens = TokenModel(tuple(phones), _unpacked("tokens", arrays), *scales)
    return PhoneModel(
        front_end_from_json(header["front_end"]),
        tuple(header["phones"]),
        speech,
        Calibration(arrays["calibration.tokens"], arrays["calibration.segments"]),
        tokens,
        msgspec.convert(header["unlabelled"], UnlabelledChoice | None),
    )


def _unpacked_prior(header: dict[str, Any], arrays: dict[str, np.ndarray]) -> PriorScores:
    network = {n.removeprefix("network."): a for n, a in arrays.items() if n.startswith("network.")}
    own = {name: arrays[f"prior.{name}"] for name in _PRIOR_ARRAYS}
    return PriorScores(
        PriorNetwork.of(network),
        header["credit"],
        share=float(header["share"]),
        rival_sounds=tuple(header["rival_sounds"]),
        labels_misfit=float(header["labels_misfit"]),
        **own,
    )


def _from_format_2(
    header: dict[str, Any], arrays: dict[str, np.ndarray]
) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """Format 2 had no rival sounds, so its confidences read only the first three cues."""
    for name in "calibration.tokens", "calibration.segments":
        arrays[name] = np.pad(arrays[name], (0, len(CUES) - 3))
    if header.get("prior"):
        header["prior"] |= {"rival_sounds": [], "labels_misfit": 0.0}
        arrays["prior.rival_states"] = arrays["prior.states"][:0]
    return header, arrays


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


MODEL_FILE = Archive("model", "train", 3, _unpack)
