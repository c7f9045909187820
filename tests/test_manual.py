"""The manual's commands and examples run, and its links lead somewhere."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
import requests
import write_reference
from typer.testing import CliRunner

from speechmani import jobs
from speechmani.cli import app
from speechmani.corpus import read_table
from speechmani.phones import score_texts

ROOT = Path(__file__).parents[1]
TUTORIAL = ROOT / "docs" / "tutorial.md"
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page):
    return re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def run_examples(page):
    names = {}
    for language, code in blocks(page):
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
            continue
        for line in filter(str.strip, code.replace("\\\n", "").splitlines()):
            program, *arguments = shlex.split(line)
            assert program == "speechmani"
            result = CliRunner().invoke(app, arguments, catch_exceptions=False)
            assert result.exit_code == 0, f"{line}\n{result.output}"
    return names


@pytest.mark.parametrize(
    "page", [p for p in PAGES if blocks(p) and "tutorial" not in p.name], ids=lambda p: p.name
)
@pytest.mark.usefixtures("recordings", "whisper")
def test_the_examples_run_in_order(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SPEECHMANI_CACHE", str(tmp_path / "cache"))
    run_examples(page)


@pytest.fixture
def run_tutorial(data, whisper, tmp_path, monkeypatch):
    def look_and_press_ctrl_c(address):
        assert "Accept" in requests.get(f"{address}review.js").text
        raise KeyboardInterrupt

    def run(page, corpus):
        shutil.copytree(data(corpus), tmp_path / "corpora" / corpus)  # in place of the download
        return run_examples(TUTORIAL.with_name(page))

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("webbrowser.open", look_and_press_ctrl_c)
    return run


@pytest.mark.slow
def test_the_tutorial_on_tones_runs_as_written(run_tutorial):
    found = run_tutorial("tutorial-tones.md", "mboshi")
    truth = found["sentences"].set_index("file").text[50:]
    drafts = found["drafts"].groupby("file").text.agg(" ".join)[truth.index]
    scores = score_texts(list(truth), list(drafts))
    assert max(scores.character_error_rate, scores.tone_error_rate) < 0.35
    assert 0.5 < scores.word_error_rate < 0.9  # These are only 100 words.
    last = read_table(Path("drafts/transcripts.csv"), ["text", "source"])[-1]
    assert (last["text"], last["source"]) == (truth.iloc[-1], "checked")
    medians = found["vowels"].groupby("tone").f0_semitones.median()
    assert 1.5 < medians["H"] - medians["L"] < 6
    assert Path("measured/figures/pitch-by-tone-abiayi.pdf").is_file()


@pytest.mark.slow
def test_the_tutorial_on_an_interview_runs_as_written(run_tutorial):
    found = run_tutorial("tutorial-interview.md", "conversation")
    charts = {path.name for path in Path("results/figures").glob("vowels-*.pdf")}
    assert Path("results/measurements.html").is_file()
    assert charts == {"vowels-interviewer.pdf", "vowels-consultant.pdf"}
    assert set(found["vowels"].speaker) == {"interviewer", "consultant"}
    # In the corpus's own tiers, the consultant's first word is at 10.7 s.
    assert set(found["vowels"].query("start < 10").speaker) == {"interviewer"}


def test_the_first_tutorial_runs_as_written(run_tutorial):
    vowels = run_tutorial("tutorial.md", "voxangeles")["vowels"]
    medians = vowels.groupby("label")[["f1_hz", "f2_hz"]].median()
    assert medians.idxmax().tolist() == ["a", "i"]
    assert 0.2 < jobs.score("corpora/voxangeles/haw", "draft").phone_error_rate < 0.36

    if not shutil.which("Rscript"):
        pytest.skip("the last step needs R")
    [code] = re.findall(r"^```r\n(.*?)^```", TUTORIAL.read_text("utf-8"), re.M | re.S)
    shown = subprocess.run(["Rscript", "-"], input=code, capture_output=True, text=True).stdout
    in_r = [float(line.split()[2]) for line in shown.splitlines()[1:]]
    assert in_r == pytest.approx(medians.f1_hz.tolist(), abs=0.1)


def test_the_reference_pages_are_those_of_the_code():
    for path, text in write_reference.pages().items():
        assert path.read_text("utf-8") == text, "Run python docs/write_reference.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text("utf-8"), flags=re.S)
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in {re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings}
