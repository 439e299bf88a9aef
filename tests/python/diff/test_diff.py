"""Each cause, from archived deliveries and from files on disk."""

import gzip
import hashlib
import json

import duckdb
import pytest
from landed import Landing

from tieout.cli import main

ORDERS = {
    "delivers": "changes",
    "publish": "fact",
    "key": ["id"],
    "updated_at": "ts",
    "business_date": "day",
    "totals": ["amt"],
    "columns": {
        "id": "integer",
        "day": "date",
        "status": {"type": "varchar", "fold": "lower"},
        "ts": "timestamp",
        "amt": "decimal(18,2)",
    },
}
# Its columns are named like the aliases in the comparison's own SQL.
STOCK = {
    "delivers": "snapshots",
    "publish": "history",
    "key": ["a", "order"],
    "on_absent": "retire",
    "columns": {
        "a": "varchar",
        "order": {"type": "integer", "nullable": True},
        "content": "double",
    },
}
BANK = {
    "delivers": "changes",
    "publish": "fact",
    "key": ["id"],
    "sidecar": {"suffix": ".ctl", "pattern": r"(?P<rows>\d+)"},
    "trailer": r"^END (?P<rows>\d+)",
    "columns": {"id": "varchar"},
}
HEADER = "id,day,status,ts,amt\n"


def order(id, day=2, at=None, amt="10.00", status="done"):
    return f"{id},2026-03-{day:02},{status},2026-03-{at or f'{day:02} 09:00'},{amt}\n"


def orders(*rows):
    return HEADER + "".join(order(row) if isinstance(row, int) else row for row in rows)


def stock(*keys):
    return "a,order,content\n" + "".join(f"x,{key},1\n" for key in keys)


FILES = {
    "orders_2026-02-28.csv": orders(order(80, 1, "01 00:00")),
    "orders_2026-03-01.csv": orders(order(90, 1)).rstrip(),
    "orders_2026-03-02.csv": orders(1, 2, 3),
    "orders_2026-03-03.csv": orders(order(1, amt="12.50"), order(4, 3)),
    "orders_2026-03-04.csv": orders(order(5, 4)),
    "orders_2026-03-05.csv": orders(order(6, 4, "04 18:00"), order(7, 5)),
    "orders_2026-03-06.csv": orders(order(8, 6), order(9, 6))[:-2],
    "orders_2026-03-07.csv": orders(order(10, 7)),
    "orders_2026-03-08.csv": orders(order(11, 8, "08T09:00Z", "1e1")),
    "bank_2026-03-01.csv": "id\na\nEND 1\n",
    "bank_2026-03-01.csv.ctl": "0",
    "bank_2026-03-02.csv": "id\nb\nEND 1\n",
    "bank_2026-03-02.csv.ctl": "1",
    "bank_2026-03-03.csv": "id\nc\nEND 1\n",
    "bank_2026-03-03.csv.ctl": "2",
    "stock_2026-03-01.csv": stock(1, 2, ""),
    "stock_2026-03-02.csv": stock("", "02", 1),
    "stock_2026-03-03.csv": stock(1, 2, "", 3),
}


@pytest.fixture(scope="module")
def landed(tmp_path_factory):
    landing = Landing.new(tmp_path_factory.mktemp("diff") / "project")
    landing.declare(orders=ORDERS, stock=STOCK, bank=BANK).load(FILES, exit=1)
    return landing


@pytest.fixture(scope="module")
def built(template, tmp_path_factory):
    project = template.copy(tmp_path_factory.mktemp("diff") / "project")
    project.declare(orders=ORDERS, stock=STOCK, bank=BANK).load(FILES, exit=1)
    return project


@pytest.fixture
def loaded(built, tmp_path):
    return built.copy(tmp_path / "project")


@pytest.fixture
def compare(landed, tmp_path, capsys):
    """The one pair of two files on disk, or with options what is printed."""

    def run(earlier, later, *options, feed="orders", dates=("2026-03-02", "2026-03-02"), end="csv"):
        paths = [tmp_path / f"it's [{n}] {date}.{end}" for n, date in enumerate(dates)]
        for path, content in zip(paths, (earlier, later), strict=True):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        words = ["diff", feed, *map(str, paths), "--project-dir", str(landed.root)]
        assert main([*words, *(options or ["--json"])]) == 0
        printed = capsys.readouterr().out
        return printed if options else json.loads(printed)[0]

    return run


def pairs(project, *words):
    return json.loads(project.tieout("diff", *words, "--json"))


def gist(pair):
    return pair["added"], pair["removed"], pair["changed"], pair["cause"]


WEEK = [
    (1, 2, 1, "restated"),
    (1, 2, 0, "none"),
    (2, 1, 0, "early_export"),
    (2, 2, 0, "partial_file"),
    (1, 2, 0, "partial_file"),
    (1, 1, 0, "none"),
]


def test_the_last_seven_deliveries_oldest_first(built):
    found = pairs(built, "orders")
    assert list(map(gist, found)) == WEEK
    assert {pair["warehouse"] for pair in found} == {"agrees"}
    first = found[0]
    content = FILES["orders_2026-03-02.csv"].encode()
    assert first["earlier"]["sha256"] == hashlib.sha256(content).hexdigest()
    assert [first["earlier"][n] for n in ("bytes", "lines", "totals")] == [
        len(content),
        4,
        {"amt": "30.00"},
    ]
    [change] = first["changes"]
    assert (change["columns"], change["before"]["amt"], change["after"]["amt"]) == (
        ["amt"],
        "10.00",
        "12.50",
    )
    assert first["restated_totals"] == {"amt": "2.50"} and "source" in first["owner"]
    assert "In 1 of them ts did not move." in first["evidence"]


def test_it_works_with_the_warehouse_locked_or_missing(loaded):
    with duckdb.connect(loaded.root / "warehouse.duckdb"):
        locked = pairs(loaded, "orders")
    (loaded.root / "warehouse.duckdb").unlink()
    for found in (locked, pairs(loaded, "orders")):
        assert list(map(gist, found)) == WEEK
        assert found[0]["warehouse"].startswith("not checked")


@pytest.mark.parametrize(
    "fault",
    [
        "update fct_orders set amt = amt + if(id = 2, 0.01, -0.01) where id in (2, 3)",
        "update fct_orders set status = 'x'; update ops.records_orders set status = 'x'",
        "delete from fct_orders where id = 4",
        "insert into fct_orders from fct_orders where id = 4",
        "update ops._counts set amount = amount + 0.01",
        "update ops._counts set records = records + 1",
    ],
)
def test_the_loader_outranks_the_other_causes(loaded, fault):
    loaded.tamper(fault)
    [pair] = pairs(loaded, "orders", "orders_2026-03-02.csv", "orders_2026-03-03.csv")
    assert (pair["cause"], pair["sender_cause"]) == ("loader", "restated")


def test_the_loader_is_seen_in_a_row_that_a_snapshot_only_repeats(loaded):
    assert list(map(gist, pairs(loaded, "stock"))) == [(0, 0, 0, "none"), (1, 0, 0, "none")]
    loaded.tamper('update dim_stock set content = 2 where "order" is null')
    [pair] = pairs(loaded, "stock", "stock_2026-03-02.csv", "stock_2026-03-03.csv")
    assert pair["cause"] == "loader"


def test_a_redelivery_by_name_id_or_path(landed, tmp_path):
    loaded = landed.copy(tmp_path / "project")
    name = "orders_2026-03-07.csv"
    loaded.load({name: orders(order(10, 7, amt="11.00"))}, exit=1)
    [pair] = pairs(loaded, "orders", name, name)
    assert gist(pair) == (0, 0, 1, "restated")
    assert (pair["earlier"]["status"], pair["later"]["status"]) == ("replaced", "ok")
    assert pairs(loaded, "orders", pair["earlier"]["delivery_id"], f"inbox/{name}") == [pair]
    assert "nor the name or id" in loaded.tieout("diff", "orders", name, "nothing", exit=2)
    assert "Give two files" in loaded.tieout("diff", "orders", name, exit=2)


WHOLE = orders(1, 2, 3, 4)


@pytest.mark.parametrize(
    ("earlier", "later", "expected"),
    [
        (WHOLE, WHOLE, (0, 0, 0, "none")),
        (WHOLE, WHOLE.rstrip(), (0, 0, 0, "none")),
        (WHOLE, orders(4, 4, 3, order("02", 2, "02T10:00+01", "1e1", "DONE"), 1), (0, 0, 0, "none")),
        (WHOLE, orders(1, 2, 3, order(4, at="02 11:00")), (0, 0, 1, "none")),
        (WHOLE, orders(1, 2, 3, 4, order("04", at="02 11:00", amt="9")), (0, 0, 1, "restated")),
        (WHOLE, orders(1, 2, 3, order(4, amt="ten")), (0, 0, 1, "restated")),
        (WHOLE, orders(1, 2), (0, 2, 0, "partial_file")),
        (WHOLE, WHOLE[:-5], (0, 0, 1, "partial_file")),
        (WHOLE, "", (0, 4, 0, "partial_file")),
        (WHOLE[:-30], WHOLE, (1, 0, 0, "partial_file")),
        (WHOLE, WHOLE + order(5, at="02 18:00"), (1, 0, 0, "early_export")),
        (WHOLE, orders(1, 2, 3, order(4, 2, "02 17:00", "9"), order(5, at="02 18:00")),
         (1, 0, 1, "early_export")),
        (WHOLE, orders(1, 2, 3, order(4, amt="9"), order(5, at="02 18:00")), (1, 0, 1, "restated")),
        (WHOLE, WHOLE + order(5, at="02 08:00"), (1, 0, 0, "undetermined")),
        (WHOLE, orders(1, 3, 4), (0, 1, 0, "undetermined")),
        (WHOLE, WHOLE + order(""), (0, 0, 0, "undetermined")),
        (WHOLE, "what,else\n1,2\n", (0, 0, 0, "undetermined")),
    ],
)  # fmt: skip
def test_two_copies_of_one_day(compare, earlier, later, expected):
    assert gist(compare(earlier, later)) == expected


def test_a_time_in_the_name_shows_an_early_export(compare):
    pair = compare(WHOLE, orders(5), dates=("2026-03-02T14-00-00", "2026-03-03"))
    assert gist(pair) == (1, 4, 0, "early_export") and "14:00:00" in pair["evidence"][0]


def test_a_late_row_and_keys_not_repeated_are_no_fault_in_changes(compare):
    dates = ("2026-03-02", "2026-03-03")
    assert gist(compare(WHOLE, orders(order(5, 2, "03 10:00")), dates=dates)) == (1, 4, 0, "none")
    assert gist(compare(WHOLE, orders(1, 2), dates=dates)) == (0, 2, 0, "none")


@pytest.mark.parametrize(("kept", "cause"), [(9, "undetermined"), (4, "partial_file")])
def test_a_snapshot_that_loses_its_end(compare, kept, cause):
    dates = ("2026-03-02", "2026-03-03")
    pair = compare(stock(*range(10)), stock(*range(kept)), feed="stock", dates=dates)
    assert gist(pair) == (0, 10 - kept, 0, cause)


def test_a_long_lost_tail_outweighs_ordinary_comings_and_goings(compare):
    earlier, dates = stock(*range(100)), ("2026-03-02", "2026-03-03")
    for later, cause in [([500, *range(1, 70)], "partial_file"), (range(100, 200), "undetermined")]:
        assert compare(earlier, stock(*later), feed="stock", dates=dates)["cause"] == cause


def test_guards_trailers_and_sidecars_are_evidence(landed, compare):
    [pair] = pairs(landed, "orders", "orders_2026-02-28.csv", "orders_2026-03-01.csv")
    assert pair["cause"] == "partial_file" and "no final line end" in pair["evidence"][0]
    assert [pair["cause"] for pair in pairs(landed, "bank")] == ["undetermined", "partial_file"]
    for later in ("id\nb\n", "id\nb\nEND 2\n"):
        pair = compare("id\na\nEND 1\n", later, feed="bank")
        assert pair["cause"] == "partial_file" and "trailer" in pair["evidence"][0]


def test_gzip_and_parquet_cut_short(compare, tmp_path):
    (tmp_path / "whole.csv").write_text(WHOLE)
    duckdb.read_csv(str(tmp_path / "whole.csv")).write_parquet(str(tmp_path / "whole.parquet"))
    stored = (tmp_path / "whole.parquet").read_bytes()
    assert "footer" in compare(stored, stored[:-9], end="parquet")["evidence"][1]
    packed = gzip.compress(WHOLE.encode())
    assert compare(packed, packed[:-9], end="csv.gz")["cause"] == "partial_file"


def test_nearly_all_columns_moving_is_pointed_out_and_text_stays_text(compare):
    later = orders(1, 2, 3, order(4, 1, amt="5.00", status="\x1b[2j"))
    printed = compare(WHOLE, later, "--target", "dev")
    assert "re-key or a merge" in printed and "\\x1b[2j" in printed and "\x1b" not in printed


def test_the_vendor_note(landed):
    names = "orders_2026-03-02.csv", "orders_2026-03-03.csv"
    note = landed.tieout("diff", "orders", *names, "--vendor-note")
    [pair] = pairs(landed, "orders", *names, "--vendor-note")
    assert pair["vendor_note"] == note.rstrip()
    assert f"{names[1]} (received {pair['later']['arrived_at'][:19]} UTC)" in note
    assert f"{names[1]} restated 1 row:\n    2026-03-02  1 row" in note
    assert all(hashlib.sha256(FILES[name].encode()).hexdigest() in note for name in names)
    assert "nothing to raise" in landed.tieout("diff", "stock", "--vendor-note")


def test_the_vendor_note_raises_a_cut_file_once(landed):
    note = landed.tieout("diff", "orders", "--vendor-note")
    assert note.count("We compared orders_2026-03-06.csv") == 1
    assert "We compared orders_2026-03-07.csv" not in note
