import re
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
        for link in re.findall(r"http://localhost:8501/(?!papers)[\w-]+[^\s)]*", text):
            assert catalog.run(links.from_link(link, catalog.KINDS)).summary


def test_the_format_page_lists_every_key_and_a_valid_file():
    text = Path("docs/formats.md").read_text("utf-8")
    for page, kind in catalog.KINDS.items():
        assert f"| `{page}` | {' '.join(f'`{name}`' for name in kind.specs())} |" in text
    assert links.from_json(blocks(text, "json")[0], catalog.KINDS).r == 32
