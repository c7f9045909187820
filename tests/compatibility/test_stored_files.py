"""Files that users of a release have stored. The fixtures are never written again.

Each format's folder holds two models trained on synthetic speech, one on utterances and one on
separate tokens; a recording that they have not heard; the labels that they gave it; a results
folder; and a worksheet on it, filled in. From format 2 on, the
results hold a correction, and there is a prior with a model that uses it.
"""

import csv
import shutil
import warnings
from pathlib import Path

import pytest

from speechmani import jobs

RELEASES = sorted(Path(__file__).parent.glob("format-*"))


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_there_are_fixtures():
    assert len(RELEASES) == 2


@pytest.mark.parametrize("stored", RELEASES, ids=lambda path: path.name)
@pytest.mark.parametrize(
    ("model", "tables", "result"),
    [("phones.model", [], "segments.csv"), ("tokens.model", ["tokens.csv"], "token-segments.csv")],
)
def test_a_stored_model_labels_as_it_did(stored, model, tables, result, tmp_path):
    labels = [stored / name for name in tables]
    jobs.label(stored / "recordings", tmp_path / "out", model=stored / model, labels=labels)
    found, expected = rows(tmp_path / "out" / "segments.csv"), rows(stored / result)
    assert [row["label"] for row in found] == [row["label"] for row in expected]
    for column, tolerance in (("start", 0.011), ("end", 0.011), ("confidence", 0.03)):
        numbers = [[float(row[column]) for row in table] for table in (found, expected)]
        assert numbers[0] == pytest.approx(numbers[1], abs=tolerance)


@pytest.mark.parametrize("stored", RELEASES, ids=lambda path: path.name)
@pytest.mark.parametrize("name", ["worksheet.TextGrid", "worksheet.csv"])
def test_a_filled_worksheet_gives_its_labels(stored, name, tmp_path):
    result = jobs.label(
        stored / "recordings", tmp_path / "out", model=stored / "phones.model", labels=stored / name
    )
    [tier] = result.segments.values()
    given = [segment for segment in tier if segment.confidence is None]
    expected = sorted(rows(stored / "worksheet.csv"), key=lambda row: float(row["start"]))
    assert [segment.label for segment in given] == [row["label"] for row in expected]
    for segment, row in zip(given, expected, strict=True):
        edges = float(row["start"]), float(row["end"])
        assert (segment.start, segment.end) == pytest.approx(edges, abs=1e-3)


@pytest.mark.parametrize("stored", RELEASES, ids=lambda path: path.name)
def test_a_correction_in_a_stored_results_folder_is_kept(stored, tmp_path):
    out = shutil.copytree(stored / "results", tmp_path / "out")
    before = rows(out / "segments.csv")
    kept = [row["label"] for row in before if row["source"] == "checked"]
    grid = out / "take.TextGrid"
    *rest, last = grid.read_text("utf-8").rpartition(f'"{before[-2]["label"]}"')
    grid.write_text(f'{rest[0]}"ɣ"{last}', "utf-8")
    with warnings.catch_warnings(action="ignore"):  # Format 1 has no record, and we say so.
        jobs.label(stored / "recordings", out, model=stored / "phones.model")
    after = rows(out / "segments.csv")
    assert [row["label"] for row in after if row["source"] == "checked"] == [*kept, "ɣ"]


@pytest.mark.parametrize("stored", RELEASES[1:], ids=lambda path: path.name)
def test_a_stored_prior_and_its_model_label_as_they_did(stored, whisper, tmp_path):
    ways = {
        "with-model": {"model": stored / "with-prior.model"},
        "with-prior": {
            "prior": stored / "own.prior",
            "inventory": "i a u m s sil",
            "unlabelled": "ignore",
        },
    }
    for name, options in ways.items():
        jobs.label(stored / "recordings", tmp_path / name, **options)
        tables = tmp_path / name / "segments.csv", stored / f"segments-{name}.csv"
        found, expected = ([row["label"] for row in rows(table)] for table in tables)
        assert found == expected


def test_a_prior_of_format_2_labels_as_it_did_and_keeps_its_boundary_network(whisper, tmp_path):
    """The fixture is the shipped prior of that format, and so is under CC BY-NC 4.0."""
    stored = Path(__file__).parent / "prior-format-2"
    options = {"prior": stored / "field.prior", "inventory": "i a u m s sil"}
    jobs.label(RELEASES[1] / "recordings", tmp_path / "out", unlabelled="ignore", **options)
    found, expected = rows(tmp_path / "out" / "segments.csv"), rows(stored / "segments.csv")
    assert [row["label"] for row in found] == [row["label"] for row in expected]
    starts = [[float(row["start"]) for row in table] for table in (found, expected)]
    assert starts[0] == pytest.approx(starts[1], abs=0.002)
    assert any(round(start, 2) != start for start in starts[0])
