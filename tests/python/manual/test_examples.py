"""The pages for users show what the commands really do."""

import re

import pytest
from harness import REPOSITORY
from payments import PAYMENTS, payments

from tieout.judging.verdict import GUARDS


def page(name):
    return (REPOSITORY / "docs" / name).read_text()


def blocks(name, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page(name), re.M | re.S)


def test_every_kind_of_open_item_is_explained():
    folders = ["src/tieout/judging", "src/tieout/landing", "macros/logs"]
    paths = [path for folder in folders for path in (REPOSITORY / folder).rglob("*.*[yl]")]
    code = "".join(path.read_text() for path in paths)
    kinds = {*re.findall(r'"kind": "(\w+)"', code), *re.findall(r"finding\(feed, '(\w+)'", code)}
    assert {"EXTRA_COLUMN", "WITHDRAWN_FACT"} < kinds
    pages = {"CLOSED_PERIOD_MOVED": "month-end.md", "LOAD_FAILED": "runbook.md"}
    for kind in [*kinds, *GUARDS]:
        assert f"`{kind}`" in page(pages.get(kind, "guards.md"))
    assert [kind for kind in GUARDS if f"`{kind}`" not in page("runbook.md")] == []


@pytest.mark.long
def test_the_first_load_of_own_feed(project):
    (project.root / "models/orders.yml").write_text(blocks("own-feed.md", "yaml")[0])
    project.tieout("init")
    project.drop({"orders_2026-03-14.csv": blocks("own-feed.md", "csv")[0]})
    assert blocks("own-feed.md", "text")[0] in project.tieout("run")

    output = project.tieout("run", "--reload", "orders_2026-03-14.csv")
    assert "(0 inserted, 0 updated, 1 unchanged, 0 removed)" in output


@pytest.mark.long
def test_the_night_of_the_runbook(project):
    project.declare(orders=PAYMENTS)
    tuesdays = {3: 1030, 10: 1012, 17: 1055, 24: 412}
    files = {
        f"orders_2026-03-{day:02}.csv": payments(rows, first=day * 1000, amount="48.50")
        for day, rows in tuesdays.items()
    }
    project.load(files | {"orders_2026-03-25.csv": ""}, exit=1)
    status, after = blocks("runbook.md", "text")
    clock = r"at [\d: -]+ UTC"
    assert re.sub(clock, "", project.tieout("status", exit=1)) == re.sub(clock, "", status)

    project.tieout("release", "orders_2026-03-24.csv", "--reason", "a regional holiday")
    project.tieout("discard", "orders_2026-03-25.csv", "--reason", "their disk was full")
    assert after in project.tieout("run")
