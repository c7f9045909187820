"""From recordings to turns, in which the same person has the same name throughout."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import count as counting

import numpy as np

from speechmani.base import SpeechmaniError, StrPath, blocks, map_workers, step
from speechmani.corpus import Annotation, Problem, Recording
from speechmani.features import SAMPLE_RATE, Whisper
from speechmani.speakers._groups import LONG_S, Group, by_channel, by_voice, grouped
from speechmani.speakers._merging import merge_voices
from speechmani.speakers._segmenter import Segmenter
from speechmani.speakers._sorting import FEWEST_STEPS, Clustering, Sorter, spectral_clusters
from speechmani.speakers._steps import STEP_S, Analyser, Analysis
from speechmani.speakers._turns import Talk, marked_names, steps_of, turns_of
from speechmani.speakers._voices import VoiceSample

MOST_SPEAKERS = 50

THRESHOLD = 0.0
"""The log odds from which two clusters are two people."""
_AMONG_MARKED = 2.5
"""The same, where the user has marked several speakers, who are then likely to be all."""
BETWEEN_RECORDINGS = 1.5
"""The same, for voices whose rooms and microphones may differ."""
BETWEEN_WORDS = 4.0
"""Files of one word each also cluster by vowel and tone, so some pair must reach this much."""
_LINKED_AT_ONCE = 24
_SHORTEST_SORTABLE_S = 1.5
_MOST_IN_SHORT_RECORDINGS = 24


@dataclass(frozen=True)
class Diarization:
    """The `turns` of each recording, under its name, and the `speakers` in order of appearance.

    If the speakers cannot be sorted reliably, `doubt` says why. `problems` name the recordings
    that could not be decoded.
    """

    turns: Mapping[str, Annotation]
    speakers: tuple[str, ...]
    doubt: str = ""
    problems: tuple[Problem, ...] = ()


def find_speakers(
    recordings: Sequence[Recording],
    *,
    count: int | None = None,
    segmenter: StrPath | None = None,
    encoder: StrPath | None = None,
    seed: int = 0,
    clustering: Clustering = spectral_clusters,
) -> Diarization:
    """Find who speaks when. `count` is the number of people in all the recordings together.

    The recordings' given and checked turns are kept, name their speakers, and are learned from.
    Other voices keep the names that earlier predictions gave them, or are called voice1, voice2
    and so on. `segmenter` and `encoder` name folders that hold the two pretrained networks, and
    `clustering` takes the place of the spectral step. Time grows in proportion to the audio.
    """
    marked = sorted(set().union(*map(marked_names, recordings)))
    if count is not None and not max(1, len(marked)) <= count <= MOST_SPEAKERS:
        known = f", and {len(marked)} are marked ({', '.join(marked)})" * bool(marked)
        raise SpeechmaniError(
            f"The number of speakers is {count}{known}. Give a number from "
            f"{max(1, len(marked))} to {MOST_SPEAKERS}, or leave it out."
        )
    whisper = Whisper() if encoder is None else Whisper(encoder=str(encoder))
    analyser = Analyser(Segmenter.find(segmenter), whisper.find_encoder(), lowest_rate(recordings))
    analyses, problems = analyser.analyse(recordings)
    with step("Telling the speakers apart"):
        groups = _groups(analyses, Sorter(analyser, THRESHOLD, seed, clustering), count)
        names = _names(groups, _people(groups, count), recordings)
    talk: dict[str, dict[str, Talk]] = {each.recording.name: {} for each in analyses}
    for number, group in enumerate(groups):
        for file, voices in group.talk.items():
            for voice, own in voices.items():
                earlier = talk[file].get(name := names[number, voice], own)
                talk[file][name] = replace(
                    own, confidence=np.maximum(own.confidence, earlier.confidence)
                )
    turns = {r.name: turns_of(r, talk[r.name]) for r in recordings if r.name in talk}
    heard = (turn.speaker for each in turns.values() for turn in each.turns if turn.label)
    speakers = tuple(dict.fromkeys(heard))
    doubt = "" if count or marked else _doubt(analyses, turns)
    return Diarization(turns, speakers, doubt, tuple(problems))


def lowest_rate(recordings: Sequence[Recording]) -> int:
    return min(SAMPLE_RATE, *(recording.sample_rate for recording in recordings))


def _groups(analyses: Sequence[Analysis], sorter: Sorter, count: int | None) -> list[Group]:
    found = map_workers(
        partial(by_channel, analyser=sorter.analyser), analyses, "Comparing channels"
    )
    allowed = range(count if count and len(analyses) == 1 else 1, (count or MOST_SPEAKERS) + 1)
    parted = [group if group and len(group.voices) in allowed else None for group in found]
    rest = grouped([each for each, group in zip(analyses, parted, strict=True) if not group])
    groups = [group for group in parted if group]
    fewest = count if count and len(rest) == 1 and not groups else 1
    sort = partial(_by_voice, sorter=sorter, fewest=fewest, most=count or MOST_SPEAKERS)
    return groups + list(map_workers(sort, rest, "Sorting the voices"))


def _by_voice(analyses: Sequence[Analysis], sorter: Sorter, fewest: int, most: int) -> Group:
    if len(set().union(*(marked_names(each.recording) for each in analyses))) > 1:
        sorter = replace(sorter, threshold=_AMONG_MARKED)
    elif len(analyses) > 1:
        proof = BETWEEN_WORDS if are_too_short(analyses) else None
        sorter = replace(sorter, threshold=BETWEEN_RECORDINGS, proof=proof)
    return by_voice(analyses, sorter, fewest, most)


def _people(
    groups: Sequence[Group], count: int | None
) -> list[tuple[VoiceSample, list[tuple[int, int]]]]:
    """Each person's voice, and the numbers of the groups and their voices that it is made of."""
    waiting = [
        (replace(voice, groups=frozenset([number])), [(number, at)])
        for number, group in enumerate(groups)
        for at, voice in enumerate(group.voices)
    ]
    if len(groups) == 1:
        return waiting
    people: list[tuple[VoiceSample, list[tuple[int, int]]]] = []
    for batch in blocks(len(waiting), _LINKED_AT_ONCE):
        people += waiting[batch]
        most = count if count and batch.stop >= len(waiting) else len(people)
        voices = [voice for voice, _ in people]
        same = merge_voices(voices, fewest=count or 1, most=most, threshold=BETWEEN_RECORDINGS)
        people = [
            (
                reduce(VoiceSample.joined, (voices[n] for n in own)),
                [p for n in own for p in people[n][1]],
            )
            for own in same
        ]
    return people


def _names(
    groups: Sequence[Group],
    people: Sequence[tuple[VoiceSample, list[tuple[int, int]]]],
    recordings: Sequence[Recording],
) -> dict[tuple[int, int], str]:
    names = {number: voice.name for number, (voice, _) in enumerate(people) if voice.name}
    person = {place: number for number, (_, places) in enumerate(people) for place in places}
    by_name = {recording.name: recording for recording in recordings}
    shared, first = Counter[tuple[int, str]](), dict[int, tuple[str, int]]()
    for (number, voice), who in person.items():
        for file, voices in groups[number].talk.items():
            if voice in voices:
                is_talking = voices[voice].confidence > 0
                start = file, int(np.searchsorted(is_talking.cumsum(), FEWEST_STEPS))
                first[who] = min(first.get(who, start), start)
                for turn in (t for t in by_name[file].turns if t.label and t.speaker):
                    shared[who, turn.speaker] += int(is_talking[steps_of(turn)].sum())
    for (who, name), steps in shared.most_common():
        if steps and who not in names and name not in names.values():
            names[who] = name
    taken = {*names.values(), *(n for recording in recordings for n in marked_names(recording))}
    free = (name for number in counting(1) if (name := f"voice{number}") not in taken)
    for who in sorted(range(len(people)), key=lambda who: first.get(who, ("\uffff", 0))):
        names[who] = names.get(who) or next(free)
    return {place: names[who] for place, who in person.items()}


def _doubt(analyses: Sequence[Analysis], turns: Mapping[str, Annotation]) -> str:
    short = [each for each in analyses if each.recording.duration_s < LONG_S]
    voices = {turn.speaker for each in short for turn in turns[each.recording.name].turns}
    if len(voices) < 2 or 2 * len(short) < len(analyses):
        return ""
    if are_too_short(short):
        return "each recording holds too little speech to say whose it is"
    if len(voices) > _MOST_IN_SHORT_RECORDINGS:
        return "there are too many, each with too little speech"
    return ""


def are_too_short(analyses: Sequence[Analysis]) -> bool:
    spoken_s = [STEP_S * np.count_nonzero(each.talkers) for each in analyses]
    return bool(np.median(spoken_s) < _SHORTEST_SORTABLE_S)
