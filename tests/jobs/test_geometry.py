import json
import re

import numpy as np
import pytest
from common.shapes import sphere, two_circles

from speechmani import SpeechmaniError, jobs
from speechmani.corpus import read_corpus
from speechmani.phones._intervals import Intervals


def _map(page):
    return json.loads(re.search(r'application/json">(.*?)</script>', page, re.S)[1])


def test_an_array_is_sampled_and_measured(tmp_path, monkeypatch):
    monkeypatch.setattr("speechmani.jobs._geometry.MOST_POINTS", 1000)
    np.save(tmp_path / "<b>.npy", two_circles(5000, np.random.default_rng(0)).astype(">f4"))
    result = jobs.geometry(tmp_path / "<b>.npy", tmp_path / "out")
    assert (result.n_points, result.persistence.betti) == (1000, (2, 2, 0))
    assert result.dimension.estimate == pytest.approx(1, abs=0.1)
    assert result.cut.conductance == 0
    page = result.report.read_text(encoding="utf-8")
    assert "The shape of &lt;b&gt;.npy" in page
    assert "There are enough points" in page
    assert _map(page)["clips"] is None


@pytest.mark.parametrize("points", [sphere(25, np.random.default_rng(0)), np.c_[range(30)]])
def test_too_few_points_are_said_plainly(points, tmp_path):
    np.save(tmp_path / "few.npy", points)
    page = jobs.geometry(tmp_path / "few.npy", tmp_path).report.read_text(encoding="utf-8")
    assert "There are too few points" in page
    assert "There are enough points" not in page


def test_a_corpus_gives_each_phone_and_a_map_of_the_right_moments(spoken, tmp_path):
    result = jobs.geometry(spoken, tmp_path)
    assert set(result.phone_dimensions) == set("iaums")
    assert result.phone_dimensions["s"].estimate > result.phone_dimensions["a"].estimate

    drawn = _map(result.report.read_text(encoding="utf-8"))
    assert len(set(drawn["clips"])) == len(drawn["positions"]) == 600
    segments = {r.name: r.segments for r in read_corpus(spoken).recordings}
    for title in drawn["titles"]:
        phone, name, _, time, _ = title.split()
        own = Intervals.of([s for s in segments[name] if s.label == phone])
        assert own.near([float(time)], reach_s=0.011), title


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "No such file"),
        (b"1,2\n3,4\n", "cannot read this as a NumPy array"),
        (b"", "cannot read this as a NumPy array"),
        (np.array([[{}]]), "cannot read this as a NumPy array"),
        (np.arange(50), r"shape is \(50,\)"),
        (np.zeros((2, 5001)), "at most 5,000 columns"),
        (np.zeros((0, 3)), "shape"),
        (np.full((30, 2), "a"), "real numbers"),
        (np.r_[np.eye(30), np.full((1, 30), np.nan)], "Row 30"),
        (np.ones((100, 3)), "at least 20 distinct points, and there are 1"),
    ],
)
def test_a_bad_array_is_named_and_leaves_nothing(content, message, tmp_path):
    path = tmp_path / "points.npy"
    if isinstance(content, bytes):
        path.write_bytes(content)
    elif content is not None:
        np.save(path, content)
    with pytest.raises(SpeechmaniError, match=rf"points\.npy: .*{message}"):
        jobs.geometry(path, tmp_path / "out")
    assert not (tmp_path / "out").exists()
