"""What counts as a delivery, and which feed takes it."""

import os
import shlex
import sys

import pytest
from harness import Project
from landed import Landing, blocking, counts, findings, live, loaded, verdicts
from payments import PAYMENTS, payments

A, B = payments(1, amount="5.00"), payments(1, amount="7.00")


def day(number, more=""):
    return f"t_2026-03-{number:02}{more}.csv"


def test_the_same_bytes_on_another_date_count_again_and_a_copy_does_not(landing):
    landing.declare(t=PAYMENTS).load({day(1): A, day(2): B, day(3): A, day(3, "_copy"): A})
    expected = {day(1): "ok", day(2): "ok", day(3): "ok", day(3, "_copy"): "duplicate"}
    assert verdicts(landing) == expected
    assert landing.rows(f"select amt, _file_name from {live()}") == [("5.00", day(3))]
    assert len(list(landing.root.glob("archive/dev/t/files/*"))) == 4

    # Written again with the same bytes, a file is not new. Nor is it once the caches are gone.
    (landing.root / ".tieout/dev/t/inbox.json").unlink()
    landing.load({day(2): B, day(2, " (1)"): B})
    assert verdicts(landing) == expected | {day(2, " (1)"): "duplicate"}
    assert landing.values(f"select sum(records) from {counts()} where total_name is null") == [3]


def test_a_redelivery_replaces_the_earlier_file_unless_it_drops_keys(landing):
    landing.declare(t=PAYMENTS)
    undated = "t_export.csv"
    first = {day(1): payments(2), day(2): payments(2, first=2), day(3): "", undated: payments(1, 8)}
    landing.load(first, exit=1)
    again = {day(1): payments(3, amount="2.00"), day(2): payments(1, first=2), day(3): payments(0)}
    landing.load(again | {undated: payments(1, first=9)}, exit=1)
    assert verdicts(landing) == {
        day(1): "replaced ok",
        day(2): "ok REDELIVERY_DROPS_KEYS",
        day(3): "EMPTY_FILE ok",
        undated: "ok ok",
    }
    changed, dropping = findings(landing)
    assert (changed["kind"], changed["amount"]) == ("CHANGED_REDELIVERY", "4.00")
    assert "replaced a file of 2 rows with one of 3" in changed["detail"]
    assert "lacks 1 of the keys" in dropping["detail"]
    assert blocking(landing) == [day(2)]
    assert landing.rows(f"select count(*), sum(amt) from {live()}") == [(6, "8.00")]

    # The first bytes return under their name, which also clears the quarantine.
    landing.load({day(2): first[day(2)]})
    assert verdicts(landing)[day(2)] == "replaced REDELIVERY_DROPS_KEYS ok"
    assert landing.values(f"select sum(amount) from {counts()}") == ["10.00"]


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux says that a file is open.")
def test_a_file_that_is_still_being_written_is_not_taken(landing):
    landing.declare(t=PAYMENTS).drop({day(1): A, f"{day(2)}.part": B, f".{day(3)}": B})
    with (landing.root / "inbox" / day(1)).open("a") as sender:
        landing.land()
        (item,) = findings(landing)
        assert (item["kind"], item["is_blocking"]) == ("STILL_BEING_WRITTEN", False)
        assert day(1) in item["detail"]
        assert not list(landing.root.glob("archive/dev/t/files/*"))
        sender.write("1,1.00\n")
    landing.land()
    assert verdicts(landing) == {day(1): "ok"}
    assert (landing.values(f"select sum(amt) from {loaded()}"), findings(landing)) == (["6.00"], [])


@pytest.fixture(scope="module")
def shared_inbox(tmp_path_factory):
    project = Landing.new(tmp_path_factory.mktemp("inbox") / "project")
    project.declare(t=PAYMENTS, t_lines=PAYMENTS)
    names = [day(1), "t_lines_2026-03-01.csv", "T_2026-03-02.csv", f"new/{day(3)}"]
    project.load(dict.fromkeys(names, A))
    return project


def test_of_two_matching_patterns_the_more_exact_takes_the_file(shared_inbox):
    assert verdicts(shared_inbox) == {day(1): "ok"}
    assert verdicts(shared_inbox, "t_lines") == {"t_lines_2026-03-01.csv": "ok"}


@pytest.mark.parametrize("name", ["T_2026-03-02.csv", f"new/{day(3)}"])
def test_a_file_that_matches_no_feed_is_reported(shared_inbox, name):
    found = findings(shared_inbox, f"detail like 'inbox/{name} %'")
    assert [(item["kind"], item["is_blocking"]) for item in found] == [("UNCLAIMED_FILE", False)]


ODD_NAMES = [
    "it's \"so\"", "[1] *?", "a=b", "{{ x }} {% y %} {# z", "Zoë 東京", "$(id) `id`; --",
    "back\\slash %s", "two\nlines \x1b[31m", "long" * 55,
]  # fmt: skip


def test_odd_names_of_folders_and_files_stay_text(tmp_path):
    root = tmp_path / 'it\'s a [1] a=b Zoë "so" {{ x }} *'
    (root / "models").mkdir(parents=True)
    project = Project(root).declare(t=PAYMENTS)
    good = {day(n + 1, f" {name}"): payments(1, first=n) for n, name in enumerate(ODD_NAMES)}
    cut = {day(n + 11, f" {name}"): "id,amt\n1,2" for n, name in enumerate(ODD_NAMES)}
    project.drop(good | cut | {f"x {name}": A for name in ODD_NAMES})
    project.drop({os.fsdecode(b"t_2026-03-10 caf\xe9.csv"): payments(1, first=9)})
    assert "\x1b" not in project.tieout("run", exit=1) + project.tieout("status", exit=1)
    assert project.values("select _file_name from fct_t order by id") == [
        *good,
        "t_2026-03-10 caf\\xe9.csv",
    ]
    assert blocking(project) == list(cut)

    for command in project.values("select next_command from ops.open_items where is_blocking"):
        project.run(*shlex.split(command))
    project.build()
    assert project.values("select count(*) from audit_t") == [len(good) + len(cut) + 1]
