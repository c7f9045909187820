"""The step that `align`, `label`, `train` and `check` share: using a corpus's transcripts."""

from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any

from speechmani.base import (
    PAUSE,
    AligningOptions,
    Segment,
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
    Recording,
    Speller,
    TierKey,
    Transcripts,
    around_middle,
    as_inventory,
    find_transcripts,
    is_silence,
    nested,
    overlaid,
    overlay,
    quoted,
    some,
)
from speechmani.jobs._open_corpus import OpenCorpus, corpus_options, open_corpus
from speechmani.phones import Alignment, Intervals, align_transcripts, listener_for

_SHORTEST_PAUSE_S = 0.02


def asks_for_transcripts(options: TranscriptOptions) -> bool:
    return any(options.get(name) for name in TranscriptOptions.__optional_keys__)


def open_transcribed(
    folder: StrPath, options: AligningOptions, group: Any, *, always: bool = False, **settings: Any
) -> AbstractContextManager[OpenCorpus]:
    """Open the corpus of a job whose `group` of options may name transcripts."""
    reading = corpus_options(options, group)
    transcribed = always or asks_for_transcripts(options)
    settings["transcript_tier"] = options.get("transcript_tier")
    return open_corpus(folder, transcribed=transcribed, **settings, **reading)


def use_transcripts(opened: OpenCorpus, options: TrainingOptions) -> str:
    """Make labels of the transcripts, if the options ask for that. Give any credit due."""
    aligning = chosen(options, AligningOptions)
    if not asks_for_transcripts(options):
        mention_transcripts(opened.whole, aligning)
        return ""
    fresh = without_alignment(opened.whole)
    alignment = aligned(fresh, aligning)[1]
    opened.use(with_aligned_labels(fresh, alignment))
    opened.add_problems(alignment.problems)
    return listener_for(options.get("prior")).credit


def without_alignment(corpus: Corpus) -> Corpus:
    """An earlier alignment gives way to the new one. Its corrections stay."""
    kept = (
        r.with_annotation(r.annotation.where(lambda s: s.source != "aligned"))
        for r in corpus.recordings
    )
    return replace(corpus, recordings=tuple(kept))


def annotation_of(recording: Recording, alignment: Alignment) -> Annotation:
    tiers = {}
    for name, items in alignment.tiers.get(recording.name, {}).items():
        speaker, _, level = name.rpartition(" - ")
        key = TierKey(speaker, "words" if level == "words" else "phones")
        tiers[key] = [replace(s, source="aligned") for s in items if s.duration_s > 0]
    return Annotation.from_tiers(tiers)


def transcripts_of(corpus: Corpus, options: AligningOptions) -> Transcripts:
    inventory = as_inventory(options.get("inventory"))
    phones = {s.label for recording in corpus.recordings for s in recording.segments}
    phones |= set(inventory.sounds if inventory else ())
    speller = Speller(options.get("spelling"), options.get("dictionary"), phones)
    return find_transcripts(corpus, speller)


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


def aligned(corpus: Corpus, options: AligningOptions) -> tuple[Transcripts, Alignment]:
    """The alignment's problems include those of finding and spelling the transcripts."""
    transcripts = transcripts_of(corpus, options)
    problems = (*transcripts.problems, *spelling_problems(corpus, transcripts))
    if any(problem.severity == "fatal" for problem in problems):
        raise SpeechmaniError(some(reversed(problems), 10, "\n"))
    with step("Aligning"):
        listener = listener_for(options.get("prior"))
        found = align_transcripts(corpus.recordings, transcripts, listener, options.get("seed", 0))
    return transcripts, replace(found, problems=(*problems, *found.problems))


def with_aligned_labels(corpus: Corpus, alignment: Alignment) -> Corpus:
    """Lay the corpus's own labels over the aligned phones and the pauses between those."""
    phones = (s for tiers in alignment.tiers.values() for tier in tiers.values() for s in tier)
    labels = {s.label for each in corpus.recordings for s in each.segments} | {
        s.label for s in phones
    }
    silence = max(filter(is_silence, labels), default=PAUSE)
    recordings = []
    for r in corpus.recordings:
        found, own = annotation_of(r, alignment), r.annotation
        labels_found = Annotation(phones=tuple(_aligned_labels(r, alignment, silence)))
        whole = overlaid(
            labels_found, own, found.only("words"), own.where(lambda s: s.source == "checked")
        )
        recordings.append(r.with_annotation(nested(whole)))
    return replace(corpus, recordings=tuple(recordings))


def _aligned_labels(recording: Recording, alignment: Alignment, silence: str) -> list[Segment]:
    """Doubtful words are left out, and so is the later of two phones that speakers say at once."""
    covered = sorted(alignment.covered.get(recording.name, ()), key=lambda s: s.start)
    phones: list[Segment] = []
    for tier in annotation_of(recording, alignment).only("phones").tiers().values():
        phones = overlay([s for s in tier if around_middle(covered, s)], phones)
    gaps = Intervals.of(phones).rest(0.0, recording.duration_s).edges.tolist()
    outside = Intervals.merged(covered).rest(0.0, recording.duration_s).edges.tolist()
    pauses = overlay(
        [Segment(a, b, PAUSE) for a, b in gaps], [Segment(a, b, "-") for a, b in outside]
    )
    kept = (s for s in pauses if s.label == PAUSE and s.duration_s >= _SHORTEST_PAUSE_S)
    found: list[Segment] = []
    for s in overlay([replace(pause, label=silence) for pause in kept], phones):
        if found and s.label == found[-1].label == silence and s.start - found[-1].end < 1e-3:
            s = replace(s, start=found.pop().start)
        found.append(replace(s, source="aligned"))
    return found


def mention_transcripts(corpus: Corpus, options: AligningOptions) -> None:
    """Say so if recordings without phone labels have transcripts that are going unused."""
    bare = replace(corpus, recordings=tuple(r for r in corpus.recordings if not r.segments))
    if count := len(transcripts_of(bare, options).turns):
        warn(
            f"Transcripts were seen for {counted(count, 'recording')}, and are not used. To align "
            "them and learn from them, add --spelling ipa, --spelling RULES or --dictionary FILE."
        )
