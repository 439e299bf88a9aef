"""A hint is followed, and the right value loads."""

import re

import pytest
import yaml
from landed import findings, loaded, records

MONEY = "decimal(18,2)"
DAY_FIRST = {"type": "date", "format": "%d/%m/%Y"}
MENDED = [
    (MONEY, "-1.234,50", "-1234.50"),
    (MONEY, "(€5,25)", "-5.25"),
    (MONEY, "–R$ 30.00", "-30.00"),
    (MONEY, "12.50 CHF", "12.50"),
    (MONEY, "$90.00 CR", "-90.00"),
    (MONEY, "n/a", None),
    ("date", "27/02/2026", "2026-02-27"),
    ("date", "2.3.26", "2026-03-02"),
    ("date", "2 Sept 2026", "2026-09-02"),
    ("date", "March 2, 2026", "2026-03-02"),
    ("date", "46082", "2026-03-01"),
    (DAY_FIRST, "2026-03-02", "2026-03-02"),
    ({"type": "date", "format": "%d/%m/%y"}, "14/07/61", "1961-07-14"),
    ("timestamp", "1772355600123", "2026-03-01 09:00:00.123"),
    ("timestamp", "2/27/2026 1:05:09 PM", "2026-02-27 13:05:09"),
    ("timestamp", "2026/03/02 10:00:00.25 +0100", "2026-03-02 09:00:00.25"),
    ("timestamp", "2026-03-02 9:30", "2026-03-02 09:30:00"),
    ("date", "2026-03-02 10:30", "2026-03-02 10:30:00"),
]
UNMENDABLE = [
    (MONEY, "#DIV/0!", "spreadsheet"),
    (MONEY, "12.345", "decimal places"),
    (MONEY, "5k", None),
    (MONEY, "15%", None),
    (MONEY, "5O.00", None),
    ("date", "2026-02-30", "no such day"),
    (DAY_FIRST, "31/02/2026", "no such day"),
    ("date", "soon", None),
    ("timestamp", "2026-03-02 10:00 PST", "PST is not a name"),
]


def feed_of(columns, **settings):
    base = {"delivers": "changes", "publish": "fact", "key": ["id"]}
    return base | settings | {"columns": {"id": "varchar"} | columns}


def followed(hint, cell, column):
    """The feed's settings and the column's, as someone would write them who took the first choice."""
    column = dict(column) if isinstance(column, dict) else {"type": column}
    quoted = re.findall("`(.+?)`", hint)
    settings = {}
    for setting in reversed([text for text in quoted if ": " in text]):
        settings |= yaml.safe_load(setting)
    if "format" in quoted:
        patterns = [text for text in quoted if text != "format"]
        column["format"] = [*([column["format"]] if "format" in column else []), patterns[0]]
    if "years_from" in quoted:
        column["years_from"] = 1930
    if "null_values" in quoted:
        settings["null_values"] = [cell]
    column["type"] = settings.pop("data_type", column["type"])
    return feed_of({"value": column}, **settings)


def hints_for(landing, cases):
    """All in one feed, where each record fills its own column."""
    columns = {f"c{n}": column for n, (column, _, _) in enumerate(cases)}
    lines = [
        "|".join([str(n), *[""] * n, case[1], *[""] * len(cases)]) for n, case in enumerate(cases)
    ]
    landing.declare(t=feed_of(columns, max_rejected=1))
    landing.load({"t_1.csv": "\n".join(["|".join(["id", *columns]), *lines, ""])})
    return landing.values(
        f"select _hint from {records()} where _outcome = 'rejected' order by _line"
    )


def test_following_a_hint_loads_the_right_value(landing):
    hints = hints_for(landing, MENDED)
    feeds = {
        f"f{n}": followed(hint, cell, column)
        for n, (hint, (column, cell, _)) in enumerate(zip(hints, MENDED, strict=True))
    }
    landing.declare(**feeds)
    landing.load({f"f{n}_1.csv": f"id|value\na|{case[1]}\n" for n, case in enumerate(MENDED)})
    found = [landing.values(f"select value::varchar from {loaded(name)}") for name in feeds]
    assert found == [[value] for _, _, value in MENDED]


def test_no_setting_is_named_where_none_would_be_right(landing):
    for hint, (_, _, phrase) in zip(hints_for(landing, UNMENDABLE), UNMENDABLE, strict=True):
        assert phrase in hint if phrase else hint is None


@pytest.mark.parametrize(
    ("content", "settings"),
    [
        ("id,amt\nZoë,1\n".encode("cp1252"), {"encoding": "cp1252"}),
        (
            "id,Betrag\nZoë,1\n",
            {"columns": {"id": "varchar", "amt": {"type": "integer", "aliases": "Betrag"}}},
        ),
        ("id^amt\nZoë^1\n", {"delimiter": "^"}),
    ],
)
def test_a_file_that_needs_a_setting_is_not_told_to_go(landing, content, settings):
    feed = feed_of({"amt": "integer"})
    landing.declare(t=feed).load({"t_1.csv": content}, exit=1)
    [item] = findings(landing, "is_blocking")
    assert item["next_command"] == "tieout run"
    assert re.search("`(encoding|aliases|delimiter)", item["detail"])
    landing.declare(t=feed | settings).land()
    assert landing.rows(f"select id, amt from {loaded()}") == [("Zoë", 1)]
