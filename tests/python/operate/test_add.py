"""`tieout add`: from files to a first load."""

import io
import sys

import pytest
from harness import Project
from landed import Landing

from tieout.commands import run

ORDERS = "Order ID;Order Date;Amount\n007;03.04.2026;1.234,50\n008;04.04.2026;-4,50\n"
ANSWERS = ["--set", "delivers=changes", "--set", "publish=fact", "--set", "key=order_id"]
ANSWERS += ["--set", "order_date.format=%d.%m.%Y"]


@pytest.fixture
def file(tmp_path):
    (path := tmp_path / "orders_2026-04-04.csv").write_text(ORDERS)
    return path


@pytest.fixture
def empty(tmp_path, monkeypatch):
    """A folder with no project, in which the command stops short of the run."""
    monkeypatch.setattr(run, "run", lambda args: 0)
    (tmp_path / "books").mkdir()
    return Landing(tmp_path / "books")


def test_one_command_loads_a_feed_and_builds_no_other_model(tmp_path, file):
    (tmp_path / "books/models").mkdir(parents=True)
    (tmp_path / "books/models/other.sql").write_text("select error('built')")
    project = Project(tmp_path / "books")
    assert "amount: 0.00 -> 1,230.00" in project.tieout("add", file, *ANSWERS)
    assert project.rows("select order_id, order_date from fct_orders order by 1") == [
        ("007", "2026-04-03"),
        ("008", "2026-04-04"),
    ]


def test_a_terminal_is_asked_and_what_is_passed_over_waits_in_the_file(empty, file, monkeypatch):
    monkeypatch.setattr(sys, "stdin", typed := io.StringIO("2\n\n"))
    monkeypatch.setattr(typed, "isatty", lambda: True)
    output = empty.tieout("add", file, *ANSWERS[4:], exit=2)
    assert "2) snapshots" in output and "with questions about publish." in output
    assert not (empty.root / "inbox").exists()

    path = empty.root / "models/orders.yml"
    assert "delivers: snapshots" in path.read_text()
    assert "ANSWER_ME" in empty.tieout("add", file, exit=2)
    path.write_text(path.read_text().replace("ANSWER_ME", "history"))
    empty.tieout("add", file)
    assert (empty.root / "inbox" / file.name).read_text() == ORDERS
    assert (empty.root / "snapshots/snap_orders.sql").exists()


@pytest.mark.parametrize(
    ("answers", "settings"),
    [("1\n-\n", {"replaces: dates", "delivers: changes"}), ("-\n-\n1\n", {"delivers: additions"})],
)
def test_no_answer_is_offered_that_the_others_rule_out(
    empty, tmp_path, monkeypatch, answers, settings
):
    (file := tmp_path / "bank_2026-03-02.csv").write_text(
        "day,payee,amount\n2026-03-01,RENT,-900.00\n2026-03-02,BUS,-2.80\n"
    )
    monkeypatch.setattr(sys, "stdin", typed := io.StringIO(answers))
    monkeypatch.setattr(typed, "isatty", lambda: True)
    output = empty.tieout("add", file)
    assert "as a bank statement does" in output and "history" not in output
    declared = (empty.root / "models/bank.yml").read_text()
    assert {"publish: fact", *settings} <= {line.strip() for line in declared.splitlines()}


def test_a_wrong_answer_leaves_nothing_in_the_way(empty, file):
    assert "was not added" in empty.tieout("add", file, *ANSWERS, "--set", "key=nope", exit=2)
    assert "packages.yml" in empty.tieout("add", file, *ANSWERS)


def test_a_fault_in_another_feed_is_told_before_any_question(empty, file):
    empty.tieout("add", file, *ANSWERS, "--name", "first")
    declared = empty.root / "models/first.yml"
    declared.write_text(declared.read_text().replace("publish:", "pubish:"))
    output = empty.tieout("add", file, *ANSWERS, exit=2)
    assert "pubish" in output and "was not added" not in output


def test_nothing_that_is_there_is_overwritten(empty, file):
    empty.tieout("add", file, *ANSWERS)
    assert "declared already" in empty.tieout("add", file, *ANSWERS, exit=2)
    file.write_text(ORDERS.replace("007", "009"))
    assert "differ" in empty.tieout("add", file, exit=2)
    assert (empty.root / "inbox" / file.name).read_text() == ORDERS

    other = file.rename(file.with_name("sales_2026-04-04.csv"))
    assert "does not match" in empty.tieout("add", other, "--name", "orders", exit=2)
    (empty.root / "models/sales.yml").write_text("models: []\n")
    assert "--name" in empty.tieout("add", other, *ANSWERS, exit=2)
