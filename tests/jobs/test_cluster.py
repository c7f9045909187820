import shlex
import shutil
from collections import defaultdict
from html import unescape
from itertools import pairwise

import numpy as np
import pytest
from typer.testing import CliRunner

from speechmani import SpeechmaniError, jobs
from speechmani.base import UNKNOWN, Segment
from speechmani.cli import app
from speechmani.corpus import (
    Tier,
    read_annotation,
    read_corpus,
    read_samples,
    read_table,
    write_annotation,
    write_audio,
    write_table,
)
from speechmani.phones._intervals import covering_labels


@pytest.fixture(scope="module")
def truth(spoken):
    return {recording.name: recording for recording in read_corpus(spoken).recordings}


@pytest.fixture(scope="module")
def unlabelled(spoken, tmp_path_factory):
    folder = tmp_path_factory.mktemp("unlabelled") / "my recordings"
    return shutil.copytree(spoken, folder, ignore=shutil.ignore_patterns("*.TextGrid"))


@pytest.fixture(scope="module")
def discovered(unlabelled):
    return jobs.cluster(unlabelled, unlabelled.parent / "clusters", clusters=8)


def test_tokens_keep_their_boundaries_and_are_scored(spoken, truth, tmp_path):
    result = jobs.cluster(spoken, tmp_path, clusters=7)
    assert result.purity > 0.9
    assert result.nmi > 0.8
    for name, recording in truth.items():
        tiers = read_annotation((tmp_path / name).with_suffix(".TextGrid"))
        assert [tier.name for tier in tiers] == ["phones", "predicted"]
        found = [s for s in tiers[1].segments if s.label]
        assert [(s.start, s.end) for s in found] == [(s.start, s.end) for s in recording.segments]
    assert {row["to"] for row in read_table(result.names, ["to"])} == {UNKNOWN}
    assert len({token.speaker for token in result.clusters[0].typical}) > 1


def test_a_tables_labels_only_score_the_clusters(unlabelled, truth, tmp_path):
    def clustered(label):
        rows = [
            (name, s.start, s.end, label(s))
            for name, recording in truth.items()
            for s in recording.segments
            if s.label in "iau"
        ]
        write_table(tmp_path / "tokens.csv", ("file", "start", "end", "label"), rows)
        return jobs.cluster(unlabelled, tmp_path / "out", labels=tmp_path / "tokens.csv")

    named, blank = clustered(lambda s: s.label), clustered(lambda _: "")
    assert named.segments == blank.segments
    assert (len(named.clusters), named.purity, blank.purity) == (3, 1, None)


def test_unsegmented_speech_is_cut_and_pauses_stay_empty(discovered, truth):
    seconds = {}
    for name, segments in discovered.segments.items():
        assert all(a.end < b.start or a.label != b.label for a, b in pairwise(segments))
        for s, phone in zip(segments, covering_labels(segments, truth[name].segments), strict=True):
            seconds.setdefault(s.label, dict.fromkeys(["sil", *"iaums"], 0.0))[phone] += (
                s.duration_s
            )
    total = sum(sum(each.values()) for each in seconds.values())
    speech = sum(s.duration_s for r in truth.values() for s in r.segments if s.label != "sil")
    assert total == pytest.approx(speech, rel=0.15)
    assert sum(max(each.values()) for each in seconds.values()) > 0.85 * total
    assert sum(each["sil"] for each in seconds.values()) < 0.05 * total


@pytest.mark.parametrize("own_labels", ["beside the audio", "in a table"])
def test_the_reports_command_keeps_the_users_labels(unlabelled, truth, tmp_path, own_labels):
    corpus, first = shutil.copytree(unlabelled, tmp_path / "my corpus"), next(iter(truth.values()))
    own = [(s.start, s.end, s.label) for s in first.segments]
    options = {"features": "mfcc", "speaker_pattern": r"(\w+)/"}
    if own_labels == "in a table":
        options["labels"] = tmp_path / "own.csv"
        write_table(
            options["labels"], ("file", "start", "end", "label"), [(first.name, *s) for s in own]
        )
    else:
        grid = (corpus / first.name).with_suffix(".TextGrid")
        write_annotation(grid, [Tier("phones", tuple(Segment(*s) for s in own))])
    found = jobs.cluster(corpus, tmp_path / "clusters", clusters=8, **options)
    names = {"c01": "ɑ", "c02": "ɑ", "c03": "i"}
    write_table(found.names, ("from", "to"), [*names.items(), ("c04", "")])

    page = found.report.read_text(encoding="utf-8")
    command = shlex.split(unescape(page[page.index("speechmani label") :].split("</code>")[0]))
    assert CliRunner().invoke(app, command[1:], catch_exceptions=False).exit_code == 0
    given = defaultdict(list)
    for row in read_table(tmp_path / "clusters-named" / "segments.csv", ["file", "source"]):
        if row["source"] == "given":
            given[row["file"]].append(row["label"])
    assert given.pop(first.name) == [label for *_, label in own]
    assert given == {
        name: [names[s.label] for s in tokens if s.label in names]
        for name, tokens in found.segments.items()
        if name != first.name
    }


def test_naming_the_clusters_labels_a_corpus_that_had_no_labels(
    discovered, unlabelled, truth, tmp_path
):
    def heard(cluster):
        token = cluster.typical[0]
        place = Segment(token.start, token.end, cluster.name)
        return covering_labels([place], truth[token.file].segments)[0]

    names = tmp_path / "names.csv"
    write_table(names, ("from", "to"), [(each.name, heard(each)) for each in discovered.clusters])
    clusters = discovered.names.parent
    result = jobs.label(
        unlabelled, tmp_path / "out", labels=clusters, tier="predicted", phone_map=names
    )
    right = [
        found == s.label
        for name, segments in result.segments.items()
        for s, found in zip(
            truth[name].segments, covering_labels(truth[name].segments, segments), strict=True
        )
        if s.label != "sil"
    ]
    assert np.mean(right) > 0.9


def test_a_long_gap_after_a_few_labels_is_clustered_too(truth, tmp_path):
    recordings = list(truth.values())
    sound = np.concatenate([read_samples(r, 0, r.duration_s, 16_000) for r in recordings])
    write_audio(tmp_path / "in" / "long.wav", sound, 16_000)
    rows = [("long.wav", s.start, s.end, s.label) for s in recordings[0].segments]
    write_table(tmp_path / "start.csv", ("file", "start", "end", "label"), rows)
    result = jobs.cluster(tmp_path / "in", tmp_path / "out", labels=tmp_path / "start.csv")
    found = result.segments["long.wav"]
    assert [(s.start, s.end) for s in found[: len(rows)]] == [row[1:3] for row in rows]
    assert all(a.end <= b.start + 1e-9 for a, b in pairwise(found))
    assert found[-1].end > len(sound) / 16_000 - 1


def test_names_that_were_typed_are_never_overwritten(spoken, tmp_path):
    (tmp_path / "names.csv").write_text("from;to\nc01;ʃ\n", encoding="utf-8")
    with pytest.raises(SpeechmaniError, match=r"names\.csv: the results would overwrite"):
        jobs.cluster(spoken, tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["names.csv"]


@pytest.mark.parametrize(("count", "message"), [(500, "too few for 500"), (501, "from 2 to 500")])
def test_too_many_clusters_leave_nothing_behind(spoken, tmp_path, count, message):
    with pytest.raises(SpeechmaniError, match=message):
        jobs.cluster(spoken, tmp_path / "out", clusters=count)
    assert not (tmp_path / "out").exists()
