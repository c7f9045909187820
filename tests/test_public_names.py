import doctest
import importlib
import inspect

import pytest
from write_reference import PACKAGES


@pytest.mark.parametrize("name", [f"speechmani{name}" for name in PACKAGES])
def test_public_functions_and_estimators_have_an_example(name):
    package = importlib.import_module(name)
    members = {member: getattr(package, member) for member in package.__all__}
    bare = [
        member
        for member, value in members.items()
        if (inspect.isfunction(value) or hasattr(value, "fit"))
        and not doctest.DocTestParser().get_examples(value.__doc__ or "")
    ]
    assert bare == []
