"""Speech from the tube model: one sound, a sequence, or a corpus."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from speechmani.base import (
    Segment,
    SpeechmaniError,
    StrPath,
    map_workers,
    staged_folder,
    use_workers,
    warn,
)
from speechmani.corpus import (
    Tier,
    output_folder,
    read_area_functions,
    write_annotation,
    write_audio,
    write_table,
)
from speechmani.jobs._copy_vowel import copy_vowel
from speechmani.tract import (
    CONSONANTS,
    VOICES,
    VOWELS,
    MovingVowel,
    Source,
    Speaker,
    Syllable,
    Tract,
    Utterance,
    babble,
    checked_voice,
    draw_speaker,
    formants,
    invert_formants,
    parse_phones,
    positive,
    speak,
    split_inventory,
    whole,
    within,
)

_FITTED_NAME = "vowel"
_LONGEST_PHONE_S = 15.0
_WORST_FIT = 0.05
_TRAITS = ("voice", "length_cm", "f0_hz")
_QUALITIES = ("rd", "jitter", "shimmer", "aspiration")


@dataclass(frozen=True)
class SynthesizedFile:
    """A sound file. The TextGrid beside it holds the `segments`, in a tier called ``phones``."""

    path: Path
    speaker: str
    segments: tuple[Segment, ...]


@dataclass(frozen=True)
class SynthResult:
    """The `files` that `synth` wrote and, for a single sound, F1 to F4 of its plain vowels."""

    files: tuple[SynthesizedFile, ...]
    formants_hz: Mapping[str, tuple[float, ...]]

    @property
    def duration_s(self) -> float:
        return sum(file.segments[-1].end for file in self.files)


def synth(
    out: str | PathLike[str],
    phones: str | Sequence[str] | None = None,
    *,
    speakers: int | None = None,
    utterances: int | None = None,
    voice: str | None = None,
    areas: str | PathLike[str] | None = None,
    formants_hz: Sequence[float] | None = None,
    duration_s: float | Sequence[float] | None = None,
    f0_hz: float | Sequence[float] | None = None,
    length_cm: float | None = None,
    source: Source | None = None,
    sample_rate: int = 16_000,
    seed: int = 0,
    jobs: int | None = None,
    overwrite: bool = False,
    copy: StrPath | None = None,
) -> SynthResult:
    """Write `phones` to the WAV file `out`, with an exact TextGrid beside it.

    The phones are those of `speechmani.tract.speak`, the shapes in the table `areas`, or one vowel
    with the given `formants_hz`. `copy` says a recorded vowel again, as `copy_vowel` finds it, and
    with `length_cm`, `f0_hz` or `duration_s` says it differently.

    With `speakers`, `out` is a new folder for a corpus instead. Each speaker has a random tract
    length, pitch and voice quality, and says `utterances` (10 by default) strings of nonsense
    words made from `phones`. Men, women and children take turns, unless `voice` is given.

    >>> synth("nice.wav", "naɪs").duration_s
    0.49
    >>> corpus = synth("corpus", "i a u m s", speakers=2, utterances=1)
    >>> [file.path.as_posix() for file in corpus.files]
    ['corpus/man01/001.wav', 'corpus/woman02/001.wav']
    """
    if (
        duration_s is not None
        and (longest := positive(duration_s, "duration_s").max(initial=0)) > _LONGEST_PHONE_S
    ):
        raise SpeechmaniError(
            f"--duration is in seconds, and a phone lasts at most {_LONGEST_PHONE_S:g}. For "
            f"{longest:g} ms, give {longest / 1000:g}."
        )
    if copy is not None:
        if any(each is not None for each in (phones or None, speakers, areas, formants_hz, source)):
            raise SpeechmaniError(
                "A copy takes its sound from the recording. Leave out the phones, speakers, "
                "areas, formants and voice quality."
            )
        vowel = _changed(copy_vowel(copy), length_cm, f0_hz, duration_s)
        said = vowel.say(sample_rate=sample_rate, seed=seed)
        return _write_one(
            _checked_wav(Path(out)),
            said,
            voice or "copy",
            {vowel.label: Syllable(vowel).tube},
            overwrite,
        )
    if speakers is not None:
        fixed = duration_s, f0_hz, length_cm, source, formants_hz
        if any(setting is not None for setting in fixed):
            raise SpeechmaniError(
                "In a corpus, each speaker's durations, pitch, length, formants and voice quality "
                "are drawn at random. Leave those settings out, or leave out speakers."
            )
    elif utterances is not None:
        raise SpeechmaniError("utterances is for a corpus. Give the number of speakers too.")
    shapes = {} if areas is None else read_area_functions(Path(areas))

    if speakers is not None:
        count = whole(10 if utterances is None else utterances, "utterances", 1, 100_000)
        people = _draw_speakers(whole(speakers, "speakers", 1, 10_000), voice, seed)
        inventory = phones or [*(shapes or VOWELS), *CONSONANTS]
        with use_workers(jobs):
            return _write_corpus(Path(out), people, count, inventory, shapes, sample_rate, seed)

    voice = voice or "man"
    if formants_hz is not None:
        nominal = checked_voice(voice).length_cm if length_cm is None else length_cm
        if phones or shapes:
            raise SpeechmaniError("Give either formants, or phones and areas, but not both.")
        shapes = {_FITTED_NAME: _with_formants(formants_hz, nominal)}
        length_cm = None
    path, phones = _checked_wav(Path(out)), phones or list(shapes)
    utterance = speak(
        phones,
        voice=voice,
        duration_s=duration_s,
        f0_hz=f0_hz,
        length_cm=length_cm,
        shapes=shapes,
        sample_rate=sample_rate,
        source=source or Source(),
        seed=seed,
    )
    parsed = parse_phones(phones, voice, shapes, length_cm)
    plain = {phone.label: phone.vowels[0] for phone in parsed if len(phone.vowels) == 1}
    return _write_one(path, utterance, voice, plain, overwrite)


def _with_formants(formants_hz: Sequence[float], length_cm: float) -> Tract:
    within(length_cm, "length_cm", 5, 50)
    fit = invert_formants(within(formants_hz, "formants_hz", 100), length_cm=length_cm)
    if fit.error > _WORST_FIT:
        raise SpeechmaniError(
            f"No tract of about {length_cm:g} cm comes within {_WORST_FIT:.0%} of those formants. "
            "Check them, or give another --voice or --length."
        )
    return fit.tract


def _changed(
    vowel: MovingVowel,
    length_cm: float | None,
    f0_hz: ArrayLike | None,
    duration_s: ArrayLike | None,
) -> MovingVowel:
    if length_cm is not None:
        vowel = vowel.scaled_to(length_cm)
    if f0_hz is not None:
        vowel = replace(vowel, f0_hz=np.atleast_1d(f0_hz))
    if duration_s is not None:
        vowel = replace(vowel, duration_s=float(np.sum(duration_s)))
    return vowel


def _write_one(
    path: Path, utterance: Utterance, voice: str, vowels: Mapping[str, Tract], overwrite: bool
) -> SynthResult:
    if not utterance.samples.any():
        warn(f"{path}: the sound is silent.")
    with output_folder(path.parent, overwrite=overwrite) as stage:
        _write(stage / path.name, utterance)
    return SynthResult(
        (SynthesizedFile(path, voice, utterance.segments),),
        {label: tuple(formants(tract).frequency_hz.tolist()) for label, tract in vowels.items()},
    )


def _checked_wav(path: Path) -> Path:
    if path.suffix.lower() != ".wav":
        raise SpeechmaniError(
            f"{path}: a sound's name must end in .wav, and comes before the phones. "
            "For a corpus in a folder, give the number of speakers."
        )
    if (labels := path.with_suffix(".TextGrid")).exists() and not path.exists():
        raise SpeechmaniError(f"{labels}: this belongs to another sound. Choose another name.")
    return path


def _draw_speakers(count: int, voice: str | None, seed: int) -> list[Speaker]:
    voices = list(VOICES) if voice is None else [voice]
    checked_voice(voices[0])
    rng, digits = np.random.default_rng(seed), max(2, len(str(count)))
    kinds = (voices[index % len(voices)] for index in range(count))
    return [draw_speaker(f"{kind}{n:0{digits}}", kind, rng) for n, kind in enumerate(kinds, 1)]


def _write_corpus(
    out: Path,
    speakers: list[Speaker],
    utterances: int,
    phones: str | Sequence[str],
    shapes: dict[str, Tract],
    sample_rate: int,
    seed: int,
) -> SynthResult:
    if out.suffix.lower() == ".wav":
        raise SpeechmaniError(f"{out}: a corpus is a folder. Name one, or leave out speakers.")
    if out.is_file() or any(not entry.name.startswith(".") for entry in out.glob("*")):
        raise SpeechmaniError(f"{out}: this is already in use. Choose a new folder for the corpus.")
    vowels, consonants = split_inventory(parse_phones(phones, speakers[0].voice, shapes))
    say = functools.partial(
        babble, vowels=vowels, consonants=consonants, shapes=shapes, sample_rate=sample_rate
    )
    tasks = [(n, take) for n in range(len(speakers)) for take in range(1, utterances + 1)]
    digits = max(3, len(str(utterances)))

    with staged_folder(out) as stage:

        def record(task: tuple[int, int]) -> SynthesizedFile:
            speaker = speakers[task[0]]
            utterance = say(speaker, rng=np.random.default_rng([seed, *task]))
            name = Path(speaker.name, f"{task[1]:0{digits}}.wav")
            _write(stage / name, utterance)
            return SynthesizedFile(out / name, speaker.name, utterance.segments)

        files = tuple(map_workers(record, tasks, "Synthesizing"))
        row = attrgetter("name", *_TRAITS, *(f"source.{name}" for name in _QUALITIES))
        write_table(stage / "speakers.csv", ("speaker", *_TRAITS, *_QUALITIES), map(row, speakers))
    return SynthResult(files, {})


def _write(path: Path, utterance: Utterance) -> None:
    write_audio(path, utterance.samples, utterance.sample_rate)
    write_annotation(path.with_suffix(".TextGrid"), [Tier("phones", utterance.segments)])
