"""Sort a corpus's sounds into candidate phone classes, with no labels."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Unpack

from speechmani.base import (
    UNKNOWN,
    CorpusOptions,
    FeatureOptions,
    ReadingOptions,
    Segment,
    SpeechmaniError,
    StrPath,
    chosen,
    step,
)
from speechmani.corpus import PREDICTED_TIER, Results, output_folder, write_table
from speechmani.corpus import Token as Token
from speechmani.jobs._open_corpus import open_corpus
from speechmani.learn import MAX_CLUSTERS
from speechmani.phones import Cluster, Discovery, find_clusters
from speechmani.report import (
    NAMES_TABLE,
    REPORT_NAME,
    commonest,
    write_cluster_report,
)


@dataclass(frozen=True)
class ClusterResult:
    """What `cluster` found.

    `segments` holds each recording's tokens, under the audio's relative path. Their confidence
    ranks them from doubtful to typical, and is not a probability. Where tokens had labels, `nmi`
    is the normalised mutual information of labels and clusters, and `purity` the share of them
    whose label is their cluster's commonest. `names` is the table in which to name the clusters.

    >>> from speechmani.jobs import cluster, synth
    >>> _ = synth("recordings", "i a s", speakers=1, utterances=2)
    >>> cluster("recordings", "clusters", clusters=4).names.read_text("utf-8").split()[0]
    'from,to,tokens,given_labels'
    """

    clusters: tuple[Cluster, ...]
    segments: Mapping[str, tuple[Segment, ...]] = field(repr=False)
    nmi: float | None
    purity: float | None
    skipped: tuple[str, ...]
    names: Path
    report: Path


def cluster(
    corpus: StrPath,
    out: StrPath,
    *,
    clusters: int | None = None,
    overwrite: bool = False,
    **options: Unpack[CorpusOptions],
) -> ClusterResult:
    """Sort the sounds of `corpus` into `clusters` classes; write TextGrids, tables and a report.

    Tokens keep their boundaries, and unsegmented speech is first cut where its spectrum changes.
    Labels score the result; if only some tokens have one, they also say whether pitch and
    formants should count. Without `clusters`, the graph's spectrum chooses the
    number. At most 20,000 tokens are fitted, so time grows in proportion to the audio.

    >>> from speechmani.jobs import cluster, synth
    >>> _ = synth("recordings", "i a s", speakers=1, utterances=2)
    >>> [each.name for each in cluster("recordings", "clusters", clusters=4).clusters]
    ['c01', 'c02', 'c03', 'c04']
    """
    if clusters is not None and clusters not in range(2, MAX_CLUSTERS + 1):
        raise SpeechmaniError(
            f"clusters is {clusters!r}. Give a whole number from 2 to {MAX_CLUSTERS}."
        )
    folder = Path(out)
    with open_corpus(corpus, **options) as opened:
        results = Results(folder, opened.whole.recordings, overwrite=overwrite)
        results.corrected(opened.whole)  # What would be lost is refused before the slow work.
        with output_folder(folder, [NAMES_TABLE, REPORT_NAME], overwrite=overwrite) as stage:
            frames = opened.frames()
            recordings = opened.corpus.recordings
            found = find_clusters(frames, recordings, clusters, seed=opened.seed)
            with step("Writing the results"):
                tokens = {
                    each.name: replace(each.annotation, phones=tuple(own))
                    for each, own in zip(recordings, found.segments, strict=True)
                }
                clustered = list(opened.annotated(tokens))
                results.write(clustered, ["phones"], phone_tier=PREDICTED_TIER, stage=stage)
                _write_names(stage / NAMES_TABLE, found)
                command = _labelling_command(Path(corpus), folder, options)
                write_cluster_report(stage / REPORT_NAME, opened.whole, found, clusters, command)
    return ClusterResult(
        clusters=found.clusters,
        segments={each.name: each.segments for each in clustered},
        nmi=found.nmi,
        purity=found.purity,
        skipped=opened.skipped,
        names=folder / NAMES_TABLE,
        report=folder / REPORT_NAME,
    )


def _labelling_command(corpus: Path, out: Path, options: CorpusOptions) -> list[str]:
    """`label` with the named clusters, on the corpus as it was read here."""
    words: list[object] = ["speechmani", "label", corpus]
    words += [out.with_name(f"{out.name}-named") if out.name else "named", "--labels", out]
    for name, value in {
        **chosen(options, ReadingOptions),
        **chosen(options, FeatureOptions),
    }.items():
        for each in filter(None, value if isinstance(value, list | tuple) else [value]):
            option = f"--{name.replace('_', '-')}"
            words += [option] if each is True else [option, each]
    # Backslashes would get single quotes, which Windows' command prompt takes literally.
    return [word.as_posix() if isinstance(word, Path) else str(word) for word in words]


def _write_names(path: Path, found: Discovery) -> None:
    """Write a phone map. A cluster left unnamed keeps a user's boundaries, and gives up ours."""
    unnamed = "" if found.cut_tokens else UNKNOWN
    rows = [(each.name, unnamed, each.size, commonest(each)) for each in found.clusters]
    write_table(path, ("from", "to", "tokens", "given_labels"), rows)
