"""An hour of audio with one transcript, whole and damaged; and labelling from transcripts alone."""

import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import numpy as np
import soundfile
from common.alignment import (
    RATE,
    Spoken,
    errors_ms,
    within_20_ms,
    write_dictionary,
    write_transcribed,
)
from common.continuous import ERROR, draw_labels, measure
from common.corpora import Fold, timit_folds, timit_recordings
from common.profiling import measure as measure_cost
from common.profiling import total
from common.recipe import Recipe, mean_and_spread, run
from matplotlib.figure import Figure

from speechmani import PhoneLabeller, Segment, jobs, read_corpus
from speechmani.corpus import Recording, TierKey, is_silence, overlapping, read_samples, read_table
from speechmani.features import extract_frames
from speechmani.phones import load_model

DAMAGE, NEAR_S = 0.02, 0.3


def main(recipe: Recipe) -> None:
    timit = timit_recordings(recipe.corpus("timit-sample"))
    utterances = read_corpus(recipe.corpus("arctic-slt")).recordings[: 60 if recipe.quick else None]
    with tempfile.TemporaryDirectory() as scratch:
        one_long_file(recipe, [as_words(each) for each in utterances], timit, Path(scratch))
        if not recipe.quick:
            found = [
                labelled(f, n, Path(scratch, str(n))) for n, f in enumerate(timit_folds(timit))
            ]
            recipe.table(
                "Protocol T with 30 utterances and default options: phone error rate (%), one "
                "draw a fold, given their true boundaries or only their phones as a text.",
                [{way: mean_and_spread([each[way] for each in found]) for way in found[0]}],
            )


def as_words(recording: Recording) -> Spoken:
    """ARCTIC's labels have no words, so each run of phones is cut into words of four."""
    runs = [
        list(run)
        for quiet, run in groupby(recording.segments, lambda s: is_silence(s.label))
        if not quiet
    ]
    return Spoken(recording, [run[n : n + 4] for run in runs for n in range(0, len(run), 4)])


def one_long_file(
    recipe: Recipe, corpus: Sequence[Spoken], others: Sequence[Recording], scratch: Path
) -> None:
    apart = jobs.align(
        scratch / "apart", scratch / "a", dictionary=write_transcribed(scratch / "apart", corpus)
    )
    sounds = [read_samples(each.recording, 0, np.inf, RATE) for each in corpus]
    starts = np.cumsum([0, *map(len, sounds)]) / RATE
    words = []
    for each, start in zip(corpus, starts, strict=False):
        phones = iter(apart.tiers[str(Path(each.recording.name).with_suffix(".wav"))]["phones"])
        words += [[shifted(next(phones), start) for _ in word] for word in each.words]
    random, middle = np.random.default_rng(0), len(sounds) // 2
    extra = np.concatenate([read_samples(each, 0, np.inf, RATE) for each in others[:30]])[
        : 60 * RATE
    ]
    extra *= np.abs(sounds[0]).max() / np.abs(extra).max()
    later = [[shifted(s, 60 * (s.start > starts[middle])) for s in word] for word in words]
    fates = random.choice(
        ["kept", "deleted", "replaced"], len(words), p=[1 - 2 * DAMAGE, DAMAGE, DAMAGE]
    )
    said = [
        words[random.integers(len(words))] if f == "replaced" else w
        for w, f in zip(later, fates, strict=True)
    ]
    cases = {
        "whole": (sounds, words, words, np.full(len(words), "kept")),
        "damaged": ([*sounds[:middle], extra, *sounds[middle:]], later, said, fates),
    }
    rows, figure = [], Figure((8, 3), layout="constrained")
    axes = figure.subplots(
        subplot_kw={"xlabel": "time (min)", "ylabel": "difference (ms)", "ylim": (-100, 100)}
    )
    for name, (audio, truth, written, fate) in cases.items():
        row, times, errors = aligned_whole(scratch / name, audio, truth, written, fate)
        rows.append({"Transcript": name, **row})
        axes.plot(times / 60, errors, ",", label=name)
    axes.legend()
    recipe.figure(figure)
    recipe.table(
        f"{starts[-1] / 60:.0f} minutes of arctic-slt as one file with one text, against "
        f"aligning it file by file. The damaged text lacks {DAMAGE:.0%} of its words and has "
        f"{DAMAGE:.0%} replaced, and its audio has a minute of other speech. Only untouched "
        f"words are scored. A damaged word is reported if a disagreement lies within {NEAR_S} s "
        f"of it.",
        rows,
    )


def shifted(segment: Segment, seconds: float) -> Segment:
    return replace(segment, start=segment.start + seconds, end=segment.end + seconds)


def aligned_whole(
    folder: Path,
    audio: Sequence[np.ndarray],
    truth: Sequence[Sequence[Segment]],
    written: Sequence[Sequence[Segment]],
    fates: np.ndarray,
) -> tuple[dict[str, str], np.ndarray, np.ndarray]:
    folder.mkdir()
    soundfile.write(folder / "all.wav", np.concatenate(audio), RATE)
    entries = {f"w{n}": [s.label for s in written[n]] for n in np.flatnonzero(fates != "deleted")}
    (folder / "all.txt").write_text(" ".join(entries), "utf-8")
    dictionary, out = (
        write_dictionary(folder.with_suffix(".dict"), entries),
        folder.with_suffix(".out"),
    )
    cost = total(measure_cost("align", folder, out, folder / "cache", dictionary=str(dictionary)))
    [aligned] = read_corpus(folder, labels=out, keep_predictions=True).recordings
    tiers, found = aligned.annotation.tiers(), {}
    for word in aligned.words:
        found[word.label] = overlapping(tiers.get(TierKey(word.speaker, "phones"), []), word)
    kept = np.flatnonzero(fates == "kept")
    errors = np.vstack([errors_ms(truth[n], found.get(f"w{n}", ())) for n in kept])
    places = np.array(
        [row.interval() for row in read_table(out / "disagreements.csv", ["start", "end"])]
    ).reshape(-1, 2)
    reported = [
        (
            (places[:, 0] < truth[n][-1].end + NEAR_S) & (places[:, 1] > truth[n][0].start - NEAR_S)
        ).any()
        for n in np.flatnonzero(fates != "kept")
    ]
    row = {
        "Within 20 ms (%)": f"{within_20_ms(errors):.1f}",
        "Speakers found": f"{len(aligned.annotation.speakers)}",
        "Places reported": f"{len(places)}",
        "Damaged words reported": f"{sum(reported)} of {len(reported)}",
        "Time (s)": f"{cost.seconds:.0f}",
        "Memory (GB)": f"{cost.resident_gb:.2f}",
    }
    return row, np.array([s.start for n in kept for s in truth[n]]), errors[:, 0]


def labelled(fold: Fold, number: int, folder: Path) -> dict[str, float]:
    shown = draw_labels(fold.train, 30, number, 0)
    for each in shown:
        (path := folder / each.name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(each.path, path)
        if each.segments:
            said = (label for label, _ in groupby(segment.label for segment in each.segments))
            path.with_suffix(".txt").write_text(" ".join(said), "utf-8")
    jobs.train(folder, folder / "text.model", spelling="phones")
    corpus = replace(read_corpus(folder, transcribed=True), recordings=tuple(shown))
    PhoneLabeller().fit(corpus).save(folder / "times.model")
    errors = {}
    for way, file in (("True boundaries", "times.model"), ("Text alone", "text.model")):
        model = load_model(folder / file)
        errors[way] = measure(model, extract_frames(fold.test, model.front_end), fold.test)[ERROR]
    return errors


if __name__ == "__main__":
    run(main)
