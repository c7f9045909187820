"""Measure how well a corpus would be labelled."""

import math
from collections import Counter
from pathlib import Path
from typing import Unpack

from speechmani.base import (
    EvaluatingOptions,
    SpeechmaniError,
    StrPath,
)
from speechmani.corpus import output_folder, write_table
from speechmani.jobs._learning import frames_to_learn_from
from speechmani.jobs._open_corpus import OpenCorpus
from speechmani.jobs._text_models import is_about_text, learn_to_transcribe, transcriber_for
from speechmani.jobs._transcripts import open_transcribed
from speechmani.phones import Evaluation, TextEvaluation, cross_validate, require_two_phones
from speechmani.phones import Trial as Trial
from speechmani.report import REPORT_NAME, write_evaluation_report, write_transcription_report

TRIALS_NAME = "trials.csv"

_TRIAL_COLUMNS = ("learner", "fold", "share", "draw", "labelled_tokens", "labelled_s")
_TOKEN_MEASURES = ("token_accuracy",)
_TEXT_MEASURES = ("word_error_rate", "character_error_rate", "tone_error_rate")
_TIME_MEASURES = ("phone_error_rate", "frame_accuracy", "boundary_f1", "r_value")


def evaluate(
    corpus: StrPath, out: StrPath, *, overwrite: bool = False, **options: Unpack[EvaluatingOptions]
) -> Evaluation | TextEvaluation:
    """Cross-validate on the labels of `corpus`, and write a report and ``trials.csv`` to `out`.

    Whole speakers are held out where several have labels, else recordings, else stretches of time,
    in up to four folds. Held-out audio is in no graph. Each fold learns from a ninth, a third
    and all of its labels, with the unlabelled audio and without it. The labels of a worksheet are
    learned from and never tested on, since they are not a fair sample.

    Given `spelling`, `dictionary` or `text`, or transcripts and no labels, it learns as
    `transcribe` does, and gives the errors of words, characters and tones on held-out utterances.

    >>> from speechmani.jobs import evaluate, synth
    >>> _ = synth("recordings", "i a s", speakers=1, utterances=2)
    >>> evaluation = evaluate("recordings", "evaluation")
    >>> evaluation.held_out, evaluation.scores.token_accuracy > evaluation.chance
    ('recordings', True)
    """
    folder = Path(out)
    staged = output_folder(folder, [TRIALS_NAME, REPORT_NAME], overwrite=overwrite)
    with open_transcribed(corpus, options, EvaluatingOptions) as opened, staged as stage:
        if is_about_text(opened.corpus.recordings, options):
            return _evaluate_text(opened, options, stage)
        require_two_phones(opened.corpus.recordings, opened.corpus.root)
        frames, learning = frames_to_learn_from(opened, options)
        evaluation, folds, examples = cross_validate(frames, opened.corpus, learning)
        _write_trials(stage / TRIALS_NAME, evaluation)
        write_evaluation_report(
            stage / REPORT_NAME,
            opened.corpus,
            evaluation,
            folds,
            examples,
            learning.prior.credit if learning.prior else "",
        )
    return evaluation


def _evaluate_text(opened: OpenCorpus, options: EvaluatingOptions, stage: Path) -> TextEvaluation:
    model = learn_to_transcribe(opened, transcriber_for(options)).model_
    if not model.evaluation.curve:
        raise SpeechmaniError(
            f"{opened.corpus.root}: too few utterances are transcribed to hold some out. "
            "Transcribe ten or more."
        )
    rows = []
    for point in model.evaluation.curve:
        rates = (getattr(point.scores, measure) for measure in _TEXT_MEASURES)
        cells = [None if math.isnan(rate) else round(rate, 4) for rate in rates]
        learner = "semi-supervised" if point.with_bare_audio else "supervised"
        rows.append([learner, round(point.transcribed_s, 3), *cells])
    write_table(stage / TRIALS_NAME, ("learner", "transcribed_s", *_TEXT_MEASURES), rows)
    write_transcription_report(stage / REPORT_NAME, opened.whole, {}, model, Counter())
    return model.evaluation


def _write_trials(path: Path, evaluation: Evaluation) -> None:
    measures = _TOKEN_MEASURES if evaluation.tokens_only else _TIME_MEASURES + _TOKEN_MEASURES
    rows = []
    for trial in evaluation.trials:
        labels = [trial.share, trial.draw, trial.labelled_tokens, round(trial.labelled_s, 3)]
        for learner, scores in ("semi-supervised", trial.scores), ("supervised", trial.baseline):
            values = (getattr(scores, measure) for measure in measures)
            cells = [None if math.isnan(value) else round(value, 4) for value in values]
            rows.append([learner, trial.fold, *labels, *cells])
    write_table(path, _TRIAL_COLUMNS + measures, rows)
