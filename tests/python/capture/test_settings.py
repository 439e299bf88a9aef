"""The settings for reading a table, and the watermark that follows from its windows."""

import re
from datetime import datetime
from types import SimpleNamespace

import pytest
import yaml
from capture.shop import HARD_DELETES, ORDERS
from harness import REPOSITORY, source_table

from tieout.archive.delivery import Window, reach
from tieout.capture.windows import read_from
from tieout.declaration.validate import declared_feed
from tieout.errors import TieoutError


def declared(folder, text):
    (folder / "models").mkdir()
    (folder / "models/feeds.yml").write_text(text)
    return declared_feed(folder, "orders")


def orders(folder, settings):
    tables = [source_table("orders", ORDERS | settings)]
    return declared(folder, yaml.safe_dump({"sources": [{"name": "feeds", "tables": tables}]}))


def test_the_documented_declaration_is_valid(tmp_path):
    page = (REPOSITORY / "docs/shapes.md").read_text().partition("## Feeds from tables")[2]
    assert declared(tmp_path, re.findall(r"```yaml\n(.*?)```", page, re.S)[0]).has_windows


@pytest.mark.parametrize(
    ("settings", "says"),
    [
        ({"deleted_when": None}, "nothing acts on it"),
        ({"delivers": "snapshots"}, "on_absent: retire"),
        ({"hard_deletes": "amount"}, "one of: boolean"),
        ({"columns": ORDERS["columns"] | {"is_gone": "boolean"}}, "optional: true"),
        ({"created_at": "born"}, "not a declared column"),
        ({"look_back": "1 week"}, "look_back"),
        ({"batch_rows": 0}, "batch_rows"),
    ],
)
def test_a_wrong_setting_is_refused(tmp_path, settings, says):
    with pytest.raises(TieoutError, match=says):
        orders(tmp_path, HARD_DELETES | settings)


def test_a_date_is_read_again_for_a_day_longer(tmp_path):
    feed = orders(tmp_path, {"columns": ORDERS["columns"] | {"updated_at": "date"}})
    assert read_from(feed, datetime(2026, 3, 2, 12)) == datetime(2026, 3, 1, 10)


@pytest.mark.parametrize(
    ("days", "watermark"),
    [
        ([(None, 1), (1, 2), (3, 4)], 2),
        ([(None, 1), (3, 4), (1, 5)], 5),
        ([(1, 2)], None),
        ([(1, 2), (None, 3)], 3),
    ],
)
def test_the_watermark_stops_at_a_gap(days, watermark):
    def text(day):
        return day and str(datetime(2026, 3, day))

    found = reach(
        [SimpleNamespace(window=Window("changes", text(a), text(b), None)) for a, b in days]
    )
    assert (found and found.day) == watermark
