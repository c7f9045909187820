"""The first step of every job on a corpus."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Unpack

from speechmani.base import (
    AligningOptions,
    CorpusOptions,
    LabellerOptions,
    LearningOptions,
    ReadingOptions,
    SpeechmaniError,
    StartingOptions,
    StrPath,
    TrainingOptions,
    as_list,
    blind_workers,
    chosen,
    counted,
    replacing,
    require_known,
    step,
    use_workers,
    warn,
)
from speechmani.corpus import (
    PREDICTED_TIER,
    Corpus,
    Inventory,
    Problem,
    Problems,
    Results,
    as_inventory,
    overlay,
    read_corpus,
    read_phone_map,
    stop_at_errors,
)
from speechmani.features import Frames, FrontEnd, cache_folder, choose_front_end, extract_frames
from speechmani.jobs._named_clusters import with_named_clusters
from speechmani.jobs._transcripts import (
    aligned,
    asks_for_transcripts,
    mention_transcripts,
    with_aligned_labels,
)
from speechmani.phones import (
    Learning,
    listener_for,
    plan,
    require_something_to_learn,
    require_two_phones,
)

MOST_WARNINGS = 10


@dataclass
class OpenCorpus:
    """A corpus that has been read, with the settings that the user chose for it."""

    corpus: Corpus
    front_end: FrontEnd
    seed: int
    strict: bool
    quiet: bool

    @property
    def skipped(self) -> tuple[str, ...]:
        return tuple(str(each) for each in self.corpus.problems if each.severity == "error")

    def frames(self) -> Frames:
        """Extract the corpus's frames, or find them in the cache.

        Some faults only show when the audio is decoded. Those recordings leave `corpus` here.
        """
        with step("Preparing features"):
            frames = extract_frames(self.corpus.recordings, self.front_end)
        self.add_problems(frames.problems)
        usable = tuple(each for each in self.corpus.recordings if each in frames)
        self.corpus = replace(self.corpus, recordings=usable)
        return frames

    def add_problems(self, problems: Sequence[Problem]) -> None:
        stop_at_errors(problems, strict=self.strict)
        if not self.quiet:
            _warn_of(problems)
        self.corpus = replace(self.corpus, problems=(*self.corpus.problems, *problems))

    def use_transcripts(self, options: TrainingOptions) -> str:
        """Make labels of the transcripts, if the options ask for that. Give any credit due."""
        aligning = chosen(options, AligningOptions)
        if not asks_for_transcripts(options):
            mention_transcripts(self.corpus, aligning)
            return ""
        alignment = aligned(self.corpus, aligning)[1]
        self.add_problems(alignment.problems)
        self.corpus = with_aligned_labels(self.corpus, alignment)
        return listener_for(options.get("prior")).credit

    def plan(self, options: StartingOptions) -> Learning:
        """Settle the front end and the prior, now that the corpus is known."""
        own = chosen(options, LabellerOptions)
        self.front_end, learning = plan(own, self.corpus.recordings, inventory_of(options))
        return learning

    def to_learn_from(self, options: LearningOptions) -> tuple[Frames, Learning]:
        """Refuse too few labels before the slow work, and again in case files drop out in it."""
        if options.get("inventory") is None:
            require_two_phones(self.corpus.recordings, self.corpus.root)
        require_something_to_learn(self.corpus, learning := self.plan(options))
        frames = self.frames()
        require_something_to_learn(self.corpus, learning)
        return frames, learning


@contextmanager
def open_corpus(
    folder: StrPath,
    /,
    *,
    quiet: bool = False,
    transcribed: bool = False,
    transcript_tier: str | Sequence[str] | None = None,
    keep_early_labels: bool = False,
    trained_on: FrontEnd | None = None,
    **options: Unpack[CorpusOptions],
) -> Iterator[OpenCorpus]:
    """Start the workers and read the corpus. If `quiet`, its problems are only listed.

    `trained_on` is the front end of a model, which the options may not contradict.
    """
    require_known(options, CorpusOptions)
    front_end = choose_front_end(options, trained_on)
    with use_workers(options.get("jobs"), options.get("scheduler")):
        with step("Reading the corpus"):
            corpus = read_corpus(
                folder,
                **chosen(options, ReadingOptions),
                keep_going=quiet,
                transcribed=transcribed,
                transcript_tier=transcript_tier,
                keep_early_labels=keep_early_labels,
            )
        corpus = with_named_clusters(_with_checked(corpus, options), options)
        if not quiet:
            _warn_of(corpus.problems)
        if options.get("scheduler") is not None:
            _require_shared_files(corpus)
        yield OpenCorpus(
            corpus, front_end, options.get("seed", 0), options.get("strict", False), quiet
        )


def open_transcribed(
    folder: StrPath, options: AligningOptions, group: Any, *, always: bool = False, **settings: Any
) -> AbstractContextManager[OpenCorpus]:
    """Open the corpus of a job whose `group` of options may name transcripts."""
    reading = corpus_options(options, group)
    transcribed = always or asks_for_transcripts(options)
    settings["transcript_tier"] = options.get("transcript_tier")
    return open_corpus(folder, transcribed=transcribed, **settings, **reading)


def corpus_options(options: Mapping[str, Any], group: Any = LearningOptions) -> CorpusOptions:
    """Those among a job's `group` of options that say how to open the corpus."""
    require_known(options, group)
    return chosen(options, CorpusOptions)


def inventory_of(options: StartingOptions) -> Inventory | None:
    inventory = as_inventory(options.get("inventory"))
    return inventory and inventory.mapped(read_phone_map(options.get("phone_map"), Problems()))


def results_folder(folder: Path, kind: str, overwrite: bool) -> Results:
    if kind not in ("textgrid", "eaf"):
        raise SpeechmaniError(f"--format {kind}: no such format. Choose textgrid or eaf.")
    return Results(folder, overwrite=overwrite, elan=kind == "eaf")


def labelled_results(options: ReadingOptions) -> list[Results]:
    """The results folders among ``--labels``."""
    found = (Results(Path(path)) for path in as_list(options.get("labels")))
    return [results for results in found if results.exists]


def _with_checked(corpus: Corpus, options: CorpusOptions) -> Corpus:
    """Take in what the user has checked in any results folder among ``--labels``."""
    folders, recordings, checked = labelled_results(options), [], 0
    for recording in corpus.recordings:
        for draft in (found for results in folders if (found := results.read(recording))):
            checked += sum(bool(segment.label) for segment in draft.checked)
            segments = overlay(recording.segments, draft.checked)
            recording = replace(recording, segments=tuple(segments))
        recordings.append(recording)
    if options.get("tier") == PREDICTED_TIER:
        total = sum(bool(s.label) for recording in recordings for s in recording.segments)
        warn(
            f"--tier {PREDICTED_TIER} takes every prediction for a label. Of "
            f"{counted(total, 'label')}, {checked:,} had been checked in a results folder."
        )
    return replace(corpus, recordings=tuple(recordings))


def _warn_of(problems: Sequence[Problem]) -> None:
    errors_first = sorted(problems, key=lambda problem: problem.severity != "error")
    for problem in errors_first[:MOST_WARNINGS]:
        warn(f"Skipped {problem}" if problem.severity == "error" else str(problem))
    if (more := len(problems) - MOST_WARNINGS) > 0:
        warn(f"And {more} more. To see every problem, run `speechmani check`.")


def _require_shared_files(corpus: Corpus) -> None:
    for recording in corpus.recordings[:1] + corpus.recordings[-1:]:
        if blind := blind_workers(recording.path):
            raise SpeechmaniError(
                f"{recording.path}: the worker at {blind[0]} cannot see this file. Put the corpus "
                "on a file system that every worker mounts under the same path."
            )
    # Each machine may have a folder of the cache's name, so only a new file proves it shared.
    cache = cache_folder()
    with replacing(cache / "probe") as probe:
        probe.touch()
        blind = blind_workers(probe)
    (cache / "probe").unlink(missing_ok=True)
    if blind:
        raise SpeechmaniError(
            f"{cache}: the worker at {blind[0]} cannot see the feature cache. Set SPEECHMANI_CACHE "
            "to a folder on a file system that every worker mounts under the same path."
        )
