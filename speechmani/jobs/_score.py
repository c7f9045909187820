"""Score any tool's labels against a reference."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

from speechmani.base import PAUSE, UNKNOWN, Segment, SpeechmaniError, StrPath, counted, warn
from speechmani.corpus import (
    FileError,
    Names,
    is_silence,
    overlay,
    read_phone_tiers,
    read_table,
    read_utterance_tiers,
    some,
)
from speechmani.jobs._score_text import text_scores
from speechmani.phones import TOLERANCE_S, Scores, TextScores, score_segments
from speechmani.phones import PhoneScore as PhoneScore
from speechmani.phones import Reliability as Reliability

Tiers = Mapping[str, Sequence[Segment]]

_MANY_INSERTIONS = 20


def score(
    ref: StrPath,
    hyp: StrPath,
    *,
    tier: str | int | None = None,
    hyp_tier: str | int | None = None,
    phone_map: StrPath | None = None,
    empty: Literal["unknown", "silence"] | None = None,
    tolerance_s: float = TOLERANCE_S,
    words: bool = False,
    strict: bool = False,
) -> Scores | TextScores:
    """Score the labels in `hyp` against those in `ref`. Each is a file or a folder.

    Files pair by relative path and stem. In `hyp` the tier ``predicted`` is scored where there is
    one, unless `hyp_tier` names another. An empty interval in `ref` is a pause, in which a phone is
    an error; with ``empty="unknown"`` it is not scored. Boundaries match within `tolerance_s`.
    Where `hyp` is a results folder, the labels that were given or checked there are not scored.

    With `words`, or if `ref` has transcripts and no phones, the text is scored instead: its words,
    characters and tones. `tier` and `hyp_tier` then name tiers of text.

    >>> from pathlib import Path
    >>> from speechmani.jobs import score
    >>> _ = Path("ref.txt").write_text("0.0\\t0.1\\ta\\n0.1\\t0.2\\tb\\n")
    >>> _ = Path("hyp.txt").write_text("0.0\\t0.11\\ta\\n0.11\\t0.2\\tp\\n")
    >>> score("ref.txt", "hyp.txt").phone_error_rate
    0.5
    """
    if empty not in (None, "unknown", "silence"):
        raise SpeechmaniError(f"--empty {empty}: choose unknown or silence.")
    if not 0 <= tolerance_s < 1:
        raise SpeechmaniError(
            f"--tolerance {tolerance_s:g}: this is in seconds. For 20 ms give 0.02."
        )
    if Path(ref).exists() and (words or (tier is None and hyp_tier is None)):
        names = [None if each is None else str(each) for each in (tier, hyp_tier)]
        said = read_utterance_tiers(ref, tier=names[0], unless_phones=not words, strict=strict)
        if words or said:
            return _score_text(said, ref, hyp, names[1], strict)
    references = read_phone_tiers(ref, tier=tier, phone_map=phone_map, strict=strict)
    hypotheses = read_phone_tiers(
        hyp,
        tier=tier if hyp_tier is None else hyp_tier,
        phone_map=phone_map,
        prefer_predicted=hyp_tier is None,
        strict=strict,
    )
    references = {
        name: tuple(s for s in segments if s.label != PAUSE or empty != "unknown")
        for name, segments in references.items()
        if any(segment.label != PAUSE for segment in segments)
    }
    if not references:
        raise SpeechmaniError(f"{ref}: every interval is empty. Choose another tier with --tier.")
    pairs = _paired(references, hypotheses, ref, hyp, strict)
    given = _given_in(Path(hyp).resolve())
    if given is None:
        copies = [name for name in pairs if _is_copy(references[name], hypotheses[pairs[name]])]
        _warn_of_copies(copies, len(pairs))
    else:
        references = _without_given({name: references[name] for name in pairs}, pairs, given, hyp)
        pairs = {name: pairs[name] for name in references}
    scores = score_segments(
        [references[name] for name in pairs],
        [hypotheses[name] for name in pairs.values()],
        partial=empty == "unknown",
        tolerance_s=tolerance_s,
    )
    is_mostly_insertions = scores.insertions > max(scores.reference_phones, _MANY_INSERTIONS)
    if empty is None and is_mostly_insertions and scores.empty_time_with_phone > 0.5:
        raise SpeechmaniError(
            f"{ref}: most of its empty time has phones in {hyp}, so it may be labelled only in "
            "part. If so, add --empty unknown. If that time is pauses, add --empty silence."
        )
    return scores


def _score_text(
    references: Tiers, ref: StrPath, hyp: StrPath, hyp_tier: str | None, strict: bool
) -> TextScores:
    hypotheses = read_utterance_tiers(hyp, tier=hyp_tier, strict=strict)
    for source, found in (ref, references), (hyp, hypotheses):
        if not found:
            raise SpeechmaniError(
                f"{source}: no text found. Give transcripts, or a table of `file` and `text`."
            )
    return text_scores(
        references, hypotheses, _paired(references, hypotheses, ref, hyp, strict), hyp
    )


def _paired(
    references: Tiers, hypotheses: Tiers, ref: StrPath, hyp: StrPath, strict: bool
) -> dict[str, str]:
    are_two_files = (
        len(references) == len(hypotheses) == 1 and Path(ref).is_file() and Path(hyp).is_file()
    )
    pairs = (
        dict(zip(references, hypotheses, strict=True))
        if are_two_files
        else _pair(references, hypotheses)
    )
    if not pairs:
        raise SpeechmaniError(
            f"{hyp}: no recording here has a name in {ref}. They pair by relative path and stem, "
            f"but one has {some(hypotheses, 2)}, and the other {some(references, 2)}."
        )
    if missing := [name for name in references if name not in pairs]:
        message = (
            f"{hyp}: nothing pairs with {counted(len(missing), 'reference')} ({some(missing)})"
        )
        if strict:
            raise SpeechmaniError(f"{message}. Add what is missing, or leave out --strict.")
        warn(f"{message}, so only the other {len(pairs):,} are scored.")
    return pairs


def _given_in(hyp: Path) -> Tiers | None:
    """What was not predicted, by recording, if `hyp` is a results folder or a part of one."""
    base = hyp if hyp.is_dir() else hyp.parent
    for folder in (each for each in (base, *base.parents) if (each / "segments.csv").is_file()):
        with suppress(FileError):
            given = defaultdict(list)
            for row in read_table(folder / "segments.csv", ("file", "start", "end", "source")):
                path = (folder / row["file"]).with_suffix("")
                if row["source"] in ("given", "checked") and path.is_relative_to(base):
                    start, end = row.number("start") or 0.0, row.number("end") or 0.0
                    name = path.relative_to(base).as_posix()
                    for key in name, f"{name} ({row['speaker']})":  # as one of several speakers
                        given[key].append(Segment(start, end, UNKNOWN))
            return given
    return None


def _without_given(
    references: Tiers, pairs: Mapping[str, str], given: Tiers, hyp: StrPath
) -> dict[str, tuple[Segment, ...]]:
    """Hide the time whose labels nobody predicted, and drop the recordings that have no other."""
    kept = {}
    for name, segments in references.items():
        hidden = sorted(given.get(pairs[name], ()), key=lambda segment: segment.start)
        left = tuple(overlay(segments, hidden))
        if any(s.label != UNKNOWN and not is_silence(s.label) for s in left):
            kept[name] = left
    if not kept:
        raise SpeechmaniError(
            f"{hyp}: wherever the reference has labels, these were given or checked, so there is "
            "no prediction to score. Score against labels that were kept out of the corpus, or "
            "run `speechmani evaluate`, which holds some out for you."
        )
    return kept


def _pair(references: Tiers, hypotheses: Tiers) -> dict[str, str]:
    """Each reference's hypothesis. Where two references claim one, only an exact name counts."""
    names = Names(hypotheses)
    pairs = {name: found[0] for name in references if len(found := names.find(name)) == 1}
    # The references may have the deeper paths, as when they are a whole corpus and `hyp` a part.
    names, taken = Names(references), set(pairs.values())
    for name in sorted(hypotheses.keys() - taken):
        if len(found := names.find(name)) == 1:
            pairs.setdefault(found[0], name)
    claims = Counter(pairs.values())
    return {name: other for name, other in pairs.items() if claims[other] == 1 or name == other}


def _is_copy(reference: Sequence[Segment], hypothesis: Sequence[Segment]) -> bool:
    given, found = (
        {(round(s.start, 4), round(s.end, 4), s.label) for s in side if s.label != PAUSE}
        for side in (reference, hypothesis)
    )
    # With one token, a copy cannot be told from a right answer.
    return len(given) > 5 and given <= found


def _warn_of_copies(copies: Sequence[str], total: int) -> None:
    if 0 < len(copies) < total:
        warn(
            f"{counted(len(copies), 'recording')} matched the reference exactly ({some(copies)}). "
            "If those labels were given rather than predicted, they flatter the scores: leave them "
            "out of REF."
        )
