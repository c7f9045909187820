import shutil
import subprocess
import sys

from common.results_pages import INDEX, RECIPES, SUMMARY, index, sections


def test_every_recipe_has_one_section_of_results_and_a_line_in_the_index():
    scripts = {path.stem for path in RECIPES.glob("*.py")} - {"run_all"}
    assert sorted(section.recipe for section in sections()) == sorted(scripts)
    assert INDEX.read_text("utf-8") == index(), "Run recipes/run_all.py NAME --reuse --publish"


def test_publishing_changes_only_the_recipes_own_tables(tmp_path):
    shutil.copytree(SUMMARY.with_suffix(""), tmp_path / "results")
    found = sections(shutil.copy(SUMMARY, tmp_path / "results.md"))
    section = next(each for each in found if each.recipe == "two_moons")
    before, opening = section.page.read_text("utf-8"), "<!-- tables of two_moons -->"
    section.replace_tables("| new |\n")
    above, rest = before.split(opening)
    below = rest[rest.index("<!-- end") :]
    assert section.page.read_text("utf-8") == f"{above}{opening}\n\n| new |\n\n{below}"


def test_the_tables_that_were_written_are_gathered(tmp_path):
    script = RECIPES / "run_all.py"
    subprocess.run([sys.executable, script, "two_moons", "--quick", "--out", tmp_path], check=True)
    tables = (tmp_path / "two_moons.md").read_text("utf-8")
    assert (tmp_path / "results.md").read_text("utf-8") == f"# Results\n\n## Two moons\n\n{tables}"
