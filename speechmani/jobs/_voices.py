"""The safe default: where nothing says who speaks, find out whether it is one voice or several."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from speechmani.base import SpeakerOptions, as_list, counted, step, warn
from speechmani.corpus import Annotation, Recording, nested, some
from speechmani.features import SetupError, Whisper
from speechmani.jobs._dialogues import cut_by_names, cut_by_turns
from speechmani.jobs._open_corpus import OpenCorpus
from speechmani.speakers import VoiceCount, check_voices, find_speakers

HOW_TO_NAME = (
    "To name the speakers, put each one's recordings in a folder of their own, or give "
    "--speaker-pattern."
)


def sort_voices(opened: OpenCorpus, options: SpeakerOptions) -> str:
    """Give turns to the recordings that need them, keep to ``--speaker``, and say who was heard."""
    if opened.is_transcribed:
        cut_by_names(opened, options)
    unnamed = [r for r in opened.whole.recordings if r.speaker_status == "assumed" and not r.turns]
    finding = ""
    if unnamed and options.get("speaker_count") != 1:
        try:
            with step("Listening for several voices"):
                finding = _sort(opened, unnamed, options)
        except SetupError as error:
            remedy = "It is needed to find who speaks. If all is by one person, add"
            raise SetupError(f"{error} {remedy} --speaker-count 1. {HOW_TO_NAME}") from error
    if opened.is_transcribed:
        cut_by_turns(opened, options)
    if wanted := as_list(options.get("speaker")):
        opened.keep_to(wanted)
    return finding


def whisper_folder(opened: OpenCorpus) -> str | None:
    """What ``--encoder`` names, unless that is another kind of network."""
    return opened.front_end.encoder if isinstance(opened.front_end, Whisper) else None


def with_turns_found(recording: Recording, turns: Annotation) -> Recording:
    """What the recording holds goes to whoever talks there."""
    return recording.with_annotation(nested(replace(recording.annotation, turns=turns.turns)))


def _sort(opened: OpenCorpus, unnamed: Sequence[Recording], options: SpeakerOptions) -> str:
    count, segmenter = options.get("speaker_count"), options.get("segmenter")
    sorted_before = [r for r in opened.whole.recordings if r.turns]
    is_known = count or any(not t.is_trusted for r in sorted_before for t in r.turns)
    voices = (
        VoiceCount.SEVERAL
        if is_known
        else check_voices(
            unnamed, segmenter=segmenter, encoder=whisper_folder(opened), seed=opened.seed
        )
    )
    one = "Nothing names the speakers, and one voice was heard."
    if voices is VoiceCount.ONE:
        return one
    if voices is VoiceCount.UNSORTABLE:
        return _unsorted(
            opened, unnamed, "each recording holds too little speech to say whose it is"
        )
    found = find_speakers(
        [*sorted_before, *unnamed],
        count=count,
        segmenter=segmenter,
        encoder=whisper_folder(opened),
        seed=opened.seed,
    )
    if found.doubt:
        return _unsorted(opened, unnamed, found.doubt)
    if len(found.speakers) < 2 and not is_known:
        return one
    turns = {r.name: found.turns.get(r.name, Annotation()) for r in unnamed}
    opened.update(
        [with_turns_found(r, turns[r.name]) if turns[r.name] else _apart(r) for r in unnamed],
    )
    return (
        f"Nothing names the speakers, and {counted(len(found.speakers), 'voice')} were told apart: "
        f"{some(found.speakers, 8)}. To hear, name and correct them, run `speechmani speakers`."
    )


def _unsorted(opened: OpenCorpus, unnamed: Sequence[Recording], cause: str) -> str:
    opened.update([_apart(recording) for recording in unnamed])
    warn(
        f"Several voices were heard, but {cause}. So each recording is taken on its own, and no "
        f"measurement is normalised by speaker. {HOW_TO_NAME}"
    )
    return "Several voices were heard, which could not be sorted."


def _apart(recording: Recording) -> Recording:
    name = str(PurePosixPath(recording.name).with_suffix(""))
    return replace(recording, speaker=name, speaker_status="unsorted")
