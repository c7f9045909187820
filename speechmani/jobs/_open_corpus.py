"""The first step of every job on a corpus."""

import unicodedata
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Unpack

from speechmani.base import (
    CorpusOptions,
    LearningOptions,
    ReadingOptions,
    SpeechmaniError,
    StrPath,
    chosen,
    require_known,
    step,
    use_workers,
    warn,
)
from speechmani.corpus import (
    Annotation,
    Corpus,
    Problem,
    Recording,
    by_turn,
    read_corpus,
    rejoined,
    some,
    stop_at_errors,
)
from speechmani.features import Frames, FrontEnd, choose_front_end, extract_frames
from speechmani.jobs._named_clusters import with_named_clusters
from speechmani.jobs._shared_files import require_shared_files

MOST_WARNINGS = 10


class OpenCorpus:
    """A corpus that has been read, with the settings that the user chose for it.

    `whole` has its recordings as they are. `corpus` is what a model hears: the same, but with an
    excerpt for each turn wherever speakers are named. If it `is_transcribed`, the job is to use
    its transcripts.
    """

    def __init__(
        self,
        whole: Corpus,
        front_end: FrontEnd,
        options: CorpusOptions,
        quiet: bool,
        is_transcribed: bool = False,
    ) -> None:
        self.is_transcribed = is_transcribed
        self.whole, self.corpus, self.front_end = whole, by_turn(whole), front_end
        self.seed, self._strict = options.get("seed", 0), options.get("strict", False)
        self._quiet, self._speakers = quiet, frozenset[str]()

    @property
    def skipped(self) -> tuple[str, ...]:
        return tuple(str(each) for each in self.corpus.problems if each.severity == "error")

    def use(self, whole: Corpus) -> None:
        """Go on with these recordings and annotations."""
        self.whole, self.corpus = whole, by_turn(whole)
        wanted = tuple(each for each in self.corpus.recordings if self.wants(each.speaker))
        self.corpus = replace(self.corpus, recordings=wanted)

    def update(self, changed: Iterable[Recording]) -> None:
        """Go on with these whole recordings in place of those of their names."""
        by_name = {recording.name: recording for recording in changed}
        recordings = tuple(by_name.get(each.name, each) for each in self.whole.recordings)
        self.use(replace(self.whole, recordings=recordings))

    def keep_to(self, speakers: Sequence[str]) -> None:
        """Leave everyone else out of `corpus`. Capitals do not count."""
        known = sorted({each.speaker for each in self.corpus.recordings})
        for name in speakers:
            if _folded(name) not in map(_folded, known):
                raise SpeechmaniError(
                    f"--speaker {name}: nobody has this name. The speakers are {some(known, 12)}."
                )
        self._speakers = frozenset(map(_folded, speakers))
        self.use(self.whole)

    def wants(self, speaker: str) -> bool:
        return not self._speakers or _folded(speaker) in self._speakers

    def annotated(self, found: Mapping[str, Annotation]) -> Iterator[Recording]:
        """The whole recordings in which something was `found`, under the names in `corpus`."""
        return (each.with_annotation(rejoined(each, found)) for each in self.files_in(found))

    def files_in(self, found: Container[str]) -> list[Recording]:
        """The whole recordings of those names in `corpus` that were `found`."""
        files = {each.file for each in self.corpus.recordings if each.name in found}
        return [each for each in self.whole.recordings if each.name in files]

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
        stop_at_errors(problems, strict=self._strict)
        if not self._quiet:
            _warn_of(problems)
        listed = (*self.corpus.problems, *problems)
        self.whole, self.corpus = (replace(c, problems=listed) for c in (self.whole, self.corpus))


@contextmanager
def open_corpus(
    folder: StrPath,
    /,
    *,
    quiet: bool = False,
    transcribed: bool = False,
    transcript_tier: str | Sequence[str] | None = None,
    keep_early_labels: bool = False,
    keep_predictions: bool = False,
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
                keep_predictions=keep_predictions,
            )
        corpus = with_named_clusters(corpus, options)
        if not quiet:
            _warn_of(corpus.problems)
        if options.get("scheduler") is not None:
            require_shared_files(corpus)
        yield OpenCorpus(corpus, front_end, options, quiet, transcribed)


def corpus_options(options: Mapping[str, Any], group: Any = LearningOptions) -> CorpusOptions:
    """Those among a job's `group` of options that say how to open the corpus."""
    require_known(options, group)
    return chosen(options, CorpusOptions)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name.strip()).casefold()


def _warn_of(problems: Sequence[Problem]) -> None:
    errors_first = sorted(problems, key=lambda problem: problem.severity != "error")
    for problem in errors_first[:MOST_WARNINGS]:
        warn(f"Skipped {problem}" if problem.severity == "error" else str(problem))
    if (more := len(problems) - MOST_WARNINGS) > 0:
        warn(f"And {more} more. To see every problem, run `speechmani check`.")
