"""Runs the `sh` and `python` examples of each page, in order, in an empty folder.

A `text` block right after an `sh` block is its output, with a line of `...` for each cut.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def examples_in(page):
    return re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def output_in(page):
    shown = re.findall(
        r"^```sh\n[^`]*^```\n\n```text\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE
    )
    parts = (part for block in shown for part in re.split(r"^\.\.\.$", block, flags=re.MULTILINE))
    return [" ".join(part.split()) for part in parts]


@pytest.mark.parametrize("page", [p for p in PAGES if examples_in(p)], ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    steps = [
        code
        if language == "python"
        else f"__import__('subprocess').run(['bash', '-ec', {code!r}], check=True)"
        for language, code in examples_in(page)
    ]
    ended = subprocess.run(
        [sys.executable, "-c", "\n".join(steps)],
        cwd=tmp_path,
        env=os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )
    assert (ended.returncode, "Traceback" in ended.stderr) == (0, False), ended.stderr
    printed = " ".join(ended.stdout.split())
    assert [it for it in output_in(page) if it not in printed] == [], ended.stdout


@pytest.mark.parametrize(
    "page", [*PAGES, ROOT / "CHANGELOG.md", ROOT / "CONTRIBUTING.md"], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text()):
        file, _, anchor = target.partition("#")
        linked = page.parent / file if file else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.+)", linked.read_text(), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", it.lower()).replace(" ", "-") for it in headings
            ]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []


def test_the_readme_shows_the_page_that_is_printed():
    command = "report", "examples/results.csv"
    page = subprocess.check_output([sys.executable, "-m", "seedtui", *command], cwd=ROOT, text=True)
    assert f"$ seedtui {' '.join(command)}\n{page}```" in PAGES[0].read_text()
