"""A corrected declaration has quarantined files judged again."""

from guards.payments import PAYMENTS, payments, verdicts


def day(number):
    return f"t_2026-03-0{number}.csv"


def test_an_alias_an_encoding_or_a_limit_needs_no_full_refresh(project):
    project.declare(t=PAYMENTS)
    files = {
        day(1): payments(1),
        day(2): "id,Amount\n1,2.00\n",
        day(3): "id,amt\nZoë,4.00\n".encode("cp1252"),
        day(4): payments(40, first=10, invalid=20),
        day(5): "",
    }
    project.load(files, exit=1)
    assert [verdicts(project)[name] for name in files] == [
        "ok", "MISSING_COLUMN", "UNREADABLE", "TOO_MANY_REJECTS", "EMPTY_FILE",
    ]  # fmt: skip
    project.tieout("discard", day(5), "--reason", "a holiday")

    columns = {"id": "varchar", "amt": {"type": "decimal(18,2)", "aliases": "Amount"}}
    project.declare(t={"columns": columns, "encoding": "cp1252", "max_rejected": 0.5}).build()
    assert [verdicts(project)[name] for name in files] == ["ok"] * 4 + ["discarded"]
    assert project.rows("select sum(amt), max(id) from fct_t") == [("27.00", "Zoë")]

    # This encoding would read a loaded file differently.
    assert "--full-refresh" in project.declare(t={"encoding": "cp437"}).build(exit=1)
    assert project.values("select max(id) from fct_t") == ["Zoë"]


def test_a_first_file_can_be_mended_by_any_setting_while_nothing_is_published(project):
    project.declare(t=PAYMENTS).load({day(1): "id;amt\n1;1,50\n2;2,50\nTotal;4,00\n"}, exit=1)
    assert verdicts(project) == {day(1): "CONTROL_MISMATCH"}
    project.declare(t={"decimal_mark": ","}).build()
    assert project.values("select sum(amt) from fct_t") == ["4.00"]
    assert project.values("select status from ops.load_log order by started_at") == [
        "quarantined",
        "ok",
    ]
