import re

import pytest

from speechmani import jobs


@pytest.mark.usefixtures("few_landmarks")
def test_the_demo_labels_its_corpus_and_its_page_leads_to_the_reports(speechmani, tmp_path):
    result = speechmani("demo", tmp_path / "demo")
    assert result.exit_code == 0
    assert "Warning" not in result.stderr
    scores = jobs.score(tmp_path / "demo" / "hidden", tmp_path / "demo" / "results")
    assert scores.phone_error_rate < 0.2
    assert f"phone error rate of {scores.phone_error_rate:.1%}" in result.stdout
    links = re.findall(r'<a href="(.*?)"', (tmp_path / "demo" / "report.html").read_text("utf-8"))
    assert [(tmp_path / "demo" / link).is_file() for link in links] == [True, True]


def test_a_folder_of_the_user_s_own_is_refused(speechmani, recordings):
    result = speechmani("demo", recordings.parent)
    assert result.exit_code == 1
    assert "holds other files" in result.stderr
