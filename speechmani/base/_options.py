"""The options that jobs, commands and `PhoneLabeller` share. Each is declared only here."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypedDict

StrPath = str | os.PathLike[str]

READING = "Reading the corpus"
FEATURES = "Features"
LEARNING = "Learning"
TRANSCRIPTS = "Transcripts"
SPEAKERS = "Speakers"
RUNNING = "Running"


@dataclass(frozen=True)
class Option:
    """What the command line and the reference say of a keyword. `default` is in words."""

    group: str
    help: str
    metavar: str | None = None
    default: str | None = None
    least: int | None = None
    most: int | None = None


class ReadingOptions(TypedDict, total=False):
    labels: Annotated[
        StrPath | Sequence[StrPath] | None,
        Option(READING, "A label folder, table or worksheet. Later ones win.", "PATH"),
    ]
    tier: Annotated[
        str | int | None,
        Option(READING, "The tier that holds the phones, counted from 1.", "NAME|NUMBER"),
    ]
    ignore_tier: Annotated[
        str | Sequence[str] | None,
        Option(READING, "Never take this tier for phones or for a transcript.", "NAME"),
    ]
    phone_map: Annotated[
        StrPath | None, Option(READING, "Rename or merge phones by this table.", "timit39|FILE")
    ]
    speaker_pattern: Annotated[
        str | None,
        Option(READING, "Its first group, found in a file's path, is the speaker.", "REGEX"),
    ]
    empty: Annotated[
        Literal["unknown", "silence"],
        Option(READING, "Whether an empty interval is unlabelled or a pause.", default="unknown"),
    ]
    channel: Annotated[
        int | None, Option(READING, "Use only this channel, counted from 1.", "N", least=1)
    ]
    strict: Annotated[bool, Option(READING, "Stop at a bad file instead of skipping it.")]


class FeatureOptions(TypedDict, total=False):
    features: Annotated[
        Literal["mfcc", "logmel", "whisper", "neural", "npy"] | None,
        Option(
            FEATURES,
            "How sound becomes frames.",
            default="whisper to learn running speech, else mfcc",
        ),
    ]
    encoder: Annotated[
        StrPath | None,
        Option(FEATURES, "The pretrained model for whisper or neural features.", "HUB_ID|FOLDER"),
    ]
    npy_dir: Annotated[
        StrPath | None, Option(FEATURES, "Your own frames: one .npy file per recording.", "FOLDER")
    ]
    frame_step: Annotated[
        float | None, Option(FEATURES, "The time between your own frames.", "SECONDS")
    ]


class RunningOptions(TypedDict, total=False):
    seed: Annotated[int, Option(RUNNING, "Seeds every random choice.", "N", "0", 0, 2**31 - 1)]
    jobs: Annotated[int | None, Option(RUNNING, "How many cores to use.", "N", "all, up to 8", 1)]
    scheduler: Annotated[str | None, Option(RUNNING, "Run on this Dask cluster.", "ADDRESS")]


class PriorOptions(TypedDict, total=False):
    inventory: Annotated[
        StrPath | Collection[str] | None,
        Option(LEARNING, "A list of the language's phones. With it, no label is needed.", "FILE"),
    ]
    prior: Annotated[
        StrPath | None,
        Option(
            LEARNING,
            "What is known of phones beforehand. `field` is for non-commercial use.",
            "field|synthetic|none|FILE",
            default="field",
        ),
    ]


class TranscriptOptions(TypedDict, total=False):
    spelling: Annotated[
        StrPath | None,
        Option(
            TRANSCRIPTS,
            "Words are in IPA, each item is one phone, or a file has rules such as `sh ʃ`.",
            "ipa|phones|FILE",
        ),
    ]
    dictionary: Annotated[
        StrPath | None, Option(TRANSCRIPTS, "A word and its phones on each line.", "FILE")
    ]
    transcript_tier: Annotated[
        str | Sequence[str] | None,
        Option(TRANSCRIPTS, "The tier that holds what one speaker said.", "NAME"),
    ]


class TextOptions(TypedDict, total=False):
    text: Annotated[
        StrPath | Sequence[StrPath] | None,
        Option(
            TRANSCRIPTS, "Plain text or a word list in the same spelling, with no audio.", "FILE"
        ),
    ]


class UnlabelledOptions(TypedDict, total=False):
    unlabelled: Annotated[
        Literal["auto", "use", "ignore"],
        Option(
            LEARNING,
            "Whether to learn from the unlabelled audio. `auto` tests that on your labels.",
            default="auto",
        ),
    ]


class MethodOptions(UnlabelledOptions, total=False):
    learner: Annotated[
        Literal["laprls", "lapsvm"],
        Option(LEARNING, "Least squares or the hinge loss.", default="laprls"),
    ]
    penalty: Annotated[
        Literal["laplacian", "iterated", "heat"] | None,
        Option(
            LEARNING,
            "How roughness along the graph is measured, where the labels are separate tokens.",
            default="as suits the corpus",
        ),
    ]
    full_graph: Annotated[
        bool, Option(LEARNING, "Build the graph on every frame of a large corpus. Slower.")
    ]


class SegmenterOptions(TypedDict, total=False):
    segmenter: Annotated[
        StrPath | None,
        Option(SPEAKERS, "A copy of the pretrained model that finds speech.", "HUB_ID|FOLDER"),
    ]


class SpeakerOptions(SegmenterOptions, total=False):
    speaker: Annotated[
        str | Sequence[str] | None, Option(SPEAKERS, "Keep to this speaker's speech.", "NAME")
    ]
    speaker_count: Annotated[
        int | None,
        Option(SPEAKERS, "How many people speak, if nothing names them.", "N", "find out", 1),
    ]


class CorpusOptions(ReadingOptions, FeatureOptions, RunningOptions, total=False):
    """The keywords of every job on a corpus. Each is the command-line option of its name.

    >>> CorpusOptions(tier="phones", jobs=2)
    {'tier': 'phones', 'jobs': 2}
    """


class MeasuringOptions(ReadingOptions, SpeakerOptions, RunningOptions, total=False):
    """The keywords of `measure`: how to read the corpus, whom to keep to, and where to run."""


class DiarizingOptions(ReadingOptions, SegmenterOptions, RunningOptions, total=False):
    """The keywords of `speakers`: how to read the corpus, its two models, and where to run."""

    encoder: Annotated[StrPath | None, Option(SPEAKERS, "A copy of whisper-base.", "HUB_ID|FOLDER")]


class StartingOptions(CorpusOptions, PriorOptions, total=False):
    """The keywords of `prior`: `CorpusOptions`, an inventory and a prior."""


class LearningOptions(StartingOptions, MethodOptions, total=False):
    """`StartingOptions`, and how to learn from labels."""


class CheckingOptions(StartingOptions, TranscriptOptions, total=False):
    """The keywords of `check`: `StartingOptions`, and how to read transcripts."""


class AligningOptions(CheckingOptions, SpeakerOptions, total=False):
    """The keywords of `align`: `CheckingOptions`, and whom to keep to."""


class SuggestingOptions(StartingOptions, TranscriptOptions, TextOptions, total=False):
    """The keywords of `suggest`: `StartingOptions`, transcripts and texts."""


class EvaluatingOptions(LearningOptions, TranscriptOptions, TextOptions, total=False):
    """The keywords of `evaluate`: `LearningOptions`, transcripts and texts."""


class TrainingOptions(EvaluatingOptions, SpeakerOptions, total=False):
    """The keywords of `label` and `train`: `EvaluatingOptions`, and whom to keep to."""


class TranscribingOptions(AligningOptions, TextOptions, UnlabelledOptions, total=False):
    """The keywords of `transcribe`: `AligningOptions`, texts, and whether to use the bare audio."""


class TranscriberOptions(
    FeatureOptions,
    PriorOptions,
    TranscriptOptions,
    TextOptions,
    UnlabelledOptions,
    RunningOptions,
    total=False,
):
    """The keywords of `Transcriber`, which is given its corpus already read."""


class LabellerOptions(FeatureOptions, PriorOptions, MethodOptions, RunningOptions, total=False):
    """The keywords of `PhoneLabeller`, which is given its corpus already read."""


def as_list(given: Any) -> list[Any]:
    """The values of an option that may be left out, given once, or repeated."""
    return [given] if isinstance(given, str | os.PathLike) else list(given or ())


def chosen(options: Mapping[str, Any], group: Any) -> Any:
    """Those of the `options` that belong to one of the classes above."""
    return {name: value for name, value in options.items() if name in group.__optional_keys__}


def require_known(options: Mapping[str, Any], group: Any) -> None:
    """Python does not check ``**options`` against their type, and a misspelling must not pass."""
    for name in sorted(options.keys() - group.__optional_keys__):
        raise TypeError(f"got an unexpected keyword argument {name!r}")
