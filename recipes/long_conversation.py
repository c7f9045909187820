"""An hour of three Mboshi speakers: what `speakers` costs, and `transcribe` on its turns."""

import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from common import profiling
from common.conversations import RATE, conversation, errors, trimmed
from common.recipe import Recipe, run
from matplotlib.figure import Figure
from protocol_w import mboshi_language, phones
from rapidfuzz.distance import Levenshtein

from speechmani import Segment, jobs, read_corpus
from speechmani.corpus import Recording, Speller, write_audio

TRANSCRIBED = 30
HOUR_S = 3600


def main(recipe: Recipe) -> None:
    language, folder = mboshi_language(recipe), recipe.corpus("mboshi")
    # The test sentences make a conversation of their own, with which the hour opens.
    (opening, scored), (rest, later) = talk(language.test), talk(language.train)
    start_s, hour = len(opening) / RATE, np.r_[opening, rest][: HOUR_S * RATE]
    moved = (replace(t, start=t.start + start_s, end=t.end + start_s) for t in later)
    truth = scored + [turn for turn in moved if turn.start < HOUR_S]
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        short = diarized(opening, scored, scratch / "opening")
        long = diarized(hour, truth, scratch / "hour")
        recipe.table("`speakers` with nothing given and an empty cache.", [short, long])
        write_turns(scratch / "true" / "audio", opening, scored)

        given = {"spelling": folder / "spelling.txt", "text": [folder / "sentences.txt"]}
        transcribed = language.spread(10 if recipe.quick else TRANSCRIBED)
        model = scratch / "mboshi.model"
        language.fitted(transcribed, unlabelled="ignore", **given).save(model)
        heard = {
            "separate files in speaker folders": from_files(language.test, model, scratch),
            "their true turns": from_turns(scratch / "true", scored, model),
            "the turns found in the whole": from_turns(scratch / "hour", scored, model),
        }
    speller, rates = Speller(given["spelling"]), {}
    said = {each.name: phones(language.texts[each.name], speller) for each in language.test}
    for way, texts in heard.items():
        edits = (Levenshtein.distance(said[n], phones(texts.get(n, ""), speller)) for n in said)
        rates[way] = 100 * sum(edits) / sum(map(len, said.values()))
    recipe.table(
        f"The {len(said)} test sentences, transcribed by a model that learned from "
        f"{len(transcribed)} transcripts and the text.",
        [{"heard as": way, "phone error rate (%)": f"{rate:.1f}"} for way, rate in rates.items()],
    )
    figure = Figure((6, 2), layout="constrained")
    figure.subplots(subplot_kw={"xlabel": "phone error rate (%)"}).barh([*rates], [*rates.values()])
    recipe.figure(figure)


def talk(recordings: Sequence[Recording]) -> tuple[np.ndarray, list[Segment]]:
    """Each turn is labelled with the name of its sentence's file."""
    said: dict[str, list[Recording]] = {}
    for number in np.random.default_rng(0).permutation(len(recordings)):
        said.setdefault(recordings[number].speaker, []).append(recordings[number])
    sound, turns = conversation({name: list(map(trimmed, own)) for name, own in said.items()}, 0)
    return sound, [replace(turn, label=said[turn.speaker][int(turn.label)].name) for turn in turns]


def diarized(sound: np.ndarray, truth: Sequence[Segment], folder: Path) -> dict[str, str]:
    """Run `speakers` in a process of its own, whose start counts too."""
    write_audio(folder / "audio" / "talk.wav", sound, RATE)
    steps = profiling.measure("speakers", folder / "audio", folder / "out", folder / "cache")
    duration_s, cost = len(sound) / RATE, profiling.total(steps)
    [found] = read_corpus(folder / "audio", labels=folder / "out").recordings
    return {
        "minutes": f"{duration_s / 60:.0f}",
        "× real time": f"{duration_s / cost.seconds:.0f}",
        "× real time, in processor time": f"{duration_s / cost.processor_s:.0f}",
        "peak memory (GB)": f"{cost.private_gb:.2f}",
        "speakers found": f"{len(found.annotation.speakers)}",
        "wrong speaker (%)": f"{errors(truth, found.turns, ()).wrong:.1f}",
    }


def from_files(sentences: Sequence[Recording], model: Path, scratch: Path) -> dict[str, str]:
    for each in sentences:
        write_audio(scratch / "files" / f"{each.name}.wav", trimmed(each), RATE)
    found = jobs.transcribe(scratch / "files", scratch / "of files", model=model).utterances
    return {
        name.removesuffix(".wav"): " ".join(s.label for s in own) for name, own in found.items()
    }


def write_turns(folder: Path, sound: np.ndarray, turns: Sequence[Segment]) -> None:
    write_audio(folder / "talk.wav", sound, RATE)
    lines = (f"SPEAKER talk 1 {t.start} {t.duration_s} <NA> <NA> {t.speaker}\n" for t in turns)
    (folder / "talk.rttm").write_text("".join(lines), "utf-8")


def from_turns(folder: Path, truth: Sequence[Segment], model: Path) -> Mapping[str, str]:
    """Each word counts for the sentence at its time. Those after the last are not scored."""
    [found] = jobs.transcribe(folder / "audio", folder / "out", model=model).annotations.values()
    starts, ends = np.array([(each.start, each.end) for each in truth]).T
    words: dict[str, list[Segment]] = {}
    for word in (word for word in found.words if word.label and word.start < ends.max()):
        middle = (word.start + word.end) / 2
        outside_s = np.maximum(np.maximum(starts - middle, middle - ends), 0)
        # In overlap, the word's turn decides between the two sentences.
        own = [t for t in found.turns if t.speaker == word.speaker and t.start <= middle <= t.end]
        shared = sum(np.minimum(ends, t.end) - np.maximum(starts, t.start) for t in own)
        sentence = truth[int(np.argmin(outside_s - 0.05 * shared / (ends - starts)))]
        words.setdefault(sentence.label, []).append(word)
    return {
        name: " ".join(word.label for word in sorted(own, key=lambda word: word.start))
        for name, own in words.items()
    }


if __name__ == "__main__":
    run(main)
