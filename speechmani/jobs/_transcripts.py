"""The step that `align`, `label`, `train` and `check` share: using a corpus's transcripts."""

from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any

from speechmani.base import (
    PAUSE,
    CheckingOptions,
    SpeechmaniError,
    StrPath,
    TrainingOptions,
    TranscriptOptions,
    chosen,
    counted,
    step,
    warn,
)
from speechmani.corpus import (
    Annotation,
    Corpus,
    Problem,
    Speller,
    Transcripts,
    as_inventory,
    find_transcripts,
    is_silence,
    nested,
    overlaid,
    quoted,
    some,
)
from speechmani.features import extract_frames
from speechmani.jobs._open_corpus import OpenCorpus, corpus_options, open_corpus
from speechmani.phones import Alignment, align_transcripts, load_prior


def asks_for_transcripts(options: TranscriptOptions) -> bool:
    return any(options.get(name) for name in TranscriptOptions.__optional_keys__)


def open_transcribed(
    folder: StrPath, options: CheckingOptions, group: Any, *, always: bool = False, **settings: Any
) -> AbstractContextManager[OpenCorpus]:
    """Open the corpus of a job whose `group` of options may name transcripts."""
    reading = corpus_options(options, group)
    transcribed = always or asks_for_transcripts(options)
    settings["transcript_tier"] = options.get("transcript_tier")
    return open_corpus(folder, transcribed=transcribed, **settings, **reading)


def use_transcripts(opened: OpenCorpus, options: TrainingOptions) -> str:
    """Make labels of the transcripts, if the options ask for that. Give any credit due."""
    aligning = chosen(options, CheckingOptions)
    if not asks_for_transcripts(options):
        mention_transcripts(opened.whole, aligning)
        return ""
    earlier = opened.whole.recordings  # Their alignment gives way, and its corrections stay.
    fresh = (
        r.with_annotation(r.annotation.where(lambda s: s.source != "aligned")) for r in earlier
    )
    opened.use(replace(opened.whole, recordings=tuple(fresh)))
    alignment = aligned(opened, aligning, goes_on=True)[1]
    opened.update(opened.annotated(_with_aligned_labels(opened.corpus, alignment)))
    return alignment.credit


def speller_for(corpus: Corpus, options: CheckingOptions) -> Speller:
    inventory = as_inventory(options.get("inventory"))
    phones = {s.label for recording in corpus.recordings for s in recording.segments}
    phones |= set(inventory.sounds if inventory else ())
    return Speller(options.get("spelling"), options.get("dictionary"), phones)


def transcripts_of(corpus: Corpus, options: CheckingOptions) -> Transcripts:
    return find_transcripts(corpus, speller_for(corpus, options))


def spelling_problems(corpus: Corpus, transcripts: Transcripts) -> list[Problem]:
    """It is fatal if no word at all has phones."""
    unspelt, has_phones = transcripts.unspelt, any(word.variants for word in transcripts.words)
    if unspelt:
        listed = some((f"{quoted(word)} ({count})" for word, count in unspelt.most_common()), 20)
        message = (
            f"{counted(len(unspelt), 'word')} cannot be spelled out, and will get no phones: "
            f"{listed}. Add them to --dictionary, or their letters to the rules of --spelling."
        )
        if not "".join(unspelt).isascii():
            message += " If the letters are there, the encoding may be the cause: save both the"
            message += " transcripts and the rules or dictionary as UTF-8."
    elif not has_phones:
        message = (
            "no transcript was found. Put a .txt file beside each recording, name a tier with "
            "--transcript-tier, or give --labels a table of `file` and `text`."
        )
    else:
        return []
    return [Problem(corpus.root.name, message, "warning" if has_phones else "fatal")]


def aligned(
    opened: OpenCorpus, options: CheckingOptions, *, goes_on: bool = False
) -> tuple[Transcripts, Alignment]:
    """The whole recordings' transcripts, and the alignment under the names in `opened.corpus`.

    A job that `goes_on` to extract frames names the recordings that cannot be decoded then.
    """
    speller = speller_for(opened.whole, options)
    transcripts, by_turn = (find_transcripts(c, speller) for c in (opened.whole, opened.corpus))
    problems = (*transcripts.problems, *spelling_problems(opened.whole, transcripts))
    if any(problem.severity == "fatal" for problem in problems):
        raise SpeechmaniError(some(reversed(problems), 10, "\n"))
    prior = None if (name := options.get("prior")) == "none" else load_prior(name or "field")
    wanted = [r for r in opened.corpus.recordings if r.name in by_turn.utterances or r.segments]
    with step("Preparing features"):
        frames = extract_frames(wanted, opened.front_end)
    with step("Aligning"):
        usable = [each for each in wanted if each in frames]
        found = align_transcripts(frames, usable, by_turn, prior, opened.seed)
    unreadable = () if goes_on else frames.problems
    opened.add_problems([*problems, *unreadable, *found.problems, *found.misfits])
    return transcripts, found


def _with_aligned_labels(corpus: Corpus, alignment: Alignment) -> dict[str, Annotation]:
    """Lay each recording's own labels over the well aligned phones and the pauses between those."""
    tiers = [*(each.segments for each in corpus.recordings), *alignment.labels.values()]
    silence = max(filter(is_silence, {s.label for tier in tiers for s in tier}), default=PAUSE)
    found = {}
    for each in (r for r in corpus.recordings if r.name in alignment.labels):
        labels = tuple(replace(s, label=s.label or silence) for s in alignment.labels[each.name])
        words, own = alignment.annotations[each.name].only("words"), each.annotation
        found[each.name] = nested(overlaid(Annotation(phones=labels), own, words))
    return found


def mention_transcripts(corpus: Corpus, options: CheckingOptions) -> None:
    """Say so if recordings without phone labels have transcripts that are going unused."""
    bare = replace(corpus, recordings=tuple(r for r in corpus.recordings if not r.segments))
    if count := len(transcripts_of(bare, options).utterances):
        warn(
            f"Transcripts were seen for {counted(count, 'recording')}, and are not used. To align "
            "them and learn from them, add --spelling ipa, --spelling RULES or --dictionary FILE."
        )
