"""The page that `transcribe` writes, and that `evaluate` writes of transcripts."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from matplotlib.ticker import FuncFormatter, NullLocator, PercentFormatter

from speechmani.base import Segment
from speechmani.corpus import Annotation, Corpus
from speechmani.phones import TextEvaluation, TextModel
from speechmani.report._figures import Picture, drawing
from speechmani.report._page import spread_over, write_page
from speechmani.report._strips import MOST_STRIPS, strip

MOST_NEW_WORDS = 200
FEW_WORDS = 200


def write_transcription_report(
    path: Path,
    corpus: Corpus,
    annotations: Mapping[str, Annotation],
    model: TextModel,
    new_words: Counter[str],
) -> None:
    recordings, evaluation = {each.name: each for each in corpus.recordings}, model.evaluation
    counts, drafted_s, surest = dict[str, int](), 0.0, dict[str, tuple[str, Segment]]()
    for file, annotation in annotations.items():
        counts[file] = len(drafts := _guesses(annotation.utterances))
        drafted_s += sum(draft.duration_s for draft in drafts)
        for word in (each for each in _guesses(annotation.words) if each.label in new_words):
            _, best = surest.get(word.label, (file, word))
            if (word.confidence or 0) >= (best.confidence or 0):
                surest[word.label] = file, word
    listed = sorted(new_words, key=lambda w: (-new_words[w], -(surest[w][1].confidence or 0)))
    strips, files = [], list(counts)
    for number, place in spread_over(list(counts.values()), MOST_STRIPS):
        annotation = annotations[files[number]]
        draft = _guesses(annotation.utterances)[place]
        own = annotation.of(draft.speaker)
        tiers = {"text": own.utterances, "words": own.words, "phones": own.phones}
        strips.append(strip(recordings[files[number]], draft.start, tiers, lead_in_s=0))
    expected = evaluation.expected
    write_page(
        path,
        "transcribe.html",
        corpus=corpus,
        credit=model.credit,
        evaluation=evaluation,
        errors=expected and expected.rates,
        is_rough=bool(expected and expected.reference_words < FEW_WORDS),
        curve=_curve(evaluation) if len(evaluation.curve) > 2 else None,
        drafts=sum(counts.values()),
        drafted_s=drafted_s,
        new_words=[(word, new_words[word], *surest[word]) for word in listed],
        most_new_words=MOST_NEW_WORDS,
        strips=strips,
    )


def _guesses(items: Sequence[Segment]) -> list[Segment]:
    return [each for each in items if each.source == "predicted"]


def _curve(evaluation: TextEvaluation) -> Picture:
    *alone, last = evaluation.curve
    minutes = [point.transcribed_s / 60 for point in alone]
    with drawing(6.5, 3.4) as picture:
        axes = picture.figure.subplots()
        for name, final in last.scores.rates.items():
            errors = [point.scores.rates.get(name, final) for point in alone]
            (line,) = axes.plot(minutes, errors, "o-", label=name)
            axes.plot(minutes[-1], final, "*", markersize=12, color=line.get_color())
        axes.set(xscale="log", xticks=minutes, ylim=(0, None))
        axes.set(xlabel="transcribed minutes", ylabel="errors")
        axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{float(f'{value:.2g}'):g}"))
        axes.xaxis.set_minor_locator(NullLocator())
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return picture
