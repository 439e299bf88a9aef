"""A feed's declaration in words, and what keeps those from falling behind."""

import json

import pytest
from payments import PAYMENTS

from tieout.declaration.shape import schema
from tieout.project.words import words_file

HOSTILE = "id like '`%' -- {% raw %}{{ no }}{% enddocs %}{% endraw %}\nor amt < 0\n"


def declared(**settings):
    plain = {"files": "inbox/t_*", "delivers": "changes", "publish": "fact", "key": "id"}
    types = {"id": "varchar", "at": "timestamp", "on": "date", "amt": "integer"}
    columns = [{"name": n, "data_type": t, "settings": {}} for n, t in types.items()]
    return {"name": "t", "settings": plain | settings, "columns": columns}


TOLD = [
    ({"files": "in/x*"}, "the files `in/x*`"),
    ({"table": "source('erp', 'sales')"}, "the table `erp.sales`"),
    ({"delivers": "snapshots", "on_absent": "retire"}, "A row that it lacks is retired"),
    ({"delivers": "additions", "key": None}, "two equal lines of a delivery are two rows"),
    ({"publish": "history"}, "A version starts at its delivery"),
    ({"key": ["id", "on"]}, "one row for each `id` and `on`"),
    ({"replaces": ["id"]}, "whole for each value of `id`"),
    ({"replaces": "30d"}, "the 30 days that end on its own date"),
    ({"updated_at": ["at", "on"]}, "the latest `at`, or where that is blank `on`"),
    ({"sequence": "amt", "ties": "last_line"}, "highest `amt`, then the latest delivery, then the last line"),
    ({"business_date": "at", "timezone": "Asia/Tokyo"}, "the day of its `at`, in Asia/Tokyo"),
    ({"totals": "amt", "currency": "id"}, "`amt` are tied out at every load, for each currency in `id`"),
    ({"balance": {"left": "amt"}}, "`left` must be a running balance of `amt`"),
    ({"reject": {"A": "a"}, "exclude": {"B": "b"}}, "- rejected as `A` if `a`\n- excluded as `B` if `b`"),
    ({"ignore": {"C": "c"}}, "- ignored as `C` if `c`"),
    ({"deleted_when": "id = '`'"}, "a delete if `` id = '`' ``"),
    ({"updated_at": "at", "hold_after": "2d"}, "more than 2d after its delivery"),
    ({"lookups": {"sites": "id"}}, "the version in `dim_sites` of a row's `id`"),
    ({"reconcile": {"b": {"with": "x", "match": {"id": "i"}, "totals": {"amt": "a"}}}}, "equals its `a`"),
]  # fmt: skip


@pytest.mark.parametrize(("settings", "words"), TOLD)
def test_a_setting_is_told(settings, words):
    assert words in words_file(declared(**settings))


def test_the_hash_covers_the_settings_that_are_told():
    hashed = set(words_file(declared()).splitlines()[-2].split(",")[1:]) - {"columns"}
    assert hashed == {name for settings, _ in TOLD for name in settings}
    assert hashed < schema()["definitions"]["feed_settings"]["properties"].keys()


@pytest.mark.long
def test_no_docs_are_made_from_stale_words(project):
    def described():
        project.dbt("docs", "generate", "--empty-catalog")
        nodes = json.loads((project.root / "target/manifest.json").read_text())["nodes"]
        return nodes["model.project.fct_t"]["description"]

    files = "{{ env_var('INBOX', 'inbox') }}/t_*"
    project.declare(t=PAYMENTS | {"files": files, "exclude": {"ODD": HOSTILE}})
    assert "behind" not in project.build()
    assert "{{ no }}{% enddocs %}{% endraw %} `` `` or amt < 0" in described()

    project.declare(t={"exclude": None, "reject": {"BIG": "amt > 9 -- é\n"}})
    assert "_t_words.md are behind the declaration" in project.build()
    assert "Run `tieout init`" in project.dbt("docs", "generate", exit=2)
    assert "wrote models/feeds/t/_t_words.md" in project.tieout("init")
    assert "rejected as `BIG` if `amt > 9 -- é`" in described()
