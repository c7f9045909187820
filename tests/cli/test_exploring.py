import numpy as np
import pytest
from common.shapes import sphere


def test_cluster_prints_its_scores_and_where_to_name_the_clusters(speechmani, spoken, tmp_path):
    result = speechmani("cluster", spoken, tmp_path, "--clusters", 6)
    assert result.exit_code == 0
    assert "into 6 clusters" in result.stdout
    assert "NMI 0." in result.stdout
    assert str(tmp_path / "names.csv") in result.stdout


def test_one_cluster_is_wrong_usage(speechmani, spoken, tmp_path):
    assert speechmani("cluster", spoken, tmp_path, "--clusters", 1).exit_code == 2


def test_geometry_prints_its_answers(speechmani, tmp_path):
    np.save(tmp_path / "circle.npy", sphere(600, np.random.default_rng(0), 1))
    lines = speechmani("geometry", tmp_path / "circle.npy", tmp_path).stdout.splitlines()
    assert lines[1:3] == ["Dimension: 1.0.", "Pieces, loops and voids: (1, 1, 0)."]


@pytest.mark.parametrize("command", ["cluster", "geometry"])
def test_a_users_own_report_is_kept(command, speechmani, spoken, tmp_path):
    (tmp_path / "report.html").write_text("mine", encoding="utf-8")
    assert speechmani(command, spoken, tmp_path).exit_code == 1
    assert (tmp_path / "report.html").read_text(encoding="utf-8") == "mine"
