"""Every record gets one outcome, whatever its columns are called and whatever text it holds."""

import json

import pytest
from harness import REPOSITORY
from landed import Landing, counts, records, verdicts

from tieout.declaration.files import read_declarations

# Names that SQL, or tieout's own queries, use for other things.
AWKWARD = [
    "order",
    "line",
    "feed",
    "stage",
    "load_id",
    "records",
    "landed",
    "side",
    "rowid_",
    "name",
    "old",
    "loads",
]
HEADER = ",".join(["id", "ts", "amt", "n", *AWKWARD]) + "\n"
TEXT = "'); drop table x; -- {{ 1 }} {% if %}"


def record(cells, text=""):
    return cells + f",{text}" * len(AWKWARD) + "\n"


FIRST = HEADER + "".join([
    record("a,2026-03-01 09:00,1.00,1", TEXT),
    record("a,2026-03-01 09:00,1.0,01", TEXT),
    record("b,2026-03-02 00:00,2.00,1"),
    record("c,2026-03-01 09:00,-4.00,1", "test"),
    record("d,2026-03-01 09:00,-8.00,x"),
    record(",2026-03-01 09:00,16.00,1"),
    record("e,yesterday,32.00,1"),
    record("f,2026-03-01 09:00,oops,x", "gone"),
    record("g,2026-03-01 09:00,,1"),
    "h,short\n",
])  # fmt: skip
SECOND = (
    HEADER
    + record("a,2026-03-01 09:00,1.00,1", TEXT)
    + record("d,2026-03-01 10:00,8.00,1")
    + record("e,2026-03-01,32.00,1")
)
FEED = {
    "key": ["id"],
    "updated_at": "ts",
    "totals": ["amt"],
    "reject": {"NEGATIVE": "amt < 0"},
    "exclude": {"TEST": "line = 'test'"},
    "deleted_when": "\"order\" = 'gone'",
    "columns": {"id": "varchar", "ts": "timestamp", "amt": "decimal(18,2)", "n": "integer"}
    | dict.fromkeys(AWKWARD, "varchar"),
}
KINDS = {
    "cf": {"delivers": "changes", "publish": "fact"},
    "ch": {"delivers": "changes", "publish": "history"},
    "sf": {"delivers": "snapshots", "publish": "fact"},
    "sh": {"delivers": "snapshots", "publish": "history", "on_absent": "retire"},
}


OUTCOMES = [
    (2, "loaded", None),
    (3, "duplicate", None),
    (4, "held", None),
    (5, "excluded", "TEST"),
    (6, "rejected", "INVALID_N"),
    (7, "rejected", "MISSING_KEY"),
    (8, "rejected", "INVALID_TS"),
    (9, "loaded", None),
    (10, "loaded", None),
    (11, "rejected", "MALFORMED_ROW"),
]
AMOUNTS = [
    ("duplicate", "1.00", 0),
    ("excluded", "-4.00", 0),
    ("held", "2.00", 0),
    ("loaded", "1.00", 2),
    ("rejected", "40.00", 1),
]


def declared(project):
    return project.declare(
        **{name: FEED | kind | {"files": "inbox/t_*"} for name, kind in KINDS.items()}
    )


@pytest.fixture(scope="module")
def landed(tmp_path_factory):
    landing = declared(Landing.new(tmp_path_factory.mktemp("outcomes") / "project"))
    landing.load({"t_2026-03-01.csv": FIRST})
    return landing


@pytest.mark.parametrize("feed", KINDS)
def test_outcomes_and_their_money(landed, feed):
    assert (
        landed.rows(
            f"select _line, _outcome, split_part(_reasons, ',', 1) from {records(feed)} order by 1"
        )
        == OUTCOMES
    )
    assert (
        landed.rows(
            "select outcome, max(amount), (max(records) - min(records))::integer "
            f"from {counts(feed)} group by 1 order by 1"
        )
        == AMOUNTS
    )


WORK_ORDERS = """\
ingest_id,work_order_id,customer_id,status,revenue,updated_at,service_date,technician_id,direct_cost
1,WO-1,C-1,completed,480.00,2026-03-02,,,
2,WO-1,C-1,Completed,520.00,2026-03-03,,,
2,WO-1,C-1,COMPLETED,520.0,2026-03-03,,,
3,WO-2,,completed,-90.00,2026-03-03,,,
4,WO-3,TEST,completed,-1.00,2026-03-03,,,
5,WO-4,C-2,completed,12.345,2026-03-03,,,
6,WO-1,C-1,completed,600.00,2026-04-01,,,
"""


def test_each_work_order_record_of_the_example_gets_one_outcome(landing):
    feeds = json.loads(json.dumps(read_declarations(REPOSITORY)))
    [example] = [feed for feed in feeds if feed["name"] == "work_orders"]
    columns = {c["name"]: {"type": c["data_type"], **c["settings"]} for c in example["columns"]}
    landing.declare(
        work_orders=example["settings"] | {"columns": columns, "table": None, "lookups": None}
    )
    landing.load({"work_orders_2026-03-08.csv": WORK_ORDERS})
    assert landing.rows(
        f"select _line, _outcome, _reasons from {records('work_orders')} order by 1"
    ) == [
        (2, "superseded", None),
        (3, "loaded", None),
        (4, "duplicate", None),
        (5, "rejected", "MISSING_CUSTOMER,NEGATIVE_REVENUE"),
        (6, "excluded", "TEST_ORDER"),
        (7, "rejected", "INVALID_REVENUE"),
        (8, "held", None),
    ]


@pytest.fixture(scope="module")
def built(template, tmp_path_factory):
    project = declared(template.copy(tmp_path_factory.mktemp("outcomes") / "project"))
    project.load({"t_2026-03-01.csv": FIRST})
    project.load({"t_2026-03-01T23-00-00.csv": SECOND})
    return project


@pytest.mark.parametrize("feed", KINDS)
def test_the_views_show_each_outcome_and_its_money(built, feed):
    first = "file_name = 't_2026-03-01.csv'"
    audit = f"select line, outcome, reason from audit_{feed} where {first} order by 1"
    assert built.rows(audit) == OUTCOMES
    assert built.values(f"select outcome from audit_{feed} where not {first}") == ["loaded"] * 3
    assert (
        built.rows(
            "select outcome, amount, unknown_amounts from ops.load_totals "
            "join ops.deliveries using (feed, delivery_id) "
            f"where feed = '{feed}' and {first} order by 1"
        )
        == AMOUNTS
    )
    assert built.values(f"select id from held_{feed}") == ["b"]


@pytest.mark.parametrize("feed", KINDS)
def test_a_reject_keeps_its_text_and_all_its_reasons(built, feed):
    assert built.rows(
        f"select line, id, ts, amt, reject_reasons, is_resolved from rejected_{feed} order by 1"
    ) == [
        (6, "d", "2026-03-01 09:00", "-8.00", ["INVALID_N", "NEGATIVE"], True),
        (7, None, "2026-03-01 09:00", "16.00", ["MISSING_KEY"], False),
        (8, "e", "yesterday", "32.00", ["INVALID_TS"], True),
        (11, None, None, None, ["MALFORMED_ROW"], False),
    ]
    assert built.values(f"select raw_text from rejected_{feed} where line = 11") == ["h,short"]


@pytest.mark.parametrize(
    ("table", "keys"),
    [
        ("fct_cf", "adeg"),
        ("fct_sf", "adeg"),
        ("dim_ch where is_current", "adeg"),
        ("dim_sh where is_current", "ade"),
    ],
)
def test_clean_records_are_published_with_their_text_untouched(built, table, keys):
    published = dict(built.rows(f'select id, "order" from {table} order by 1'))
    assert "".join(published) == keys
    assert published["a"] == TEXT


def test_an_unchanged_key_of_a_snapshot_counts_as_unchanged(built):
    assert built.rows(
        "select feed, rows_inserted, rows_unchanged from ops.publish_log where rows_before > 0 order by 1"
    ) == [("cf", 2, 1), ("ch", 2, 1), ("sf", 2, 1), ("sh", 2, 1)]


def test_a_table_is_a_new_delivery_when_its_content_changes(landing):
    source = "sources: [{name: main, tables: [{name: source_rows}]}]"
    (landing.root / "models/source.yml").write_text(source)
    landing.declare(t={
        "files": None, "table": "source('main', 'source_rows')", "key": ["id"], "totals": ["amt"],
        "delivers": "snapshots", "publish": "fact", "on_absent": "retire",
        "columns": {"id": "integer", "amt": "decimal(18,2)"},
    })  # fmt: skip
    deliveries = []
    for rows in ("(1, 1.50), (2, 2.25)", "(2, 2.25), (1, 1.50)", "(2, 2.50)"):
        landing.tamper(
            f"create or replace table source_rows as from (values {rows}) as t (id, amt)"
        )
        landing.land()
        deliveries.append(list(verdicts(landing).values()))
    assert deliveries == [["ok"], ["ok"], ["ok", "ok"]]
    assert landing.rows(
        f"select id, _outcome, amt from {records()} where _load_id = 2 order by id"
    ) == [(1, "retired", None), (2, "loaded", "2.50")]


@pytest.mark.long
def test_keys_and_totals_may_share_names_with_the_ledgers(project):
    key, totals = ["delivery_id", "load_id", "starts"], ["opening", "closing", "records", "amount"]
    others = ["source_order", "start_at", "is_in_force", "step", "file_name", "retires", "changes"]
    columns = dict.fromkeys(key + totals + others, "integer") | {"end_at": "date"}
    feed = {
        "files": "inbox/t_*",
        "delivers": "snapshots",
        "key": key,
        "totals": totals,
        "columns": columns,
    }
    feed |= {"updated_at": "end_at", "business_date": "end_at"}
    project.declare(
        h=feed | {"publish": "history", "on_absent": "retire"},
        f=feed | {"publish": "fact", "lookups": {"h": key}},
    )
    for day, limit in [(1, 0), (2, 1000), (3, 0)]:
        numbers = range(day, day + 3)
        lines = [",".join(columns), *(f"{n}," * (len(columns) - 1) + "2026-03-01" for n in numbers)]
        project.drop({f"t_2026-03-0{day}.csv": "\n".join(lines) + "\n"})
        project.build("--vars", f"{{tieout_whole_check_rows: {limit}}}")
    assert project.values("select closing from dim_h where is_current order by 1") == [3, 4, 5]
    assert project.values(
        "select totals['closing'].closing from ops.publish_log where feed = 'f' order by 1"
    ) == ["6.00", "10.00", "15.00"]
