"""The first step of every job on a corpus."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack

from speechmani.base import SpeechmaniError, blind_workers, replacing, step, use_workers, warn
from speechmani.corpus import Corpus, Problem, read_corpus
from speechmani.features import Frames, FrontEnd, cache_folder, extract_frames

StrPath = str | os.PathLike[str]

MOST_WARNINGS = 10


class CorpusOptions(TypedDict, total=False):
    """The keywords that every job on a corpus takes. Each is the command-line option of its name.

    Attributes
    ----------
    labels
        Label folders, tables or worksheets, beyond the labels found with the audio. Later ones win.
    tier
        The name or number, from 1, of the tier that holds the phones.
    phone_map
        ``"timit39"``, or a table that renames or merges phones.
    speaker_pattern
        A regular expression whose first group, searched in the relative path, is the speaker.
    empty
        What an empty interval in a labelled file is: ``"unknown"`` (the default) or ``"silence"``.
    channel
        The one channel to use, from 1.
    strict
        Raise an error at a bad file, instead of warning and skipping it.
    features
        ``"mfcc"`` (the default), ``"logmel"``, ``"neural"`` or ``"npy"``.
    encoder
        For ``"neural"``: a pretrained model's hub name or folder.
    npy_dir, frame_step
        For ``"npy"``: the folder of your own frames, and the seconds between them.
    seed
        Seeds every random choice. The default is 0.
    jobs
        How many local cores to use. The default is all, up to 8.
    scheduler
        The address of a Dask scheduler whose workers share this machine's files.

    >>> from speechmani.jobs import CorpusOptions
    >>> CorpusOptions(tier="phones", jobs=2)
    {'tier': 'phones', 'jobs': 2}
    """

    labels: StrPath | Sequence[StrPath] | None
    tier: str | int | None
    phone_map: StrPath | None
    speaker_pattern: str | None
    empty: Literal["unknown", "silence"]
    channel: int | None
    strict: bool
    features: Literal["mfcc", "logmel", "neural", "npy"] | None
    encoder: StrPath | None
    npy_dir: StrPath | None
    frame_step: float | None
    seed: int
    jobs: int | None
    scheduler: str | None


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
        if frames.problems and self.strict:
            raise SpeechmaniError(str(frames.problems[0]))
        if not self.quiet:
            _warn_of(frames.problems)
        self.corpus = replace(
            self.corpus,
            recordings=tuple(each for each in self.corpus.recordings if each in frames),
            problems=self.corpus.problems + frames.problems,
        )
        return frames


@contextmanager
def open_corpus(
    folder: StrPath,
    /,
    *,
    quiet: bool = False,
    trained_on: FrontEnd | None = None,
    **options: Unpack[CorpusOptions],
) -> Iterator[OpenCorpus]:
    """Start the workers and read the corpus. If `quiet`, its problems are only listed.

    `trained_on` is the front end of a model, which the options may not contradict.
    """
    if unknown := sorted(options.keys() - CorpusOptions.__optional_keys__):
        raise TypeError(f"got an unexpected keyword argument {unknown[0]!r}")
    front_end = _front_end(options, trained_on)
    with use_workers(options.get("jobs"), options.get("scheduler")):
        with step("Reading the corpus"):
            corpus = _read(Path(folder), options, keep_going=quiet)
        if not quiet:
            _warn_of(corpus.problems)
        if options.get("scheduler") is not None:
            _require_shared_files(corpus)
        yield OpenCorpus(
            corpus, front_end, options.get("seed", 0), options.get("strict", False), quiet
        )


def _read(folder: Path, options: CorpusOptions, *, keep_going: bool) -> Corpus:
    labels = options.get("labels") or ()
    return read_corpus(
        folder,
        labels=list(map(Path, [labels] if isinstance(labels, str | os.PathLike) else labels)),
        tier=options.get("tier"),
        phone_map=_text(options.get("phone_map")),
        speaker_pattern=options.get("speaker_pattern"),
        empty=options.get("empty", "unknown"),
        channel=options.get("channel"),
        strict=options.get("strict", False),
        keep_going=keep_going,
    )


def _front_end(options: CorpusOptions, trained_on: FrontEnd | None) -> FrontEnd:
    npy_dir = options.get("npy_dir")
    settings: dict[str, Any] = {
        "kind": options.get("features"),
        "encoder": _text(options.get("encoder")),
        "npy_dir": None if npy_dir is None else str(Path(npy_dir).resolve()),
        "frame_step_s": options.get("frame_step"),
    }
    chosen = {name: value for name, value in settings.items() if value is not None}
    if trained_on is None:
        return FrontEnd(**chosen)
    if chosen.get("kind", trained_on.kind) != trained_on.kind:
        raise SpeechmaniError(
            f"--features {chosen['kind']}: the model was trained on {trained_on.kind} features. "
            "Leave the option out, or train another model."
        )
    # An encoder's folder, or a user's frames, may be in another place than they were in training.
    return replace(trained_on, **chosen)


def _text(path: StrPath | None) -> str | None:
    return None if path is None else os.fspath(path)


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
