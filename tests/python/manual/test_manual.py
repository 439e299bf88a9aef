"""The manual stays true, and whole."""

import re
import subprocess
import sys

import pytest
from harness import REPOSITORY

PAGES = [*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/*.md")]


def test_the_command_reference_is_the_commands_own_help():
    script = [sys.executable, REPOSITORY / "scripts/command_reference.py"]
    written = subprocess.run(script, capture_output=True, text=True, check=True).stdout

    def words(text):
        """argparse lays out options differently from one Python to the next."""
        return set(re.findall(r"[\w-]+", text))

    assert words(written) == words((REPOSITORY / "docs/commands.md").read_text())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    def leads_somewhere(path, anchor):
        target = page.parent / path if path else page
        headings = re.findall(r"(?m)^#+ (.*)", target.read_text()) if anchor else []
        anchors = [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]
        return anchors.count(anchor) == 1 if anchor else target.exists()

    links = re.findall(r'(?:\]\(|src=")([^)"#:]*)#?([\w-]*)[)"]', page.read_text())
    assert [link for link in links if not leads_somewhere(*link)] == []


def test_the_readme_lists_every_page():
    readme = (REPOSITORY / "README.md").read_text()
    assert [
        page.name for page in REPOSITORY.glob("docs/*.md") if f"docs/{page.name}" not in readme
    ] == []
