"""The whole workflow on a synthetic corpus."""

from dataclasses import dataclass
from pathlib import Path

from speechmani.base import SpeechmaniError, StrPath
from speechmani.corpus import output_folder, read_corpus
from speechmani.jobs._evaluate import evaluate
from speechmani.jobs._label import label
from speechmani.jobs._synth import synth
from speechmani.phones import Evaluation, Scores, score_segments
from speechmani.report import REPORT_NAME, write_demo_report

PHONES = "i ɛ a o u m n s ʃ"
SPEAKERS = 6
UTTERANCES = 3
LABELLED = 4


@dataclass(frozen=True)
class DemoResult:
    """Of the `recordings`, `labelled` kept their labels. `scores` are on all the others."""

    recordings: int
    labelled: int
    scores: Scores
    evaluation: Evaluation
    report: Path


def demo(out: StrPath = "speechmani-demo", *, seed: int = 0, overwrite: bool = False) -> DemoResult:
    """Synthesize speech from tubes of several lengths, hide most labels, label it and evaluate.

    `out` gets the corpus in ``recordings``, its hidden labels in ``hidden``, what `label` and
    `evaluate` wrote in ``results`` and ``evaluation``, and a report that leads to them.

    >>> from speechmani.jobs import demo
    >>> demo("tour").scores.phone_error_rate < 0.2
    True
    """
    folder = Path(out)
    is_earlier_demo = (folder / "hidden").is_dir() and (folder / "recordings/speakers.csv").exists()
    if folder.is_dir() and any(folder.glob("[!.]*")) and not is_earlier_demo:
        raise SpeechmaniError(f"{folder}: this folder holds other files. Choose a new one.")
    with output_folder(folder, overwrite=overwrite) as stage:
        corpus = stage / "recordings"
        synth(corpus, PHONES, speakers=SPEAKERS, utterances=UTTERANCES, seed=seed)
        recordings = read_corpus(corpus).recordings
        labelled = recordings[::UTTERANCES][:LABELLED]
        hidden = [recording for recording in recordings if recording not in labelled]
        for recording in hidden:
            name = Path(recording.name).with_suffix(".TextGrid")
            (stage / "hidden" / name).parent.mkdir(parents=True, exist_ok=True)
            (corpus / name).rename(stage / "hidden" / name)

        found = label(corpus, stage / "results", features="mfcc", seed=seed).segments
        predicted = [found[recording.name] for recording in hidden]
        scores = score_segments([recording.segments for recording in hidden], predicted)
        evaluation = evaluate(corpus, stage / "evaluation", features="mfcc", seed=seed)
        assert isinstance(evaluation, Evaluation)  # The corpus has labels, and no transcript.
        write_demo_report(stage / REPORT_NAME, labelled, hidden, predicted, scores, evaluation)
    return DemoResult(len(recordings), len(labelled), scores, evaluation, folder / REPORT_NAME)
