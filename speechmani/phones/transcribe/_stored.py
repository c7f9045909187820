"""A text model as the header and the arrays of a model file."""

from dataclasses import asdict, dataclass, fields
from itertools import pairwise
from typing import Any

import msgspec
import numpy as np

from speechmani.features import front_end_from_json, front_end_to_json
from speechmani.phones.prior._network import PriorNetwork
from speechmani.phones.transcribe._decoder import SearchWeights
from speechmani.phones.transcribe._drafts import PHONE_CUES, WORD_CUES, Confidence, TextCalibration
from speechmani.phones.transcribe._inputs import PriorColumns
from speechmani.phones.transcribe._language_model import LanguageModel
from speechmani.phones.transcribe._model import TextEvaluation, TextModel
from speechmani.phones.transcribe._network import Architecture, Network
from speechmani.phones.transcribe._orthography import Orthography, Unit
from speechmani.phones.transcribe._writing import Text, Writing

Arrays = dict[str, np.ndarray]


@dataclass(frozen=True)
class _Header:
    front_end: dict[str, Any]
    texts: list[tuple[str, list[str]]]
    listed: list[str]
    units: tuple[Unit, ...]
    words: list[str]
    typed: dict[str, str]
    capitals: str
    sounds: dict[str, str]
    spelt_phones: tuple[str, ...]
    architecture: Architecture
    added_prior: float
    search: SearchWeights
    learned: list[str]
    evaluation: TextEvaluation
    credit: str | None
    prior_sounds: tuple[str, ...]
    transcripts: tuple[str, ...] = ()


def packed_text_model(model: TextModel) -> tuple[dict[str, Any], Arrays]:
    spelling, network, prior = model.orthography, model.network, model.network.prior
    header = _Header(
        front_end_to_json(model.front_end),
        [(text.name, [" ".join(line) for line in text.lines]) for text in model.writing.texts],
        list(model.writing.listed),
        spelling.units,
        list(spelling.vocabulary),
        dict(spelling.typed),
        spelling.capitals,
        dict(spelling.sounds),
        spelling.spelt_phones,
        network.architecture,
        network.added_prior,
        model.search,
        sorted(model.confidence.keys),
        model.evaluation,
        prior.credit if prior else None,
        prior.sounds if prior else (),
        model.transcripts,
    )
    words = spelling.vocabulary.values()
    groups: dict[str, Arrays] = {
        "words": {
            "units": np.array([unit for word in words for unit in word], np.int32),
            "edges": np.cumsum([0, *map(len, words)]),
        },
        "language": _arrays_of(model.language_model),
        "weights": network.weights,
        "of_new": _arrays_of(model.confidence.of_new),
        "of_learned": _arrays_of(model.confidence.of_learned),
    }
    if prior:
        groups["prior"] = {"states": prior.states, "shares": prior.shares}
        groups["prior_network"] = {n: a.astype("f2") for n, a in prior.network.arrays().items()}
    arrays = {f"text.{g}.{name}": a for g, group in groups.items() for name, a in group.items()}
    return asdict(header), arrays


def unpacked_text_model(stored: dict[str, Any], arrays: Arrays) -> TextModel:
    """What does not fit together raises ValueError or LookupError."""

    def group(name: str) -> Arrays:
        return {n.rpartition(".")[2]: a for n, a in arrays.items() if n.startswith(f"text.{name}.")}

    header, units = msgspec.convert(stored, _Header), group("words")["units"].tolist()
    words = (tuple(units[a:b]) for a, b in pairwise(group("words")["edges"].tolist()))
    vocabulary = dict(zip(header.words, words, strict=True))
    spelling = Orthography(
        header.units, vocabulary, header.typed, header.capitals, header.sounds, header.spelt_phones
    )
    prior = None
    if header.credit is not None:
        network = PriorNetwork.of(group("prior_network"))
        prior = PriorColumns(network, header.credit, header.prior_sounds, **group("prior"))
    texts = [Text(name, [line.split() for line in lines]) for name, lines in header.texts]
    of_new, of_learned = (TextCalibration(**group(name)) for name in ("of_new", "of_learned"))
    model = TextModel(
        front_end_from_json(header.front_end),
        Writing(None, texts, header.listed),
        spelling,
        LanguageModel(**group("language")),
        Network(spelling.phones, group("weights"), prior, header.architecture, header.added_prior),
        header.search,
        Confidence(of_new, of_learned, frozenset(header.learned)),
        header.evaluation,
        header.transcripts,
    )
    cues = {(each.words.shape, each.phones.shape) for each in (of_new, of_learned)}
    is_spelt = all(0 <= unit < len(spelling.units) for unit in set(units))
    if not (is_spelt and cues == {((len(WORD_CUES),), (len(PHONE_CUES),))}):
        raise ValueError("the arrays do not fit the header")
    model.language_model.require_tree(len(spelling.units))
    model.network.require_shapes()
    return model


def _arrays_of(holder: Any) -> Arrays:
    return {field.name: getattr(holder, field.name) for field in fields(holder)}
