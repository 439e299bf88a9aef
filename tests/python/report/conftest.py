import json
import re
from datetime import date, timedelta
from html import unescape

import pytest
from example import clone_example
from harness import REPOSITORY

HEADER = (REPOSITORY / "seeds/work_orders_fixture.csv").read_text().splitlines(keepends=True)[0]
MARKUP = "<img src=x onerror=document.title=1>{{7*7}}"


class Report:
    """What `tieout report` wrote, as data and as a reader sees it."""

    def __init__(self, project):
        self.data = json.loads(project.tieout("report", "--json"))
        self.path = project.root / "report.html"
        self.html = self.path.read_text(encoding="utf-8")
        self.verdict = self.data["verdict"]["sentence"]
        self.feeds = {feed["name"]: feed for feed in self.data["feeds"]}

    def text(self, section):
        markup = re.search(rf'<section id="{section}">(.*?)</section>', self.html, re.DOTALL)[1]
        return " ".join(unescape(re.sub(r"<[^>]*>", " ", markup)).split())

    def controls(self, feed):
        controls = self.feeds[feed]["table_controls"] + self.feeds[feed]["file_controls"]
        return {control["name"]: control["result"] for control in controls}


@pytest.fixture(scope="package")
def report_of():
    return Report


@pytest.fixture(scope="package")
def example_once(tmp_path_factory):
    project = clone_example(tmp_path_factory.mktemp("example") / "clone")
    project.build()
    project.report = Report(project)
    return project


@pytest.fixture
def example(example_once, tmp_path):
    """A copy's inbox is empty, so it has no work waiting."""
    return example_once.copy(tmp_path / "clone")


def day_of_jobs(day, count):
    first = day.toordinal() * 10_000
    return HEADER + "".join(
        f"{n},WO-{n},{day},{'C-1' if n % 50 else ''},T-{n % 6 + 7:02},done,{n % 900}.50,{n % 70}.25,{day}\n"
        for n in range(first, first + count)
    )


@pytest.fixture(scope="package")
def troubled(example_once, tmp_path_factory):
    """Five weeks of files after a close: one short, one empty and discarded, one with markup in it."""
    project = example_once.copy(tmp_path_factory.mktemp("troubled") / "clone")
    project.tieout("close", "work_orders", "2026-03", "--by", MARKUP)
    days = [date(2026, 3, 8) + timedelta(days=n) for n in range(36)]
    sizes = {day: (120 if day.weekday() > 4 else 400) + day.day for day in days} | {days[-4]: 90}
    files = {f"work_orders_{day}.csv": day_of_jobs(day, size) for day, size in sizes.items()}
    files["work_orders_2026-03-20.csv"] = ""
    files["work_orders_2026-04-13_<b>.csv"] = day_of_jobs(date(2026, 4, 13), 400) + (
        f"1,{MARKUP}{'x' * 50_000},2026-04-13,C-1,T-07,done,1.00,1.00,2026-04-12\n"
        f"2,{MARKUP}{'x' * 50_000},2026-04-13,C-2,T-07,done,9.00,3.00,2026-04-13\n"
        f"3,WO-9,2026-04-13,C-1,{MARKUP},done,{MARKUP},1.00,2026-04-13\n"
    )
    files["technicians_2026-04-01.csv"] = f"technician_id,region,since\nT-09,{MARKUP},2026-04-01\n"
    project.load(files, exit=1)
    project.tieout("discard", "work_orders_2026-03-20.csv", "--reason", MARKUP, "--by", "on call")
    project.report = Report(project)
    return project
