import contextlib
import random
from datetime import date, timedelta

import pytest

from tieout.declaration.feed import Column, Due
from tieout.declaration.shape import schema
from tieout.declaration.validate import validate
from tieout.errors import TieoutError


def test_a_full_declaration_becomes_a_feed(declare):
    people = declare("people", publish="history", key=["order"], delivers="snapshots")
    orders = declare(
        columns={"day": ("DATE", {"format": "%d/%m/%Y", "aliases": "Day #2"}), "line": "integer"},
        table="source('erp', \"orders\")",
        updated_at=["changed", "day"],
        sequence="seq",
        business_date="day",
        totals="amount",
        reject={"INVALID_ID": "id like 'x%'"},
        lookups={"people": "seq"},
        hold_after="90m",
        timezone="America/Chicago",
        encoding="cp1252",
        decimal_mark=",",
        currency_symbol="Rs.",
        trailer=r"^TRL,(?P<rows>\d+),(?P<amount>.+)$",
        sidecar={"suffix": ".sha", "pattern": "(?P<sha256>.{64})"},
        due={"cron": "0 6 * * 1-5"},
    )
    feed, history = validate([orders, people])
    assert (feed.key, feed.totals, feed.lookups) == (("id",), ("amount",), {"people": ("seq",)})
    assert feed.column("day") == Column("day", "date", formats=("%d/%m/%Y",), aliases=("Day #2",))
    assert (feed.hold_after, feed.due) == (timedelta(minutes=90), Due("0 6 * * 1-5", timedelta(0)))
    assert history.name == "people"


@pytest.mark.parametrize(
    ("changes", "setting", "advice"),
    [
        ({"rejcet": {}}, "rejcet", "Did you mean reject?"),
        ({"key": ..., "keys": "id"}, "keys", "Did you mean key?"),
        ({"fold": "lower"}, "fold", "of the column"),
        ({"delivers": ...}, "delivers", "changes, snapshots"),
        ({"delivers": "snapshot", "on_absent": "retire"}, "delivers", "Did you mean snapshots?"),
        ({"delivers": "ANSWER_ME"}, "delivers", "a question from `tieout draft`"),
        ({"key": ["ANSWER_ME"]}, "key", "a question from `tieout draft`"),
        ({"files": ...}, "files", "files, table or both"),
        ({"files": " "}, "files", "one glob"),
        ({"files": ["a", "b"]}, "files", "one glob"),
        ({"table": "raw.orders"}, "table", "ref('name')"),
        ({"key": []}, "key", "column name"),
        ({"key": ["id", 7]}, "key", "column name"),
        ({"key": ["id", "id"]}, "key", "different"),
        ({"key": "ID"}, "key", "Did you mean id?"),
        ({"key": "weight"}, "key", "weight is double"),
        ({"updated_at": ["changed", "seq"]}, "updated_at", "date, timestamp"),
        ({"business_date": "id"}, "business_date", "date, timestamp"),
        ({"sequence": "id"}, "sequence", "integer, bigint, decimal"),
        ({"totals": "weight"}, "totals", "weight is double"),
        ({"totals": "rows", "columns": {"rows": "integer"}}, "totals", "row count"),
        ({"totals": "fx", "columns": {"fx": "decimal(20,11)"}}, "totals", "at most 10"),
        ({"on_absent": "retire"}, "on_absent", "delivers: snapshots"),
        ({"reject": {"too big": "true"}}, "reject", "capitals"),
        ({"reject": {"ALL": True}}, "reject.ALL", "SQL condition"),
        ({"reject": {"MISSING_KEY": "true"}}, "reject.MISSING_KEY", "Rename"),
        ({"exclude": {"INVALID_DAY": "true"}}, "exclude.INVALID_DAY", "Rename"),
        ({"reject": {f"R{n}": "true" for n in range(201)}}, "reject", "200"),
        ({"parts": 0}, "parts", "from 1"),
        ({"parts": True}, "parts", "whole number"),
        ({"max_retired": 10}, "max_retired", "0 to 1"),
        ({"max_rejected": float("nan")}, "max_rejected", "0 to 1"),
        ({"hold_after": "1h\n"}, "hold_after", "m, h or d"),
        ({"timezone": "Chicago"}, "timezone", "Did you mean America/Chicago?"),
        ({"timezone": "localtime"}, "timezone", "not an IANA"),
        ({"encoding": "base64"}, "encoding", "text codec"),
        ({"decimal_mark": ";"}, "decimal_mark", "'.', ','"),
        ({"currency_symbol": "EUR "}, "currency_symbol", "no space"),
        ({"currency_symbol": "-$"}, "currency_symbol", "sign"),
        ({"trailer": "(?P<rows>"}, "trailer", "not a Python regular"),
        ({"trailer": r"TRL,(\d+)"}, "trailer", "no named group"),
        ({"trailer": "(?P<sha256>.+)"}, "trailer", "Groups: rows."),
        ({"sidecar": {"suffix": ".ctl"}}, "sidecar.pattern", "missing"),
        ({"due": {"cron": "0 6 * * *", "grase": "1h"}}, "due.grase", "Did you mean grace?"),
        ({"due": {"cron": "daily"}}, "due.cron", "cron expression"),
        ({"due": {"cron": "0 0 31 2 *"}}, "due.cron", "ever comes due"),
        ({"name": "Orders"}, "name", "lower-case"),
    ],
)
def test_a_wrong_setting_is_one_fault(declare, faults, changes, setting, advice):
    [fault] = faults(declare(**changes))
    assert fault.startswith(f"models/feeds.yml: feed {changes.get('name', 'orders')}, {setting}: ")
    assert advice in fault


@pytest.mark.parametrize(
    ("name", "spec", "setting", "advice"),
    [
        ("Order No", "varchar", "name", "aliases"),
        ("I_D", "varchar", "name", "same header as column id"),
        ("x", ("varchar", {"aliases": "Amount "}), "aliases", "same header as column amount"),
        ("id", None, "data_type", "missing"),
        ("x", "varchar(20)", "data_type", "Did you mean varchar?"),
        ("x", "decimal(18", "data_type", "needs quotes"),
        ("x", "decimal(39,2)", "data_type", "38"),
        ("x", "decimal(2,3)", "data_type", "s from 0 to p"),
        ("x", ("date", {"fold": "lower"}), "fold", "varchar"),
        ("x", ("varchar", {"format": "%Y%m%d"}), "format", "date and timestamp"),
        ("x", ("date", {"format": "%Y-%m-%Q"}), "format", "DuckDB refuses"),
        ("x", ("date", {"format": ["%Y%j", "%Y-%M-%d"]}), "format", "has no month"),
        ("x", ("date", {"format": "ANSWER_ME"}), "format", "a question"),
        ("x", ("date", {"nullable": True}), "nullable", "key columns"),
        ("x", ("date", {"optinal": True}), "optinal", "Did you mean optional?"),
        ("id", ("varchar", {"track": False}), "track", "key column"),
        ("id", ("varchar", {"optional": True}), "optional", "nullable: true"),
        ("Is_Current", "boolean", "name", "aliases"),
        ("orders_key", "varchar", "name", "aliases"),
        ("dbt_note", "varchar", "name", "snapshot"),
    ],
)
def test_a_wrong_column_is_one_fault(declare, faults, name, spec, setting, advice):
    [fault] = faults(declare(publish="history", columns={name: spec}, deleted_when="id = 'x'"))
    assert f"feed orders, column {name}, {setting}: " in fault
    assert advice in fault


@pytest.mark.parametrize(
    ("changes", "advice"),
    [
        ({"publish": "history"}, "only a fact"),
        ({"business_date": ...}, "Set `business_date`"),
        ({"lookups": {"peple": "id"}}, "Did you mean people?"),
        ({"lookups": {"orders": "id"}}, "publish: history"),
        ({"lookups": {"people": ["id", "seq"]}}, "the key of people is [id]"),
        ({"lookups": {"people": "seq"}}, "seq is bigint, but people.id is varchar"),
        ({"lookups": {"people": "who"}}, "'who' is not a declared column"),
        ({"columns": {"people_match": "varchar"}}, "tieout adds a column"),
    ],
)
def test_a_wrong_lookup_is_one_fault(declare, faults, changes, advice):
    orders = declare(**{"business_date": "day", "lookups": {"people": "id"}, **changes})
    [fault] = faults(orders, declare("people", publish="history"))
    assert advice in fault


def test_every_fault_of_every_feed_is_listed(declare, faults):
    again = {**declare(deleted_when="now() is null"), "path": "models/more.yml"}
    found = faults(declare(parts=0, totals="amont"), again)
    assert [fault.split(": ")[:2] for fault in found] == [
        ["models/feeds.yml", "feed orders, parts"],
        ["models/feeds.yml", "feed orders, totals"],
        ["models/more.yml", "feed orders, name"],
        ["models/more.yml", "feed orders, deleted_when"],
    ]


def test_the_number_of_columns_is_bounded(declare, faults):
    [none] = faults({**declare(), "columns": []})
    [many] = faults(declare(columns={f"c{n}": "date" for n in range(1000)}))
    assert "there are none" in none
    assert "more than 1,000" in many


def test_junk_never_gives_a_traceback(declare):
    chance = random.Random(7)
    atoms = [None, True, -1, 1.5, 10**30, date(2026, 1, 1), b"\xff", "", "id", "'", '"', "\0", "%"]

    def junk(depth=2):
        kind = chance.randrange(4) if depth else 0
        if kind == 2:
            return [junk(depth - 1) for _ in range(chance.randrange(3))]
        if kind == 3:
            keys = chance.sample([*atoms, "cron", "grace", "suffix", "pattern", "R"], 2)
            return {key: junk(depth - 1) for key in keys}
        return chance.choice(atoms)

    definitions = schema()["definitions"]
    for _ in range(600):
        declared = declare(reject={"LOW": "amount < 0"})
        column = chance.choice(declared["columns"])
        holder, names = chance.choice(
            [
                (declared, ["name", "settings"]),
                (column, ["name", "data_type", "settings"]),
                (column["settings"], definitions["column_settings"]["properties"]),
                *[(declared["settings"], definitions["feed_settings"]["properties"])] * 4,
            ]
        )
        holder[chance.choice(list(names))] = junk()
        with contextlib.suppress(TieoutError):
            validate([declared])
