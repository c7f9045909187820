"""How many actions it takes to correct a draft, for a user who is replayed from the true labels."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from common.corpora import timit_folds, timit_recordings, unlabelled
from common.error_estimates import FEWEST_FOR_ESTIMATE, Estimate, estimates_row, outcomes
from common.recipe import Recipe, run
from matplotlib.figure import Figure
from rapidfuzz.distance import Levenshtein

from speechmani import PhoneLabeller, read_corpus
from speechmani.base import PAUSE, Segment
from speechmani.corpus import is_silence, overlay
from speechmani.editor import Outcome
from speechmani.phones import next_stretch

GOAL = 0.9
TOLERANCE_S = 0.02
REFITS = 40
"""The editor refits after every edit. The replay saves time by doing so about this often in all."""

Tiers = dict[str, list[Segment]]
Curve = list[tuple[int, float]]
"""The actions taken so far, and the share of the corpus's phones that are then right."""


def main(recipe: Recipe) -> None:
    names = ("haw",) if recipe.quick else ("ell", "haw", "tsw")
    corpora = {f"V: {name}": read_corpus(recipe.corpus("voxangeles") / name) for name in names}
    if not recipe.quick:
        folder = recipe.corpus("timit-sample")
        training = timit_folds(timit_recordings(folder))[0].train
        corpora["T"] = replace(read_corpus(folder), recordings=training)

    rows, figure = [], Figure((3 * len(corpora), 3), layout="constrained")
    estimates: dict[str, list[Estimate]] = {}
    panels = figure.subplots(1, len(corpora), squeeze=False, sharey=True)[0]
    for axes, (name, corpus) in zip(panels, corpora.items(), strict=True):
        truth = {r.name: tiled(r.segments, r.duration_s) for r in corpus.recordings if r.segments}
        inventory = sorted({s.label for tier in truth.values() for s in tier} - {PAUSE})
        bare = tuple(unlabelled(each) for each in corpus.recordings if each.name in truth)
        labeller = PhoneLabeller(inventory=inventory).fit(replace(corpus, recordings=bare))
        estimates[name] = []
        curves = {
            "from nothing": in_file_order(truth, {name: [] for name in truth}),
            "file order": in_file_order(truth, draft_of(labeller)),
            "Next": following_next(truth, labeller, 3 if recipe.quick else REFITS, estimates[name]),
        }
        needed = {}
        for way, steps in curves.items():
            actions, right = np.array(until_goal(steps)).T
            needed[way] = int(actions[-1])
            axes.plot(actions, 100 * right, label=way)
        axes.set(title=name, xlabel="actions")
        rows.append(
            {"corpus": name, "phones": sum(len(spoken(tier)) for tier in truth.values()), **needed}
            | {f"Next / {way}": f"{needed['Next'] / needed[way]:.2f}" for way in list(curves)[:2]}
        )
    panels[0].set(ylabel="phones right (%)")
    panels[0].legend()
    recipe.figure(figure)
    recipe.table(
        f"Actions until {GOAL:.0%} of a corpus's phones are right (one minus the phone error "
        f"rate), from an inventory and no labels. A relabelling, a split, a merge and moving a "
        f"boundary that is over {1000 * TOLERANCE_S:.0f} ms off are one action each. `file "
        f"order` corrects the first draft with no refitting. `Next` follows the editor's choice "
        f"and refits. T is the training speakers of the first fold.",
        rows,
    )
    if rows := [estimates_row(name, own) for name, own in estimates.items() if own]:
        recipe.table(
            f"The editor's estimate of the error rate of the unchecked phones (%), after each "
            f"stretch of that replay from {FEWEST_FOR_ESTIMATE} checked guesses on. Distances "
            f"from the truth are in points.",
            rows,
        )


def tiled(segments: Sequence[Segment], duration_s: float) -> list[Segment]:
    return overlay([Segment(0, duration_s, PAUSE)], spoken(segments))


def spoken(segments: Sequence[Segment]) -> list[Segment]:
    return [each for each in segments if not is_silence(each.label)]


def labels_of(segments: Sequence[Segment]) -> list[str]:
    return [PAUSE if is_silence(each.label) else each.label for each in segments]


def draft_of(labeller: PhoneLabeller) -> Tiers:
    return {name: list(tier) for name, tier in labeller.label_corpus().items()}


def share_right(truth: Tiers, draft: Tiers) -> float:
    pairs = [(labels_of(spoken(truth[name])), labels_of(spoken(draft[name]))) for name in truth]
    return 1 - sum(Levenshtein.distance(*pair) for pair in pairs) / sum(len(t) for t, _ in pairs)


def actions_between(draft: Sequence[Segment], truth: Sequence[Segment]) -> int:
    """A missing phone takes a split and a label, a missing pause a split, an extra one a merge."""
    actions, paired = 0, []
    for step in Levenshtein.opcodes(labels_of(draft), labels_of(truth)):
        ours, theirs = draft[step.src_start : step.src_end], truth[step.dest_start : step.dest_end]
        if step.tag == "insert":
            actions += len(theirs) + len(spoken(theirs))
        elif step.tag != "equal":
            actions += len(ours)
        paired += zip(ours, theirs, strict=False)
    return actions + sum(
        before.end == after.start
        and true_before.end == true_after.start
        and abs(before.end - true_before.end) > TOLERANCE_S + 1e-6
        for (before, true_before), (after, true_after) in pairwise(paired)
    )


def centred_in(segments: Sequence[Segment], start: float, end: float) -> list[Segment]:
    return [each for each in segments if start <= (each.start + each.end) / 2 < end]


def in_file_order(truth: Tiers, draft: Tiers) -> Iterator[tuple[int, float]]:
    yield 0, share_right(truth, draft)
    for name, tier in truth.items():
        actions, draft[name] = actions_between(draft[name], tier), tier
        yield actions, share_right(truth, draft)


def following_next(
    truth: Tiers, labeller: PhoneLabeller, refits: int, estimates: list[Estimate]
) -> Iterator[tuple[int, float]]:
    """It also adds to `estimates`, each time that the editor would show one."""
    found: list[Outcome] = []
    draft, checked, passed = draft_of(labeller), {name: [] for name in truth}, []
    between_refits, unlearned = sum(map(len, truth.values())) / refits / 2, 0
    yield 0, share_right(truth, draft)
    while place := next_stretch(draft, passed):
        name, start, end = place
        if not (
            right := [s for s in centred_in(truth[name], start, end) if s not in checked[name]]
        ):
            passed.append(place)
            continue
        seen = centred_in(draft[name], right[0].start, right[-1].end)
        guesses = [each for each in spoken(seen) if not each.is_trusted]
        found += outcomes(guesses, labels_of(spoken(right)), unchecked(draft))
        draft[name] = overlay([each for each in draft[name] if each not in seen], right)
        checked[name] = overlay(checked[name], right)
        if (unlearned := unlearned + len(right)) >= between_refits:
            draft, unlearned = draft_of(labeller.update(checked)), 0
        if len(found) >= FEWEST_FOR_ESTIMATE:
            estimates.append(estimate(truth, draft, found))
        yield actions_between(seen, right), share_right(truth, draft)


def unchecked(draft: Tiers) -> list[Segment]:
    return [each for tier in draft.values() for each in spoken(tier) if not each.is_trusted]


def estimate(truth: Tiers, draft: Tiers, found: Sequence[Outcome]) -> Estimate:
    """What is checked is right, so all the errors lie in the rest."""
    left, every = unchecked(draft), sum(len(spoken(tier)) for tier in draft.values())
    errors = (1 - share_right(truth, draft)) * sum(len(spoken(tier)) for tier in truth.values())
    return Estimate.of(found, every - len(left), left, errors)


def until_goal(steps: Iterator[tuple[int, float]]) -> Curve:
    curve, total = [], 0
    for actions, right in steps:
        curve.append((total := total + actions, right))
        if right >= GOAL:
            return curve
    raise RuntimeError("Every stretch was checked, and the goal was not reached.")


if __name__ == "__main__":
    run(main)
