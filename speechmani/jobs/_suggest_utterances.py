"""Choose the utterances that are most worth transcribing, and lay them out as a table."""

from collections.abc import Sequence
from pathlib import Path

from speechmani.base import Segment, SpeechmaniError, counted, step, warn
from speechmani.corpus import Recording, Token, read_samples, write_audio, write_table
from speechmani.jobs._open_corpus import OpenCorpus
from speechmani.jobs._text_models import learn_to_transcribe
from speechmani.phones import Transcriber, most_instructive

UTTERANCES_NAME = "utterances.csv"

_COLUMNS = ("file", "start", "end", "speaker", "text", "draft", "sound")


def refuse_existing_table(folder: Path) -> None:
    if (table := folder / UTTERANCES_NAME).exists():
        raise SpeechmaniError(
            f"{table}: this may hold your transcripts, so it is never replaced. Give each round a "
            "new folder."
        )


def suggest_utterances(
    opened: OpenCorpus, transcriber: Transcriber, budget: int, folder: Path
) -> tuple[Token, ...]:
    """Write the table and a sound for each row to `folder`."""
    learn_to_transcribe(opened, transcriber)
    with step("Choosing utterances"):
        drafts = transcriber.drafts()
        numbers = most_instructive([draft for _, draft in drafts], budget)
    chosen = [(drafts[number][0], drafts[number][1].utterances[0]) for number in numbers]
    if not chosen:
        raise SpeechmaniError(
            f"{opened.corpus.root}: there is nothing to suggest: all its speech is transcribed. "
            "Add untranscribed recordings."
        )
    if len(chosen) < budget:
        warn(f"{opened.corpus.root}: has only {counted(len(chosen), 'utterance')} left.")
    with step("Writing the table"):
        _write(folder, chosen, opened.whole.recordings)
    return tuple(Token.of(recording, draft) for recording, draft in chosen)


def _write(
    folder: Path, chosen: Sequence[tuple[Recording, Segment]], whole: Sequence[Recording]
) -> None:
    """A table replaces its recordings' transcripts, so it ends with those that they have."""
    rows: list[list[object]] = []
    for number, (recording, draft) in enumerate(chosen, start=1):
        place, rate, sound = (
            Token.of(recording, draft),
            recording.sample_rate,
            f"utterance-{number:04}.wav",
        )
        write_audio(folder / sound, read_samples(recording, draft.start, draft.end, rate), rate)
        times = round(place.start, 4), round(place.end, 4)
        rows.append([place.file, *times, place.speaker, "", draft.label, sound])
    files = {recording.file for recording, _ in chosen}
    for recording in (each for each in whole if each.name in files):
        rows += (
            [recording.name, s.start, s.end, s.speaker or recording.speaker, s.label, "", ""]
            for s in recording.utterances
            if s.label and s.is_trusted
        )
    write_table(folder / UTTERANCES_NAME, _COLUMNS, rows)
