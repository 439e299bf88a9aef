"""`diff` and `check` on feeds without a key, with slices, ignored records and corrections."""

import json
import os

import pytest
from landed import Landing

pytestmark = pytest.mark.long

FACT = {"delivers": "changes", "publish": "fact", "totals": ["amt"]}
LINES = {"d": "date", "payee": "varchar", "amt": "decimal(18,2)"}
SALES = FACT | {"key": "id", "business_date": "d", "columns": {"id": "varchar"} | LINES}
CENTS = {"cents": "bigint", "amt": {"type": "decimal(18,2)", "from": "cents * 0.01"}}
FEEDS = {
    "bank": FACT | {"replaces": "dates", "business_date": "d", "columns": LINES},
    "card": FACT | {"delivers": "additions", "columns": LINES},
    "mtd": SALES | {"replaces": "month"},
    "roll": SALES | {"replaces": "3d"},
    "docs": FACT
    | {
        "key": ["doc", "n"],
        "replaces": ["doc"],
        "columns": {"doc": "integer", "n": "integer"} | CENTS,
    },
    "cdc": FACT
    | {
        "key": "id",
        "sequence": "ver",
        "ignore": {"BEFORE": "op = 'pre'"},
        "columns": {"id": "varchar", "ver": "bigint", "op": "varchar", "amt": "decimal(18,2)"},
    },
}
BUS = "2026-03-02,BUS,-2.80\n"
SOLD = "id,d,payee,amt\n"
EARLIER = {
    "bank_2026-03-03.csv": f"d,payee,amt\n2026-03-01,RENT,-900\n{BUS * 3}2026-03-03,PENDING,-20\n",
    "card_2026-03-03.csv": f"d,payee,amt\n{BUS * 2}2026-03-03,TEA,2.OO\n",
    "mtd_2026-03-03.csv": f"{SOLD}old,2026-02-28,,1\nvoid,2026-03-01,,50\na,2026-03-02,,100\n",
    "roll_2026-03-03.csv": f"{SOLD}a,2026-03-03,,4\nvoid,2026-03-02,,2\nold,2026-03-01,,1\n",
    "docs_2026-03-03.csv": "doc,n,cents\n1,1,10000\n1,2,5000\n2,1,700\n",
    "cdc_2026-03-03.csv": "id,ver,op,amt\na,1,new,1\nb,2,pre,9\n",
}
LATER = {
    "bank": "d,payee,amt\n2026-03-02,BUS,-2.8\n2026-03-04,FUEL,-21\n" + BUS,
    "card": "d,payee,amt\n" + BUS,
    "mtd": f"{SOLD}a,2026-03-02,,100\nb,2026-03-04,,7\n",
    "roll": f"{SOLD}b,2026-03-04,,8\na,2026-03-03,,4\n",
    "docs": "doc,n,cents\n01,1,10000\n",
    "cdc": "id,ver,op,amt\na,2,post,5\na,2,pre,1\n",
}
FIGURES = ("rows_before", "rows_inserted", "rows_updated", "rows_removed", "rows_after")


@pytest.fixture(scope="module")
def built(template, tmp_path_factory):
    """All has been loaded, and `forecasts` has what `check` said of each later file beforehand."""
    project = template.copy(tmp_path_factory.mktemp("shapes") / "project").declare(**FEEDS)
    quick = Landing(project.root)
    quick.drop(EARLIER).land()
    quick.tieout("correct", "card_2026-03-03.csv:4", "--set", "amt=2.00", "--reason", "zeros")
    project.build()
    quick.drop({f"{feed}_2026-03-04.csv": content for feed, content in LATER.items()})
    checks = {
        feed: json.loads(quick.tieout("check", feed, f"inbox/{feed}_2026-03-04.csv", "--json"))
        for feed in FEEDS
    }
    quick.forecasts = {feed: c["summary"]["feeds"][0]["publish"] for feed, c in checks.items()}
    project.build()
    return quick


def compared(project, feed, *names):
    [pair] = json.loads(project.tieout("diff", feed, *names, "--json"))
    return pair


@pytest.mark.parametrize(
    ("feed", "counts", "retired", "cause"),
    [
        ("bank", (1, 3, 0), (2, "-22.80"), "undetermined"),
        ("card", (0, 2, 0), (0, None), "none"),
        ("mtd", (1, 2, 0), (1, "50.00"), "undetermined"),
        ("roll", (1, 2, 0), (1, "2.00"), "undetermined"),
        ("docs", (0, 2, 0), (1, "50.00"), "undetermined"),
        ("cdc", (0, 0, 1), (0, None), "restated"),
    ],
)
def test_diff_and_check_agree_with_the_load(built, feed, counts, retired, cause):
    pair = compared(built, feed)
    assert (pair["added"], pair["removed"], pair["changed"]) == counts
    assert (pair["retired"], pair["retired_totals"].get("amt")) == retired
    assert pair["warehouse"] == "agrees"
    assert pair["cause"] == cause

    log = f"from ops.publish_log where feed = '{feed}' order by published_at desc"
    published, forecast = built.rows(f"select {', '.join(FIGURES)} {log}")[0], built.forecasts[feed]
    assert tuple(forecast[figure] for figure in FIGURES) == published
    assert forecast["rows_removed"] == pair["retired"]
    assert [forecast["totals"]["amt"]["closing"]] == built.values(
        f"select sum(amt) from fct_{feed}"
    )


def test_a_row_without_a_key_is_shown_by_its_values(built):
    assert compared(built, "bank")["added_keys"] == [
        {"d": "2026-03-04", "payee": "FUEL", "amt": "-21.00"}
    ]
    note = built.tieout("diff", "bank", "--vendor-note")
    assert "lacks 2 rows of the slices that it replaces, with amt -22.80" in note


def test_a_corrected_file_is_compared_as_it_was_sent(built):
    pair = compared(built, "card")
    assert (pair["earlier"]["corrected"], pair["removed_keys"][-1]["amt"]) == (1, "!2.OO")


def test_rows_that_age_out_are_no_fault(built):
    path = built.root.parent / "roll_2026-03-06.csv"
    path.write_text(f"{SOLD}c,2026-03-06,,1\nb,2026-03-04,,8\n")
    os.utime(path, (0, 0))
    pair = compared(built, "roll", "roll_2026-03-04.csv", path)
    assert (pair["removed"], pair["retired"], pair["cause"]) == (1, 0, "none")


def test_a_row_without_a_key_that_is_lost_is_the_loaders(built, tmp_path):
    copy = built.copy(tmp_path / "copy")
    copy.tamper("delete from fct_bank where payee = 'FUEL'")
    pair = compared(copy, "bank")
    assert pair["cause"] == "loader"
    assert "FUEL" in pair["evidence"][0]
