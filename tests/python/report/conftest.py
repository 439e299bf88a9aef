from datetime import date, timedelta

import pytest
from example import clone_example
from harness import REPOSITORY
from report.pages import MARKUP, Report

HEADER = (REPOSITORY / "seeds/work_orders_fixture.csv").read_text().splitlines(keepends=True)[0]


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
    project.after_close = (project.root / "report.html").read_text(encoding="utf-8")
    days = [date(2026, 3, 8) + timedelta(days=n) for n in range(36)]
    sizes = {day: (120 if day.weekday() > 4 else 400) + day.day for day in days} | {days[-4]: 90}
    files = {f"work_orders_{day}.csv": day_of_jobs(day, size) for day, size in sizes.items()}
    files["work_orders_2026-03-20.csv"] = ""
    files["work_orders_2026-04-12.csv"] = HEADER + (
        "7,WO-1002,2026-03-04,C-02,T-07,completed,340.00,145.00,2026-04-12\n"
        "8,WO-1003,2026-03-05,C-09,T-09,completed,275.00,130.00,2026-04-12\n"
        "9,WO-1005,2026-03-07,TEST,T-11,cancelled,0.00,0.00,2026-04-12\n"
        "10,SOON,2026-04-13,C-1,T-07,done,11.00,1.00,2026-04-13 12:00:00\n"
        "11,LATER,2026-04-13,C-1,T-07,done,13.00,1.00,2999-01-01\n"
    ) + day_of_jobs(days[-1], 130).removeprefix(HEADER)  # fmt: skip
    files["work_orders_2026-04-13_<b>.csv"] = day_of_jobs(date(2026, 4, 13), 400) + (
        f"1,{MARKUP}{'x' * 50_000},2026-04-13,C-1,T-07,done,1.00,1.00,2026-04-12\n"
        f"2,{MARKUP}{'x' * 50_000},2026-04-13,C-2,T-07,done,9.00,3.00,2026-04-13\n"
        f"3,=1+1,2026-04-13,C-1,@x,done,{MARKUP},1.00,2026-04-13\n"
        "4,HUGE,2026-04-13,C-1,T-07,done,1234567890123456.78,1234567890123456.78,2026-04-13\n"
    )
    files["technicians_2026-04-01.csv"] = f"technician_id,region,since\nT-09,{MARKUP},2026-04-01\n"
    project.load(files, exit=1)
    project.tieout("discard", "work_orders_2026-03-20.csv", "--reason", MARKUP, "--by", "on call")
    project.report = Report(project)
    return project
