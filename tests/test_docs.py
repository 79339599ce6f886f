import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from adaptcore import catalog
from adaptcore.lab import links

PAGES = [Path("README.md"), *sorted(Path("docs").glob("*.md"))]


def blocks(text, language):
    return re.findall(f"```{language}\n(.*?)```", text, re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page.read_text("utf-8"), "python")], ids=str)
def test_the_python_examples_run(page):
    code = "\n".join(blocks(page.read_text("utf-8"), "python"))
    assert "assert" in code
    exec(code, {})


def test_every_link_leads_somewhere():
    for page in PAGES:
        text = page.read_text("utf-8")
        for target in re.findall(r"\]\((?!http)([^)#]+)", text):
            assert (page.parent / target).exists(), f"{page}: {target}"
        for link in re.findall(r"http://localhost:8501/(?!papers|learn-)[\w-]+[^\s)]*", text):
            assert catalog.run(links.from_link(link, catalog.KINDS)).summary


def test_the_format_page_lists_every_key_and_a_valid_file():
    text = Path("docs/formats.md").read_text("utf-8")
    for page, kind in catalog.KINDS.items():
        assert f"| `{page}` | {' '.join(f'`{name}`' for name in kind.specs())} |" in text
    assert links.from_json(blocks(text, "json")[0], catalog.KINDS).r == 32


def test_the_recipes_work_as_written(tmp_path):
    shutil.copytree("adaptcore", tmp_path / "adaptcore")
    shutil.copytree("assets", tmp_path / "assets")
    recipes = re.findall(r"In `(.+?)`, after `(.+?)`:\n\n(.+\n)", Path("docs/architecture.md").read_text("utf-8"))
    assert len(recipes) == 3
    for path, mark, line in recipes:
        before, after = (tmp_path / path).read_text("utf-8").split(f"{mark}\n")
        (tmp_path / path).write_text(f"{before}{mark}\n{line}{after}", "utf-8")
    check = """
from adaptcore import catalog
from adaptcore.lab import links

raced = catalog.run(links.from_link("/sparse-filter?rivals=krsl&trials=2", catalog.KINDS))
assert "KRSL-SPC" in raced.tables()["steady"]["filter"] and catalog.board(raced)
ica = catalog.EXPERIMENTS["ica-convergence"]
assert ica.lessons[0].title == "Kurtosis" and ica.lessons[0].holds(ica.run(ica.settings(**ica.lessons[0].changes)))
assert links.from_link("/ica-convergence?grain=0.5", catalog.KINDS).grain == 0.5
"""
    subprocess.run([sys.executable, "-c", check], cwd=tmp_path, check=True)
