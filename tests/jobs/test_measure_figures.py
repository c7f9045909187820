import pytest

from speechmani import SpeechmaniError, SpeechmaniWarning, jobs


@pytest.fixture
def corpus(tmp_path):
    jobs.synth(tmp_path / "ana/take.wav", "i a", duration_s=0.2)
    return tmp_path / "ana"


def test_an_earlier_runs_figures_go_unless_the_user_changed_them(corpus, tmp_path):
    figures = jobs.measure(corpus, tmp_path / "out").report.with_name("figures")
    (figures / "vowels-ana.svg").write_text("touched up", "utf-8")
    with pytest.warns(SpeechmaniWarning, match=r"are kept: figures/vowels-ana\.svg"):
        jobs.measure(corpus, tmp_path / "out", by="phone")
    assert sorted(file.name for file in figures.glob("vowels*")) == [
        "vowels-ana-by-phone.pdf",
        "vowels-ana-by-phone.svg",
        "vowels-ana.svg",
    ]


def test_a_wrong_column_is_refused_before_anything_is_written(corpus, tmp_path):
    with pytest.raises(SpeechmaniError, match="--by stile"):
        jobs.measure(corpus, tmp_path / "out", by="stile")
    assert not (tmp_path / "out").exists()
