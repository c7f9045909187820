"""Windows does not default to UTF-8, so text files must name their encoding."""

import ast
from pathlib import Path

ROOT = Path(__file__).parents[1]


def calls_without_encoding(folder):
    for path in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            method = getattr(node.func, "attr", None) if isinstance(node, ast.Call) else None
            if (before := {"read_text": 0, "write_text": 1}.get(method)) is not None:
                names_it = any(each.arg == "encoding" for each in node.keywords)
                if len(node.args) <= before and not names_it:
                    yield f"{path.relative_to(ROOT)}:{node.lineno}", ast.unparse(node)


def test_the_package_and_the_recipes_always_name_it():
    folders = "speechmani", "recipes", "docs"
    assert [place for folder in folders for place, _ in calls_without_encoding(folder)] == []


def test_the_tests_name_it_where_they_write_more_than_ascii():
    assert [place for place, code in calls_without_encoding("tests") if not code.isascii()] == []
