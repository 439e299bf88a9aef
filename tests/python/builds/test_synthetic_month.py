"""The example's synthetic month. Every figure here is read from the pipeline's own log."""

import subprocess
import sys

import pytest
from example import clone_example
from harness import REPOSITORY

pytestmark = pytest.mark.long

FIGURES = ["rows_in", "rows_loaded", "rows_rejected", "rows_duplicate", "rows_excluded"]
MONTH = "from ops.load_log where status = 'ok' and file_name like '%synthetic%'"


def generate(inbox):
    subprocess.run([sys.executable, REPOSITORY / "scripts/synthetic_month.py", inbox], check=True)
    return {path.name: path.read_bytes() for path in inbox.iterdir()}


@pytest.fixture(scope="module")
def month(tmp_path_factory):
    project = clone_example(tmp_path_factory.mktemp("month") / "clone")
    generate(project.root / "inbox")
    project.build()
    return project


def test_the_log_accounts_for_the_month(month):
    sums = ", ".join(f"sum({figure})" for figure in FIGURES)
    assert month.rows(f"select count(*), {sums} {MONTH}") == [(30, 10_660, 10_181, 90, 329, 60)]


def test_the_log_accounts_for_one_day(month):
    assert month.rows(f"select {', '.join(FIGURES)} {MONTH} and file_name like '%04-14%'") == [
        (317, 302, 3, 10, 2)
    ]


def test_every_run_writes_the_same_files(month, tmp_path):
    loaded = {path.name: path.read_bytes() for path in (month.root / "inbox").iterdir()}
    assert generate(tmp_path) == loaded
