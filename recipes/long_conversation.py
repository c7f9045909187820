"""An hour of three Mboshi speakers: what `speakers` costs, and transcribing from its turns."""

import argparse
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil
from common import profiling
from common.conversations import RATE, conversation, errors, trimmed
from common.recipe import Recipe, run
from protocol_w import Language, phones
from rapidfuzz.distance import Levenshtein

from speechmani import Segment, Transcriber, read_corpus
from speechmani.corpus import Corpus, Recording, Speller, by_turn, read_table, write_audio
from speechmani.features import extract_frames

TRANSCRIBED = 100


def main(recipe: Recipe) -> None:
    folder = recipe.corpus("mboshi")
    table = read_table(folder / "transcripts.tsv", ["file", "set", "text"])
    corpus, texts = read_corpus(folder / "audio"), {row["file"]: row["text"] for row in table}
    if recipe.quick:
        corpus = replace(corpus, recordings=corpus.recordings[::30])
    language = Language(corpus, texts, {row["file"] for row in table if row["set"] == "test"})
    # The test sentences make a conversation of their own, which comes first.
    (opening, scored), (rest, later) = (talk(each) for each in (language.test, language.train))
    start_s = len(opening) / RATE
    truth = scored + [replace(t, start=t.start + start_s, end=t.end + start_s) for t in later]
    with tempfile.TemporaryDirectory() as name:
        scratch, rows = Path(name), []
        for part, sound, turns in (
            ("short", opening, scored),
            ("long", np.r_[opening, rest], truth),
        ):
            write_audio(scratch / part / "talk.wav", sound, RATE)
            began, out = _children_s(), scratch / f"{part}-turns"
            cost = profiling.total(
                profiling.measure("speakers", scratch / part, out, scratch / "cache")
            )
            processor_s = _children_s() - began
            found = read_corpus(scratch / part, labels=out)
            wrong = errors(turns, found.recordings[0].turns, ())
            rows.append(
                {
                    "minutes": f"{len(sound) / RATE / 60:.0f}",
                    "× real time, in processor time": f"{len(sound) / RATE / processor_s:.0f}",
                    "peak memory (GB)": f"{cost.private_gb:.2f}",
                    "speakers found": len(found.recordings[0].annotation.speakers),
                    "wrong speaker (%)": f"{wrong.wrong:.1f}",
                }
            )
        recipe.table("`speakers` with nothing given and an empty cache, start-up included.", rows)

        rules, model = folder / "spelling.txt", recipe.arguments.model
        given = {"spelling": rules, "text": [folder / "sentences.txt"], "unlabelled": "ignore"}
        size = 10 if recipe.quick else TRANSCRIBED
        transcriber = (
            Transcriber.load(model) if model else language.fitted(language.spread(size), **given)
        )
        turns = [each for each in by_turn(found).recordings if each.offset_s < start_s - 0.5]
        ways = {
            "separate files in speaker folders": language.test,
            "the turns found in the long recording": turns,
        }
        rows, speller = [], Speller(rules)
        for way, recordings in ways.items():
            heard = drafts(transcriber, recordings)
            heard = heard if recordings is language.test else by_sentence(heard, turns, scored)
            pairs = [
                (
                    phones(texts[r.name], speller),
                    phones(" ".join(w.label for w in heard.get(r.name, ())), speller),
                )
                for r in language.test
            ]
            rate = sum(Levenshtein.distance(*p) for p in pairs) / sum(len(a) for a, _ in pairs)
            rows.append({"heard as": way, "phone error rate (%)": f"{100 * rate:.1f}"})
        recipe.table(f"The {len(language.test)} test sentences, transcribed by one model.", rows)


def talk(recordings: Sequence[Recording]) -> tuple[np.ndarray, list[Segment]]:
    """Each turn is labelled with the name of its sentence's file."""
    said: dict[str, list[Recording]] = {}
    for number in np.random.default_rng(0).permutation(len(recordings)):
        said.setdefault(recordings[number].speaker, []).append(recordings[number])
    sound, turns = conversation({name: list(map(trimmed, own)) for name, own in said.items()}, 0)
    return sound, [replace(turn, label=said[turn.speaker][int(turn.label)].name) for turn in turns]


def drafts(transcriber: Transcriber, recordings: Sequence[Recording]) -> dict[str, list[Segment]]:
    corpus = Corpus.from_recordings(recordings)
    transcriber.listen(corpus, extract_frames(corpus.recordings, transcriber.front_end))
    found = transcriber.transcribe_recordings(timed=False).annotations
    return {name: [word for word in each.words if word.label] for name, each in found.items()}


def by_sentence(
    heard: Mapping[str, Sequence[Segment]], turns: Sequence[Recording], truth: Sequence[Segment]
) -> dict[str, list[Segment]]:
    """Each word goes to the sentence at its time. In overlap, its turn decides between two."""
    starts, ends = np.array([(each.start, each.end) for each in truth]).T
    found: dict[str, list[Segment]] = {}
    for turn in turns:
        first, last = turn.offset_s, turn.offset_s + turn.duration_s
        shared = np.minimum(ends, last) - np.maximum(starts, first)
        for word in heard.get(turn.name, ()):
            middle = first + (word.start + word.end) / 2
            outside_s = np.maximum(np.maximum(starts - middle, middle - ends), 0)
            sentence = truth[int(np.argmin(outside_s - 0.05 * shared / (ends - starts)))]
            found.setdefault(sentence.label, []).append(replace(word, start=middle, end=middle))
    return {name: sorted(words, key=lambda word: word.start) for name, words in found.items()}


def _children_s() -> float:
    times = psutil.Process().cpu_times()
    return times.children_user + times.children_system


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", type=Path, help="made by `train` from no test sentence")


if __name__ == "__main__":
    run(main, add_arguments)
