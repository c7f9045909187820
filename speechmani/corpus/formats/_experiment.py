"""Praat's ExperimentMFC, version 7, which runs a listening test."""

from collections.abc import Sequence
from pathlib import Path

REPETITIONS = 5


def write_identification_test(path: Path, sounds: Sequence[str], answers: Sequence[str]) -> None:
    """The listener hears each WAV file, which lies beside `path`, and picks one of two answers."""
    buttons = zip(("0.15 0.45", "0.55 0.85"), answers, "12", strict=True)
    lines = [
        '"ooTextFile"',
        '"ExperimentMFC 7"',
        "blankWhilePlaying? <no>",
        "stimuliAreSounds? <yes>",
        'stimulusFileNameHead = ""',
        'stimulusFileNameTail = ".wav"',
        'stimulusCarrierBefore = ""',
        'stimulusCarrierAfter = ""',
        "stimulusInitialSilenceDuration = 0.5",
        "stimulusMedialSilenceDuration = 0",
        "stimulusFinalSilenceDuration = 0.1",
        f"numberOfDifferentStimuli = {len(sounds)}",
        *(f'    {_quoted(Path(sound).stem)} ""' for sound in sounds),
        f"numberOfReplicationsPerStimulus = {REPETITIONS}",
        "breakAfterEvery = 60",
        "randomize = <PermuteBalancedNoDoublets>",
        'startText = "You will hear one sound at a time. Click to begin."',
        'runText = "Which did you hear? Click it, or press 1 or 2."',
        'pauseText = "Take a rest. Click to go on."',
        'endText = "That was the last sound. Thank you."',
        "maximumNumberOfReplays = 0",
        *(f'{name}Button = 0 0 0 0 "" ""' for name in ("replay", "ok", "oops")),
        'responsesAreSounds? <no> "" "" "" "" 0 0 0',
        "numberOfDifferentResponses = 2",
        *(f'    {x} 0.4 0.6 {_quoted(_plain(a))} 40 "{key}" {_quoted(a)}' for x, a, key in buttons),
        "numberOfGoodnessCategories = 0",
    ]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _plain(text: str) -> str:
    """Praat draws these characters as styles, unless they are written as trigraphs."""
    return text.translate({ord("\\"): "\\bs"} | {ord(mark): f"\\{mark} " for mark in "%#_^"})
