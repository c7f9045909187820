"""A trained model of how a language sounds and is written, and drafting utterances with it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

from speechmani.base import map_workers
from speechmani.corpus import Annotation, Recording
from speechmani.features import Frames, FrontEnd
from speechmani.phones.prior._network import PriorNetwork
from speechmani.phones.transcribe._decoder import Decoder, SearchWeights, batch_scores
from speechmani.phones.transcribe._drafts import Confidence, Draft
from speechmani.phones.transcribe._errors import TextScores
from speechmani.phones.transcribe._inputs import Inputs
from speechmani.phones.transcribe._language_model import LanguageModel
from speechmani.phones.transcribe._network import Network
from speechmani.phones.transcribe._orthography import Orthography
from speechmani.phones.transcribe._readings import readings
from speechmani.phones.transcribe._utterances import Utterance, batches
from speechmani.phones.transcribe._writing import Writing


@dataclass(frozen=True)
class CurvePoint:
    """The `scores` on the held-out utterances after learning from `transcribed_s` of the rest."""

    transcribed_s: float
    scores: TextScores
    with_bare_audio: bool = False


@dataclass(frozen=True)
class TextEvaluation:
    """What a model learned from, and how it did on utterances that it was not taught.

    The `curve` is empty if there were too few utterances to hold some out. `bare_s` is the
    untranscribed audio that was learned from, and `text_words` counts the words of the texts.
    """

    transcribed_s: float
    bare_s: float
    text_words: int
    curve: tuple[CurvePoint, ...] = ()

    @property
    def expected(self) -> TextScores | None:
        """The errors to expect on speech like the transcribed."""
        return self.curve[-1].scores if self.curve else None


@dataclass(frozen=True, eq=False)
class TextModel:
    """All that turns frames into text. It keeps its `writing` and `transcripts` for `update`."""

    front_end: FrontEnd
    writing: Writing = field(repr=False)
    orthography: Orthography = field(repr=False)
    language_model: LanguageModel = field(repr=False)
    network: Network = field(repr=False)
    search: SearchWeights
    confidence: Confidence = field(repr=False)
    evaluation: TextEvaluation
    transcripts: tuple[str, ...] = field(default=(), repr=False)

    @property
    def credit(self) -> str:
        """The data and the licence of its prior, if it has one."""
        return self.network.prior.credit if self.network.prior else ""

    @property
    def prior_network(self) -> PriorNetwork | None:
        return self.network.prior.network if self.network.prior else None

    def inputs(self, frames: Frames, recordings: Sequence[Recording]) -> Inputs:
        return Inputs.of(frames, recordings, self.prior_network)

    def drafts(self, inputs: Inputs, utterances: Sequence[Utterance]) -> list[Annotation]:
        """Each one's text, words and phones, at rough times. It is empty if nothing was heard."""
        found = drafted(self.network, self._decoder, self.orthography, inputs, utterances)
        return [self.confidence.annotation(each, inputs.key(each.utterance)) for each in found]

    def readings(self, inputs: Inputs, utterance: Utterance) -> list[str]:
        [scores] = batch_scores(self.network, inputs, [utterance])
        return readings(self._decoder, self.orthography, scores)

    @cached_property
    def _decoder(self) -> Decoder:
        columns = self.network.told_apart(self.orthography.columns)
        return Decoder.of(self.language_model.graph(columns), self.search)


def drafted(
    network: Network,
    decoder: Decoder,
    orthography: Orthography,
    inputs: Inputs,
    utterances: Sequence[Utterance],
) -> list[Draft]:
    draft = partial(_drafted, network, decoder, orthography, inputs)
    tasks = batches(utterances)
    return [each for found in map_workers(draft, tasks, "Transcribing") for each in found]


def _drafted(
    network: Network,
    decoder: Decoder,
    orthography: Orthography,
    inputs: Inputs,
    utterances: Sequence[Utterance],
) -> list[Draft]:
    scored = zip(utterances, batch_scores(network, inputs, utterances), strict=True)
    return [Draft.of(each, scores, decoder(scores), orthography) for each, scores in scored]
