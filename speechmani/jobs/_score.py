"""Score any tool's labels against a reference."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

from speechmani.base import PAUSE, Segment, SpeechmaniError, StrPath, counted, warn
from speechmani.corpus import Names, read_phone_tiers, some
from speechmani.phones import TOLERANCE_S, Scores, score_segments
from speechmani.phones import PhoneScore as PhoneScore
from speechmani.phones import Reliability as Reliability

Tiers = Mapping[str, Sequence[Segment]]


def score(
    ref: StrPath,
    hyp: StrPath,
    *,
    tier: str | int | None = None,
    hyp_tier: str | int | None = None,
    phone_map: StrPath | None = None,
    empty: Literal["unknown", "silence"] = "silence",
    tolerance_s: float = TOLERANCE_S,
    strict: bool = False,
) -> Scores:
    """Score the labels in `hyp` against those in `ref`. Each is a file or a folder.

    Files pair by relative path and stem. In `hyp` the tier ``predicted`` is scored where there is
    one, unless `hyp_tier` names another. An empty interval in `ref` is a pause, in which a phone is
    an error; with ``empty="unknown"`` it is not scored. Boundaries match within `tolerance_s`.

    >>> from pathlib import Path
    >>> from speechmani.jobs import score
    >>> _ = Path("ref.txt").write_text("0.0\\t0.1\\ta\\n0.1\\t0.2\\tb\\n")
    >>> _ = Path("hyp.txt").write_text("0.0\\t0.11\\ta\\n0.11\\t0.2\\tp\\n")
    >>> score("ref.txt", "hyp.txt").phone_error_rate
    0.5
    """
    if empty not in ("unknown", "silence"):
        raise SpeechmaniError(f"--empty {empty}: choose unknown or silence.")
    if not 0 <= tolerance_s < 1:
        raise SpeechmaniError(
            f"--tolerance {tolerance_s:g}: this is in seconds. For 20 ms give 0.02."
        )
    references = read_phone_tiers(ref, tier=tier, phone_map=phone_map, strict=strict)
    hypotheses = read_phone_tiers(
        hyp,
        tier=tier if hyp_tier is None else hyp_tier,
        phone_map=phone_map,
        prefer_predicted=hyp_tier is None,
        strict=strict,
    )
    references = {
        name: tuple(s for s in segments if s.label != PAUSE or empty == "silence")
        for name, segments in references.items()
        if any(segment.label != PAUSE for segment in segments)
    }
    if not references:
        raise SpeechmaniError(f"{ref}: every interval is empty. Choose another tier with --tier.")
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
    _warn_of_copies([n for n in pairs if _is_copy(references[n], hypotheses[pairs[n]])], len(pairs))
    return score_segments(
        [references[name] for name in pairs],
        [hypotheses[name] for name in pairs.values()],
        partial=empty == "unknown",
        tolerance_s=tolerance_s,
    )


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
