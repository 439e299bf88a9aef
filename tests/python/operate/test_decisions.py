"""`tieout release` and `tieout discard`."""

import getpass

import landed
import pytest
from payments import PAYMENTS, SNAPSHOTS, guard, items, payments, verdicts

WHY = ("--reason", "the sender's word")


def day(number, more=""):
    return f"t_2026-03-{number:02}{more}.csv"


def total(project):
    return project.rows("select count(*), sum(amt) from fct_t")[0]


def ids(project, name):
    where = f"file_name = '{name}' order by arrived_at"
    return project.values(f"select delivery_id from ops.deliveries where {where}")


@pytest.fixture(scope="module")
def built(template, tmp_path_factory):
    project = template.copy(tmp_path_factory.mktemp("decisions") / "project").declare(t=PAYMENTS)
    first = {day(1): payments(2), day(2): "id,amt\n2,2", day(3): "<html>\n", day(4): "id,amt\n4,4"}
    project.load(first | {"t_x.csv": payments(1, first=8)}, exit=1)
    second = {day(1): payments(1, first=5, amount="16.00"), day(4): "id,amt\n4,40"}
    project.load(second | {"t_x.csv": payments(1, first=9)}, exit=1)
    return project


@pytest.fixture
def waiting(built, tmp_path):
    return built.copy(tmp_path / "project")


def test_decisions_are_recorded_acted_on_and_kept_by_a_rebuild(waiting):
    waiting.tieout("release", f"inbox/{day(2)}", *WHY)
    waiting.tieout("discard", day(3), *WHY, "--by", "on call")
    waiting.tieout("release", day(1), "--add", *WHY)
    waiting.tieout("release", ids(waiting, day(4))[1], *WHY)
    assert total(waiting) == (4, "4.00")
    waiting.build()
    expected = {
        day(1): "ok ok", day(2): "ok", day(3): "discarded", day(4): "TRUNCATED ok", "t_x.csv": "ok ok",
    }  # fmt: skip
    assert (verdicts(waiting), total(waiting)) == (expected, (7, "62.00"))

    waiting.forget_all_but_the_archive()
    waiting.build()
    assert (verdicts(waiting), total(waiting)) == (expected, (7, "62.00"))
    assert waiting.rows(
        "select decision, decided_by, decision_reason, decided_at > arrived_at from ops.deliveries "
        f"where file_name in ('{day(2)}', '{day(3)}') order by file_name"
    ) == [("release", getpass.getuser(), WHY[1], True), ("discard", "on call", WHY[1], True)]
    assert guard(waiting, day(2), "TRUNCATED").startswith("failed")


@pytest.mark.long
def test_a_released_redelivery_replaces_and_discarding_it_brings_the_earlier_back(waiting):
    waiting.tieout("release", day(1), *WHY)
    waiting.build(exit=1)
    assert (verdicts(waiting)[day(1)], total(waiting)) == ("replaced ok", (3, "18.00"))

    # A command given twice must not reach the other delivery of that name.
    assert ids(waiting, day(1))[0] in waiting.tieout("release", day(1), *WHY, exit=2)
    waiting.tieout("discard", day(1), *WHY)
    assert "already discarded" in waiting.tieout("discard", day(1), *WHY, exit=2)

    waiting.tieout("discard", ids(waiting, "t_x.csv")[0], *WHY)
    waiting.build(exit=1)
    assert (verdicts(waiting)[day(1)], total(waiting)) == ("ok discarded", (3, "3.00"))
    assert waiting.values("select sum(rows_in) from ops.load_log where status = 'ok'") == [3]
    assert waiting.values("select sum(amount) from ops.load_totals") == ["3.00"]


@pytest.mark.parametrize("name", [day(4), "t_x.csv"])
def test_a_name_of_two_deliveries_is_refused_with_their_ids(built, name):
    output = built.tieout("discard", name, *WHY, exit=2)
    assert [id in output for id in ids(built, name)] == [True, True]


def test_the_next_command_has_an_id_where_the_name_is_shared(built):
    commands = [item["next_command"] for item in items(built, f"file_name = '{day(4)}'")]
    assert {command.split()[2] for command in commands} == set(ids(built, day(4)))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("release", day(3), *WHY), "cannot be released"),
        (("release", day(9), *WHY), "has no delivery"),
        (("release", day(2), "--reason", " "), "Say why"),
        (("discard", day(2)), "--reason"),
    ],
)
def test_a_decision_that_cannot_stand_is_not_recorded(built, words, message):
    journal = sorted(built.root.glob("archive/dev/t/journal/*"))
    assert message in built.tieout(*words, exit=2)
    assert sorted(built.root.glob("archive/dev/t/journal/*")) == journal


@pytest.mark.long
def test_a_second_snapshot_replaces_the_first_or_counts_with_it(project):
    project.declare(t=SNAPSHOTS)
    first, second = payments(2), payments(1, first=2, amount="4.00")
    project.load({day(1, "_a"): first, day(1, "_b"): second}, exit=1)
    project.tieout("release", day(1, "_b"), "--add", *WHY)
    project.build()
    assert total(project) == (3, "6.00")

    project.tieout("release", day(1, "_a"), "--new-normal", *WHY)
    project.load({day(2, "_a"): first, day(2, "_b"): second}, exit=1)
    assert total(project) == (2, "2.00")
    project.tieout("release", day(2, "_b"), *WHY)
    project.build()
    assert total(project) == (1, "4.00")
    assert verdicts(project) == {
        day(1, "_a"): "ok", day(1, "_b"): "ok", day(2, "_a"): "replaced", day(2, "_b"): "ok",
    }  # fmt: skip


@pytest.mark.parametrize(
    ("delivers", "is_new_normal"), [("changes", False), ("changes", True), ("snapshots", True)]
)
def test_only_a_new_normal_moves_the_baseline(landing, delivers, is_new_normal):
    landing.declare(t=PAYMENTS | {"delivers": delivers})
    mondays = dict.fromkeys([day(2), day(9), day(16)], payments(30))
    landing.load(mondays | {day(23): payments(100)}, exit=1)
    landing.tieout("release", day(23), *WHY, *["--new-normal"] * is_new_normal)
    landing.load({day(23): payments(101), day(30): payments(100)}, exit=int(not is_new_normal))
    found = landed.verdicts(landing)
    expected = ("replaced ok", "ok") if is_new_normal else ("ok VOLUME", "VOLUME")
    assert (found[day(23)], found[day(30)]) == expected


@pytest.mark.long
def test_a_decision_has_the_snapshots_behind_it_judged_again_and_an_arrival_does_not(project):
    """Forty keys leave for good on the 4th, and forty more on the 7th."""
    sizes = {1: 200, 4: 160, 5: 160, 7: 120, 8: 120}
    project.declare(t=SNAPSHOTS).drop({day(6): payments(160).rstrip()})
    project.load({day(n): payments(size) for n, size in sizes.items()}, exit=1)
    assert f"Start with {day(4)}" in items(project, f"file_name = '{day(5)}'")[0]["detail"]

    # Held against this one, the 4th would pass.
    project.load({day(3): payments(170), day(2): payments(185)}, exit=1)
    project.tieout("release", day(4), *WHY)
    assert "The next build judges it again" in project.tieout("status", exit=1)
    project.build(exit=1)
    assert [verdicts(project)[day(n)] for n in range(4, 9)] == [
        "ok", "ok", "TRUNCATED", "TOO_MANY_RETIRED", "TOO_MANY_RETIRED",
    ]  # fmt: skip
    assert total(project) == (160, "160.00")
    attempts = f"select count(*) from ops.load_log where file_name = '{day(5)}'"
    assert project.values(attempts) == [2]
