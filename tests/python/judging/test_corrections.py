"""A corrected declaration has quarantined files judged again."""

from landed import attempts, loaded, verdicts
from payments import PAYMENTS, payments


def day(number):
    return f"t_2026-03-0{number}.csv"


def test_an_alias_an_encoding_or_a_limit_needs_no_full_refresh(landing):
    landing.declare(t=PAYMENTS)
    files = {
        day(1): payments(1),
        day(2): "id,Amount\n1,2.00\n",
        day(3): "id,amt\nZoë,4.00\n".encode("cp1252"),
        day(4): payments(40, first=10, invalid=20),
        day(5): "",
    }
    landing.load(files, exit=1)
    assert [verdicts(landing)[name] for name in files] == [
        "ok", "MISSING_COLUMN", "UNREADABLE", "TOO_MANY_REJECTS", "EMPTY_FILE",
    ]  # fmt: skip
    landing.tieout("discard", day(5), "--reason", "a holiday")

    columns = {"id": "varchar", "amt": {"type": "decimal(18,2)", "aliases": "Amount"}}
    landing.declare(t={"columns": columns, "encoding": "cp1252", "max_rejected": 0.5}).land()
    assert [verdicts(landing)[name] for name in files] == ["ok"] * 4 + ["discarded"]
    assert landing.rows(f"select sum(amt), max(id) from {loaded()}") == [("27.00", "Zoë")]

    # This encoding would read a loaded file differently.
    assert "--full-refresh" in landing.declare(t={"encoding": "cp437"}).land(exit=1)
    assert landing.values(f"select max(id) from {loaded()}") == ["Zoë"]


def test_a_first_file_can_be_mended_by_any_setting_while_nothing_is_published(landing):
    landing.declare(t=PAYMENTS).load({day(1): "id;amt\n1;1,50\n2;2,50\nTotal;4,00\n"}, exit=1)
    assert verdicts(landing) == {day(1): "CONTROL_MISMATCH"}
    landing.declare(t={"decimal_mark": ","}).land()
    assert landing.values(f"select sum(amt) from {loaded()}") == ["4.00"]
    assert (attempts(landing, day(1)), verdicts(landing)) == (["quarantined"], {day(1): "ok"})
