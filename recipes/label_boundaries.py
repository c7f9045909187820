"""What the boundary network is worth to `label`: the same phones, placed with it and without it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from common.alignment import errors_ms, within_20_ms
from common.continuous import draw_labels
from common.corpora import Fold, timit_folds, timit_recordings, unlabelled
from common.recipe import Recipe, run
from matplotlib.figure import Figure

from speechmani import Segment, read_corpus
from speechmani.corpus import Inventory, is_silence
from speechmani.features import Whisper, extract_frames
from speechmani.phones import Learning, Trainer, load_prior

COUNTS = (0, 10)
SAME_PHONE_MS = 150
"""A phone of the right name that is further off than this is taken for another token."""


def main(recipe: Recipe) -> None:
    folds = {}
    for language in ("haw",) if recipe.quick else ("ell", "haw", "tsw"):
        found = read_corpus(recipe.corpus("voxangeles") / language).recordings
        words = tuple(each for each in found if each.segments)
        folds[language] = Fold(words[::2], words[1::2])
    if not recipe.quick:
        folds["T, first fold"] = timit_folds(timit_recordings(recipe.corpus("timit-sample")))[0]
    rows, figure = [], Figure((6, 3.5), layout="constrained")
    axes = figure.subplots(subplot_kw={"xlabel": "error (ms)", "xlim": (0, 60)})
    for name, fold in folds.items():
        for count, both in boundary_errors(fold).items():
            rows.append({"Corpus": name, "Labelled recordings": count})
            for way, errors in zip(("without", "with"), both, strict=True):
                rows[-1][f"Mean error {way} (ms)"] = f"{abs(errors).mean():.1f}"
                rows[-1][f"Within 20 ms {way} (%)"] = f"{within_20_ms(errors):.1f}"
                axes.ecdf(abs(errors), color="C0" if way == "with" else "C1", alpha=0.5)
    recipe.figure(figure)
    recipe.table(
        "The errors of the starts and ends of the phones that `label` names rightly, without the "
        "boundary network and with it. The inventory is given.",
        rows,
    )


def boundary_errors(fold: Fold) -> dict[int, np.ndarray]:
    recordings = [*fold.train, *fold.test]
    frames, test = extract_frames(recordings, Whisper()), list(map(unlabelled, fold.test))
    inventory = Inventory.of(sorted({s.label for each in recordings for s in each.segments}))
    learning = Learning(inventory=inventory, prior=load_prior("field"))
    trainer, found = Trainer(frames, list(map(unlabelled, fold.train)), learning), {}
    for count in COUNTS:
        model = trainer.on(draw_labels(fold.train, count, 0)).model(True, calibrate=False)
        plain, both = replace(model, speech=replace(model.speech, refinement=None)), []
        for tiers in plain.label(frames, test), model.label(frames, test):
            pairs = zip(fold.test, tiers, strict=True)
            both.append(np.vstack([errors_ms(spoken(r.segments), spoken(t)) for r, t in pairs]))
        found[count] = np.array(both)[:, abs(both[0]) < SAME_PHONE_MS]
    return found


def spoken(segments: Sequence[Segment]) -> list[Segment]:
    return [segment for segment in segments if not is_silence(segment.label)]


if __name__ == "__main__":
    run(main)
