import os
import re
import shlex
import subprocess
import sys
from typing import get_type_hints

import pytest
import typer
from typer.testing import CliRunner

from speechmani import SpeechmaniError, __version__, jobs
from speechmani.base import step, track, warn
from speechmani.cli import _console, app
from speechmani.cli._console import say, show_table, speaking

COMMANDS = typer.main.get_command(app).commands
AWKWARD = "[/b] [red]ʃ :smile: \\"


def python(code, **environment):
    return subprocess.run(
        [sys.executable, "-c", code], capture_output=True, env={**os.environ, **environment}
    )


def invoke(command, **settings):
    single = typer.Typer()
    single.command()(speaking(command))
    return CliRunner().invoke(single, [], catch_exceptions=False, **settings)


def test_help_imports_no_numerical_library():
    done = python(f"""
import sys
from speechmani.cli import app
for words in [[], *([name] for name in {list(COMMANDS)})]:
    app([*words, "--help"], standalone_mode=False)
sys.exit(" ".join(sys.modules.keys() & {{"numpy", "scipy", "numba", "matplotlib", "dask"}}) or 0)
""")
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_an_example_and_a_job(name):
    _, found, example = COMMANDS[name].help.partition("Example")
    assert found
    assert shlex.split(example.split("`")[1])[:2] == ["speechmani", name]
    assert name in jobs.__all__


@pytest.mark.parametrize("name", COMMANDS)
def test_help_explains_every_option_without_pythons_types(speechmani, name):
    shown = speechmani(name, "--help").stdout
    assert not re.search(r"<\w+>|\{[A-Z]+|\[default|x>=", shown)
    assert all(each.opts[0] in shown for each in COMMANDS[name].params if "--" in each.opts[0])


def test_the_shared_options_are_the_jobs_keywords():
    options = {option.name for option in COMMANDS["evaluate"].params} - {"corpus", "out"}
    assert options - {"overwrite"} == set(get_type_hints(jobs.EvaluatingOptions))


def test_version(speechmani):
    assert speechmani("--version").stdout == f"speechmani {__version__}\n"


@pytest.mark.parametrize(
    "words", ["", "nothing", "label", "label a b --jobs 0", "label a b --features [/b]"]
)
def test_wrong_usage_has_status_2(speechmani, words):
    assert speechmani(*words.split()).exit_code == 2


@pytest.mark.parametrize("terminal", ["0", "1"])
def test_users_text_is_never_markup_and_only_results_go_to_stdout(terminal):
    def command():
        with step(AWKWARD):
            for _ in track([1], AWKWARD, 1):
                warn(AWKWARD)
        say(AWKWARD)
        show_table([AWKWARD], [[AWKWARD]])
        raise SpeechmaniError(AWKWARD)

    result = invoke(command, env={"TTY_COMPATIBLE": terminal, "TERM": "xterm"})
    assert result.exit_code == 1
    assert result.stdout.count(AWKWARD) == 3
    assert result.stderr.count(f"{AWKWARD}\n") == 2
    assert ("━" in result.stderr) == (terminal == "1")


def test_a_log_file_gets_lines_instead_of_bars(monkeypatch):
    monkeypatch.setattr(_console, "LOG_EVERY_S", 0)
    result = invoke(lambda: list(track("ab", "Counting", 2)))
    assert result.stderr == "Counting: 1 of 2\nCounting: 2 of 2\n"


def test_a_console_without_ipa_gets_escapes():
    code = "import sys, speechmani.cli as cli; sys.argv[1:] = 'score', chr(643), 'b'; cli.main()"
    done = python(code, PYTHONIOENCODING="cp1252")
    assert done.returncode == 1
    assert rb"\u0283" in done.stderr
    assert b"Traceback" not in done.stderr
