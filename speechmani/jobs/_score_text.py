"""Score any tool's text against reference transcripts."""

from collections.abc import Iterator, Mapping, Sequence

from speechmani.base import Segment, SpeechmaniError, StrPath
from speechmani.phones import TextScores, score_texts

Utterances = Mapping[str, Sequence[Segment]]


def text_scores(
    references: Utterances, hypotheses: Utterances, pairs: Mapping[str, str], hyp: StrPath
) -> TextScores:
    """A recording is scored as one text, so that it does not matter where utterances were cut."""
    texts = [t for name in pairs for t in _scored(references[name], hypotheses[pairs[name]])]
    if not texts:
        raise SpeechmaniError(
            f"{hyp}: wherever the reference has text, that text was given or checked, so there is "
            "no draft to score. Score against transcripts that were kept out of the corpus, or "
            "run `speechmani evaluate`, which holds some out for you."
        )
    return score_texts(*zip(*texts, strict=True))


def _scored(
    reference: Sequence[Segment], hypothesis: Sequence[Segment]
) -> Iterator[tuple[str, str]]:
    """Leave out what a person wrote, and drafts of time that the reference does not cover."""
    written = [each for each in hypothesis if each.is_trusted]
    said = [each for each in reference if not any(_mostly_share(each, s) for s in written)]
    drafts = (each for each in hypothesis if not each.is_trusted)
    heard = [each for each in drafts if any(_mostly_share(each, s) for s in said)]
    if said:
        yield " ".join(each.label for each in said), " ".join(each.label for each in heard)


def _mostly_share(first: Segment, second: Segment) -> bool:
    shared_s = min(first.end, second.end) - max(first.start, second.start)
    return 2 * shared_s >= min(first.duration_s, second.duration_s)
