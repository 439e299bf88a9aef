"""Rules, `from` and corrections give each record the values and outcome that landing gives it."""

import random

import pytest
from recount.compared import disagreements

MONEY = "decimal(18,2)"
FEED = {"delivers": "changes", "publish": "fact", "key": ["id"], "max_rejected": 1}
SENT = {"id": "varchar", "n": MONEY, "word": "varchar", "day": "date", "at": "timestamp"}
EXPRESSIONS = [
    *["n", "n * 0.1", "n::integer", "n > 0", "word", "word::integer", "' ' || word", "null", "7"],
    *["day", "day + interval 1 hour", "day + interval 1 day", '"at"', "day || ' 01:00'"],
]
TYPES = ["varchar", "integer", MONEY, "double", "boolean", "date", "timestamp"]
LINES = [
    "a;1,00;1;2026-03-01;2026-03-01 00:00",
    "b;-0,25;1,5;2026-07-01;2026-07-01 00:00Z",
    "c;;;;",
    "d;x;N/A;soon;2026-03-01 09:30:00.25",
    "e;0;2026-03-01;;",
    "f;1;2;3;4;5",
]


@pytest.mark.long
def test_each_kind_of_result_in_a_column_of_each_type(landing):
    derived = {
        f"c{n}_{at}": {"type": kind, "from": expression}
        for n, expression in enumerate(EXPRESSIONS)
        for at, kind in enumerate(TYPES)
    }
    settings = {"timezone": "Europe/Paris", "decimal_mark": ",", "columns": SENT | derived}
    landing.declare(t=FEED | settings).load({"t_1.csv": "\n".join([";".join(SENT), *LINES, ""])})
    assert {
        (place[1], *derived.get(name, {}).values(), ours, theirs)
        for place, (landed, recounted) in disagreements(landing).items()
        for name, theirs, ours in zip(SENT | derived, landed[2], recounted[2], strict=True)
        if ours != theirs
    } == set()
    assert disagreements(landing) == {}


def test_rules_that_hold_and_rules_that_raise_in_every_pair(landing):
    rules = {name: f"{name}::integer = 1" for name in ("i", "x", "r", "s", "d")}
    settings = {
        "ignore": {"I": rules["i"], "BLANK": "id is null and i is null"},
        "exclude": {"X": rules["x"]},
        "reject": {"R": rules["r"], "S": rules["s"] + " -- a comment"},
        "deleted_when": rules["d"],
        "columns": {"id": "varchar"} | dict.fromkeys(rules, "varchar"),
    }
    cells = [[("0", "1", "?")[n // 3**at % 3] for at in range(5)] for n in range(3**5)]
    lines = [",".join([str(n), *row]) for n, row in enumerate(cells)]
    lines += [",1,,,,", ",0,,,,", ",,1,,,", "too,many,cells,,,,x"]
    landing.declare(t=FEED | settings).load({"t_1.csv": "\n".join(["id,i,x,r,s,d", *lines, ""])})
    assert disagreements(landing) == {}


@pytest.mark.long
def test_summaries_and_headers_of_files_whose_total_or_key_is_not_in_them(landing):
    amount = {"type": MONEY, "from": "coalesce(credit, 0) - coalesce(debit, 0)"}
    columns = {"amt": amount, "id": "varchar", "debit": MONEY, "credit": MONEY}
    feed = FEED | {"totals": ["amt"], "columns": columns}
    derived_key = {"id": "integer", "no": {"type": "integer", "from": "id + 1"}}
    feeds = {
        "keyed": feed,
        "bare": feed | {"header": False},
        "keyless": feed | {"key": None, "delivers": "additions"},
        "derived": feed | {"key": ["no"], "columns": columns | derived_key},
    }
    for day, last in enumerate(["", "Total,30,100\n", ",30,100\n", ",,70\n", ",1,\n"], start=1):
        text = f"id,debit,credit\n1,30,\n2,,100\n{last}"
        landing.drop({f"{name}_2026-03-0{day}.csv": text for name in feeds})
    landing.declare(**feeds).land(exit=None)
    assert {name: found for name in feeds if (found := disagreements(landing, name))} == {}


def test_a_last_line_without_a_label_or_a_key(landing):
    chance, files = random.Random(1), {}
    for number in range(40):
        lines = [
            [chance.choice([cell] * 3 + [""]) for cell in ("two words", "7", "9")]
            + [str(number + 1)]
            for _ in range(chance.randrange(3))
        ]
        total = ["", *(chance.choice([cell, ""]) for cell in "79"), str(len(lines) * (number + 1))]
        lines += [["Total", "", "", total[3]]] * (chance.random() < 0.2) + [total]
        files[f"t_{number}.csv"] = "note,n,other,amt\n" + "".join(",".join(c) + "\n" for c in lines)
    columns = {"note": "varchar", "n": "integer", "amt": MONEY}
    landing.declare(
        t=FEED | {"key": None, "delivers": "additions", "totals": ["amt"], "columns": columns}
    )
    landing.load(files, exit=None)
    for id in landing.values(
        "select delivery_id from ops._deliveries where status = 'quarantined'"
    ):
        landing.tieout("release", id, "--reason=a test", exit=None)
    landing.land(exit=None)
    assert disagreements(landing) == {}


def test_a_hash_that_chooses_reads_a_failed_expression_alike(landing):
    columns = {
        "id": "varchar",
        "word": "varchar",
        "n": {"type": "integer", "from": "word::double::decimal(9,1)"},
    }
    lines = [f"{n},{word}\n" for n in range(20) for word in (f"x{n}", f"{n}.5", str(n))]
    landing.declare(t=FEED | {"columns": columns}).load({"t_1.csv": "id,word\n" + "".join(lines)})
    assert disagreements(landing) == {}


def test_corrected_cells_in_each_notation(landing):
    columns = {"id": "varchar", "n": MONEY, "twice": {"type": MONEY, "from": "2 * n"}}
    columns["day"] = {"type": "date", "format": ["%d/%m/%Y", "%m/%d/%Y"]}
    columns["at"] = {"type": "timestamp", "format": "%Y-%d-%m"}
    landing.declare(t=FEED | {"columns": columns, "decimal_mark": ",", "timezone": "Asia/Tokyo"})
    landing.load({
        "t_1.csv": "id;n;day;at\na;x;13/01/2026;\nb;1;02/01/2026;\nc;1;2;3;4\nd;1;x;\n",
        "t_2.jsonl": '{"id": "e", "n": "x", "day": null, "at": null}\n[]\n',
    })  # fmt: skip
    for place, *cells in [
        ("t_1.csv:2", "n=1,50", "at=2026-03-02"),
        ("t_1.csv:3", "n=", "day=2026-03-02", "at=2026-03-02T09:00+01"),
        ("t_1.csv:4", "id=c", "at=2026-1-2"),
        ("t_1.csv:5", "day=03/02/2026"),
        ("t_2.jsonl:1", "n=2,5"),
        ("t_2.jsonl:2", "id=f", "day=2026-03-02"),
    ]:
        landing.tieout("correct", place, *(f"--set={cell}" for cell in cells), "--reason=asked")
    landing.land()
    assert disagreements(landing) == {}
