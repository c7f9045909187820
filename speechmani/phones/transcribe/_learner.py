"""Learning to transcribe: from the transcripts first, and then from the bare audio as well."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np

from speechmani.base import SpeechmaniError
from speechmani.corpus import Problem
from speechmani.phones.transcribe._ctc import fewest_frames, misfit
from speechmani.phones.transcribe._decoder import SearchWeights, all_scores
from speechmani.phones.transcribe._drafts import Confidence, TextCalibration
from speechmani.phones.transcribe._held_out import Candidate, held_out_count
from speechmani.phones.transcribe._inputs import STEP_S, Inputs, PriorColumns
from speechmani.phones.transcribe._language_model import LanguageModel
from speechmani.phones.transcribe._model import CurvePoint, TextEvaluation, TextModel, drafted
from speechmani.phones.transcribe._network import Network
from speechmani.phones.transcribe._orthography import Orthography
from speechmani.phones.transcribe._training import (
    FIRST_TRAINING,
    LATER_TRAINING,
    STEP_AUDIO_S,
    Example,
    Training,
    trained,
)
from speechmani.phones.transcribe._utterances import Utterance, total_s
from speechmani.phones.transcribe._writing import Writing

SHARES = (1 / 9, 1 / 3, 1.0)
"""The network learns from ever more of the transcripts, which gives the curve at little cost."""
LEAST_S = 60.0
"""A network that has learned from less audio than this is usually worse than the prior."""
LEAST_UNCHECKED_S = 1500.0
"""So is one that has only the prior's drafts of less than this, and no held-out error shows it."""
STEPS_PER_ROOT_MINUTE, STEPS_PER_ROOT_BARE_MINUTE = 420, 70
FEWEST_STEPS = 150
"""A network takes this long to find where the units are, or twice as long with no prior."""
UPDATE_PASSES = 10
MOST_ROUNDS = 3
MOST_BARE_S = 3600.0
"""Each round drafts and learns from this much of the bare audio, drawn afresh."""
_LEARNED_BY_HEART_S = 600.0
"""From less than this, a network soon learns even a wrong transcript, so the prior checks first."""
_LEAST_MISFIT = 0.5


@dataclass(eq=False)
class TextLearner:
    """One run of learning. It gathers the `problems` of the transcripts that it leaves out.

    `absent` are the transcripts of an earlier corpus, which still teach the language model.
    """

    inputs: Inputs
    writing: Writing
    orthography: Orthography
    prior: PriorColumns | None
    seed: int = 0
    absent: Sequence[str] = ()
    problems: list[Problem] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._random = np.random.default_rng(self.seed)

    def learn(
        self, transcribed: Sequence[Utterance], bare: Sequence[Utterance], insist: bool = False
    ) -> TextModel:
        """Unless told to `insist`, it passes over the `bare` audio if that clearly does harm."""
        usable = self._shuffled(self._possible(transcribed))
        if not (usable or self._has_start):
            raise SpeechmaniError(
                " ".join(["No transcript can be used.", *map(str, self.problems[:3])])
            )
        held = held_out_count(usable)
        best, taught, curve = self._from_transcripts(usable[:held], usable[held:])
        before, (best, drafts) = best, self._in_rounds(best, taught, bare, insist)
        network, everything = best.network, [*taught, *best.held]
        drafts = [each for each in drafts if not each.utterance.text]
        curve += _point(best, taught, with_bare_audio=bool(drafts))
        if best.held and network.is_trained:  # They have served, and are too valuable to leave out.
            examples = _mixed([*self._examples(taught), *self._examples(best.held, 2.0)], drafts)
            steps = self._round_steps(everything, drafts) // 2
            network = self._trained(network, examples, steps, "Learning the held-out utterances")
        bare_s = total_s([each.utterance for each in drafts])
        return TextModel(
            self.inputs.frames.front_end,
            self.writing,
            self.orthography,
            self._language_model(everything),
            network,
            best.weights,
            self._confidence(before, best, drafts),
            TextEvaluation(total_s(everything), bare_s, self.writing.word_count, tuple(curve)),
        )

    def updated(
        self, model: TextModel, transcribed: Sequence[Utterance], new: Sequence[Utterance]
    ) -> TextModel:
        """The `model` after a short time on the `new` utterances, among all the `transcribed`."""
        if not model.network.is_trained:
            return self.learn(transcribed, ())
        network = model.network.with_phones(self.orthography.phones, self.prior)
        usable, is_new = self._possible(transcribed), set(map(id, new))
        # Alone, a few utterances would undo what the bare audio has taught.
        if (fresh := [u for u in usable if id(u) in is_new]) and total_s(usable) >= 2 * LEAST_S:
            examples = _mixed(self._examples(usable), self._examples(fresh))
            steps = round(UPDATE_PASSES * (1 + total_s(fresh) / STEP_AUDIO_S))
            network = self._trained(network, examples, steps, "Learning the corrections")
        language = self._language_model(usable)
        return replace(
            model, orthography=self.orthography, language_model=language, network=network
        )

    def _from_transcripts(
        self, held: Sequence[Utterance], taught: Sequence[Utterance]
    ) -> tuple[Candidate, Sequence[Utterance], list[CurvePoint]]:
        """The better of the prior and a trained network, the `taught` that fit, and the curve."""
        network = Network.untrained(
            self.orthography.phones, self.prior, self.inputs.width, self.seed
        )
        is_little = self._has_start and total_s(taught) < 2 * LEAST_S
        if self._has_start and total_s(taught) < _LEARNED_BY_HEART_S:
            held, taught = self._fitting(network, held, taught)
        if is_little:
            alone = self._candidate(network, held, taught).tuned()
            if not held or total_s(taught) < LEAST_S:
                return alone, taught, _point(alone, taught)
        curve, steps = list[CurvePoint](), self._steps(taught)
        for share in (each for each in SHARES[:-1] if held and each * total_s(taught) >= LEAST_S):
            part = taught[: round(share * len(taught))]
            network = self._taught(network, part, round(share * steps))
            curve += _point(self._candidate(network, held, part), part)
        if network.is_trained:
            held, taught = self._fitting(network, held, taught)
        best = self._candidate(self._taught(network, taught, steps), held, taught)
        # Letters that were taken for IPA may sound quite otherwise.
        plain = best.with_network(replace(best.network, added_prior=0.0), self.inputs)
        best = (plain if plain.beats(best) else best).tuned()
        # Without rules the prior only guesses what the letters say, so it must win clearly.
        if is_little and alone.beats(best, 0.0 if self.writing.speller else 1.0):
            best = alone
        return best, taught, [*curve, *_point(best, taught)]

    def _in_rounds(
        self, best: Candidate, taught: Sequence[Utterance], bare: Sequence[Utterance], insist: bool
    ) -> tuple[Candidate, list[Example]]:
        """Learn from the transcripts and from drafts of the bare audio, while that helps.

        The held-out audio counts as bare, so that its errors and confidences are like the rest's.
        """
        used = list[Example]()
        has_footing = best.held or best.network.is_trained or insist
        if total_s([*taught, *bare]) < (2 * LEAST_S if has_footing else LEAST_UNCHECKED_S):
            return best, used
        for _ in range(MOST_ROUNDS if best.held else bool(bare)):
            drafts = self._drafts(best, [*best.held, *self._shuffled(bare)]) if bare else []
            if not (examples := _mixed(self._examples(taught), drafts)):
                break
            steps, doing = self._round_steps(taught, drafts), "Learning the bare audio"
            network = self._trained(best.network, examples, steps, doing if bare else "Learning on")
            if best.network.is_trained:
                new = best.with_network(network, self.inputs).tuned()
            else:
                new = self._candidate(network, best.held, taught).tuned()
            if best.beats(new, 1.5) and (used or not insist):
                break
            best, before, used = new, best, drafts
            # The gain over the prior says nothing of whether a second round would help.
            if not (before.network.is_trained and best.beats(before)):
                break
        return best, used

    def _confidence(
        self, before: Candidate, best: Candidate, drafts: Sequence[Example]
    ) -> Confidence:
        """`before` is the last candidate to which the held-out audio was new."""
        usual = TextCalibration.usual(best.network.is_trained)
        of_best = usual.fitted(best.drafts, self.orthography)
        if not drafts:
            return Confidence(of_best, of_best)
        of_new = usual.fitted(
            (before if before.network.is_trained else best).drafts, self.orthography
        )
        return Confidence(
            of_new, of_best, frozenset(self.inputs.key(each.utterance) for each in drafts)
        )

    @property
    def _has_start(self) -> bool:
        """Whether the prior can draft before anything is learned."""
        return bool(self.prior and self.orthography.sounds)

    def _candidate(
        self, network: Network, held: Sequence[Utterance], taught: Sequence[Utterance]
    ) -> Candidate:
        """Its language model and its vocabulary know nothing of the `held` utterances."""
        lines = self.writing.lines([each.text for each in taught])
        known = self.orthography.knowing(word for line in lines for word in line)
        language = self._language_model(taught)
        graph = language.graph(network.told_apart(known.columns))
        weights = self._weights(network, taught, language)
        unheard = Candidate(network, graph, weights, known, held, ())
        return unheard.with_network(network, self.inputs)

    def _language_model(self, taught: Sequence[Utterance]) -> LanguageModel:
        texts = [*(each.text for each in taught), *self.absent]
        return self.writing.language_model(texts, self.orthography)

    def _weights(
        self, network: Network, taught: Sequence[Utterance], language: LanguageModel
    ) -> SearchWeights:
        words = self.writing.evidence([each.text for each in taught])
        return SearchWeights.usual(words, language.entropy(), network.is_trained)

    def _taught(self, network: Network, taught: Sequence[Utterance], steps: int) -> Network:
        return self._trained(
            network, self._examples(taught), steps, "Learning the transcripts", FIRST_TRAINING
        )

    def _trained(
        self,
        network: Network,
        examples: Sequence[Example],
        steps: int,
        doing: str,
        settings: Training = LATER_TRAINING,
    ) -> Network:
        if not network.is_trained:
            steps = max(steps, FEWEST_STEPS * (1 if self._has_start else 2))
        seed = int(self._random.integers(2**31))
        return trained(
            network, self.inputs, examples, steps, seed=seed, description=doing, settings=settings
        )

    def _steps(self, taught: Sequence[Utterance]) -> int:
        return round(STEPS_PER_ROOT_MINUTE * (total_s(taught) / 60) ** 0.5)

    def _round_steps(self, taught: Sequence[Utterance], drafts: Sequence[Example]) -> int:
        minutes = total_s([each.utterance for each in drafts]) / 60
        return round(self._steps(taught) / 3 + STEPS_PER_ROOT_BARE_MINUTE * minutes**0.5)

    def _columns(self, text: str) -> np.ndarray:
        return self.orthography.columns[self.orthography.numbers(self.writing.words(text))]

    def _examples(self, utterances: Sequence[Utterance], weight: float = 1.0) -> list[Example]:
        return [Example(each, self._columns(each.text), weight) for each in utterances]

    def _drafts(self, best: Candidate, bare: Sequence[Utterance]) -> list[Example]:
        some = bare[: 1 + int(np.cumsum([u.duration_s for u in bare]).searchsorted(MOST_BARE_S))]
        found = drafted(best.network, best.decoder, best.orthography, self.inputs, some)
        return [Example(each.utterance, each.columns) for each in found if each.words]

    def _shuffled(self, utterances: Sequence[Utterance]) -> list[Utterance]:
        return [utterances[number] for number in self._random.permutation(len(utterances))]

    def _possible(self, transcribed: Sequence[Utterance]) -> list[Utterance]:
        """Those that have words, and time enough for them."""
        possible = []
        for each in transcribed:
            if fewest_frames(columns := self._columns(each.text)) * STEP_S > each.duration_s:
                self._leave_out(each, "is too long for the time")
            elif len(columns):
                possible.append(each)
        return possible

    def _fitting(
        self, network: Network, held: Sequence[Utterance], taught: Sequence[Utterance]
    ) -> tuple[Sequence[Utterance], Sequence[Utterance]]:
        """Without those that fit about as badly as the transcript of another utterance does."""
        every = [*held, *taught]
        if len(every) < 3:
            return held, taught
        columns = [self._columns(each.text) for each in every]
        by_length = np.argsort([each.duration_s for each in every], kind="stable")
        others = dict(zip(by_length, (columns[n] for n in np.roll(by_length, 1)), strict=True))
        scored = enumerate(all_scores(network, self.inputs, every))
        own, wrong = np.array([(misfit(s, columns[n]), misfit(s, others[n])) for n, s in scored]).T
        usual = np.median(own)
        fits = own <= max(usual + 0.6 * (np.median(wrong) - usual), 2 * usual, _LEAST_MISFIT)
        for each in compress(every, ~fits):
            self._leave_out(each, "does not fit the audio")
        return list(compress(held, fits)), list(compress(taught, fits[len(held) :]))

    def _leave_out(self, utterance: Utterance, cause: str) -> None:
        offset_s = utterance.recording.offset_s or 0
        message = (
            f"the transcript from {offset_s + utterance.start:.2f} to "
            f"{offset_s + utterance.end:.2f} s {cause}, so it is not learned from. Check that it "
            "belongs there."
        )
        self.problems.append(Problem(utterance.recording.file, message, "warning"))


def _point(
    candidate: Candidate, taught: Sequence[Utterance], with_bare_audio: bool = False
) -> list[CurvePoint]:
    """There is none unless some utterances are held out."""
    if not candidate.held:
        return []
    return [CurvePoint(total_s(taught), candidate.text_scores, with_bare_audio)]


def _mixed(transcribed: Sequence[Example], drafts: Sequence[Example]) -> list[Example]:
    """Each kind is drawn in proportion to the root of its number, so a few still count."""
    parts = (part for part in (transcribed, drafts) if part)
    return [e._replace(weight=e.weight / len(part) ** 0.5) for part in parts for e in part]
