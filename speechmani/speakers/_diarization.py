"""From recordings to turns, in which the same person has the same name throughout."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count as counting

import numpy as np

from speechmani.base import SpeechmaniError, StrPath, map_workers, step
from speechmani.corpus import Annotation, Problem, Recording
from speechmani.speakers._groups import (
    LONG_S,
    Group,
    are_too_short,
    by_channel,
    by_voice,
    for_short_recordings,
    grouped,
)
from speechmani.speakers._linking import link
from speechmani.speakers._odds import Comparer
from speechmani.speakers._sorting import (
    MOST_SPEAKERS,
    Clustering,
    Sorter,
    quietly,
    spectral_clusters,
)
from speechmani.speakers._steps import Analyser, Analysis
from speechmani.speakers._turns import Talk, marked_names, steps_of, turns_of

_AMONG_MARKED = 2.5
"""The log odds from which a cluster is one more person, if the user has marked several."""
_MOST_IN_SHORT_RECORDINGS = 24
_FIRST_WORDS_STEPS = 8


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
    analyser = Analyser.of(recordings, segmenter, encoder)
    analyses, problems = analyser.analyse(recordings)
    with step("Telling the speakers apart"), quietly():
        comparer = Comparer(analyser)
        groups = _groups(analyses, Sorter(seed=seed, clustering=clustering), count, comparer)
        people = link([group.voices for group in groups], count, comparer)
    names = _names(groups, people, recordings)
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


def _groups(
    analyses: Sequence[Analysis], sorter: Sorter, count: int | None, comparer: Comparer
) -> list[Group]:
    found = map_workers(by_channel, analyses, "Comparing channels")
    allowed = range(count if count and len(analyses) == 1 else 1, (count or MOST_SPEAKERS) + 1)
    parted = [group if group and len(group.voices) in allowed else None for group in found]
    rest = grouped([each for each, group in zip(analyses, parted, strict=True) if not group])
    groups = [group for group in parted if group]
    fewest = count if count and len(rest) == 1 and not groups else 1
    sorter = replace(sorter, fewest=fewest, most=count or MOST_SPEAKERS)
    sort = partial(_by_voice, sorter=sorter, comparer=comparer)
    return groups + list(map_workers(sort, rest, "Sorting the voices"))


def _by_voice(analyses: Sequence[Analysis], sorter: Sorter, comparer: Comparer) -> Group:
    if len(set().union(*(marked_names(each.recording) for each in analyses))) > 1:
        sorter = replace(sorter, threshold=_AMONG_MARKED)
    if len(analyses) > 1:
        sorter = for_short_recordings(sorter, analyses, comparer)
    return by_voice(analyses, sorter)


def _names(
    groups: Sequence[Group], people: Sequence[Sequence[int]], recordings: Sequence[Recording]
) -> dict[tuple[int, int], str]:
    """For each group's number and the number of a voice in it, the name of that person."""
    places = [(at, voice) for at, group in enumerate(groups) for voice in range(len(group.voices))]
    person = {places[number]: who for who, numbers in enumerate(people) for number in numbers}
    given = ((who, groups[number].voices[voice].name) for (number, voice), who in person.items())
    names = {who: name for who, name in given if name}
    by_name = {recording.name: recording for recording in recordings}
    shared, first = Counter[tuple[int, str]](), dict[int, tuple[str, int]]()
    for (number, voice), who in person.items():
        for file, voices in groups[number].talk.items():
            if voice in voices:
                is_talking = voices[voice].confidence > 0
                start = file, int(np.searchsorted(is_talking.cumsum(), _FIRST_WORDS_STEPS))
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
