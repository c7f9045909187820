"""Every public name, parameter and option is on record, and none on record is lost."""

import doctest
import importlib
import inspect
from pathlib import Path

import pytest
import typer.main

from speechmani.cli import app

RECORD = Path(__file__).with_name("interface.txt")
PACKAGES = [
    "speechmani",
    *(f"speechmani.{name}" for name in ("jobs", "learn", "geometry", "tract", "measure")),
]


def public_objects():
    for package in map(importlib.import_module, PACKAGES):
        for name in package.__all__:
            yield f"{package.__name__}.{name}", getattr(package, name)


def parameters(name, function):
    own = (p for p in inspect.signature(function).parameters.values() if p.name != "self")
    for place, parameter in enumerate(own):
        is_positional = parameter.kind <= parameter.POSITIONAL_OR_KEYWORD
        yield f"{name}({parameter.name})" + f" at {place}" * is_positional


def members(name, kind):
    ours = [base for base in kind.__mro__ if base.__module__.startswith("speechmani")]
    for member in {m for base in ours for m in [*vars(base), *inspect.get_annotations(base)]}:
        value = getattr(kind, member, None)
        if member == "__init__":
            yield from parameters(name, value)
        elif not member.startswith(("_", "set_")):
            yield f"{name}.{member}"
            if inspect.isfunction(value) or inspect.ismethod(value):
                yield from parameters(f"{name}.{member}", value)


def interface():
    for name, value in public_objects():
        yield name
        if inspect.isclass(value):
            yield from members(name, value)
        elif callable(value):
            yield from parameters(name, value)
    for name, command in typer.main.get_command(app).commands.items():
        yield f"speechmani {name}"
        for place, parameter in enumerate(command.params):
            for word in parameter.opts:
                yield f"speechmani {name} {word}" + f" at {place}" * (not word.startswith("-"))


def test_nothing_released_is_lost():
    assert sorted(set(RECORD.read_text("utf-8").splitlines()) - set(interface())) == []


def test_nothing_becomes_public_by_accident():
    unrecorded = sorted(set(interface()) - set(RECORD.read_text("utf-8").splitlines()))
    assert not unrecorded, "Make these private, or record them:\n" + "\n".join(unrecorded)


@pytest.mark.parametrize("package", PACKAGES)
def test_public_functions_and_estimators_have_an_example(package):
    bare = [
        name
        for name, value in public_objects()
        if name.rpartition(".")[0] == package
        and (inspect.isfunction(value) or hasattr(value, "fit"))
        and not doctest.DocTestParser().get_examples(value.__doc__ or "")
    ]
    assert bare == []
