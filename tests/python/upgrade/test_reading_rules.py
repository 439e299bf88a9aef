"""`tieout upgrade` on readings_0.2.0.zip, in which that release read files as this one does not.

sales  Subtotals on the 1st, `="007"` for 007 on the 2nd, `7.50-` on the 3rd, a workbook in quarantine on
       the 4th, and nothing of the kind on the 5th. March was signed at 78.00.
sites  Snapshots, of which the second spells 007 as `="007"`.
bank   A stray quote, `1.250`, a subtotal that does not tie, and a wrong total that was released.
tally  A trailer that counts a subtotal among the rows.
rates  Snapshots with `Discount %` for the total, and with dates in both of the listed formats.
calls  `BST`, a literal `Z`, and `UTC`, in London's zone. It looks up rates.
"""

import json
import re

import pytest
import yaml
from upgrade.frozen import thawed

pytestmark = pytest.mark.long

STOPPED = [
    f"from {name} order by all"
    for name in (
        *("fct_bank", "fct_tally", "fct_calls", "dim_rates", "snap_rates"),
        *("audit_bank", "rejected_bank", "audit_rates", "audit_calls"),
    )
]
SIGNED = "select id, amt from ops.signed_sales order by 1"


@pytest.fixture(scope="module")
def halfway(template, tmp_path_factory):
    folder = tmp_path_factory.mktemp("readings") / "project"
    project = thawed(template.copy(folder), "readings_0.2.0.zip")
    project.before = [project.rows(sql) for sql in STOPPED]
    project.signed = project.rows(SIGNED)
    project.output = project.tieout("upgrade", exit=1)
    return project


def reread(output):
    return dict(re.findall(r"(\S+) now reads differently (.*)", output))


def test_it_names_the_deliveries_that_read_differently_and_what_moves(halfway):
    assert reread(halfway.output) == {
        "sales_2026-03-01.csv": "on 2 lines, from line 4",
        "sales_2026-03-02.csv": "on line 2",
        "sales_2026-03-03.csv": "on line 3",
        "sites_2026-03-02.csv": "on line 2",
    }
    output = " ".join(halfway.output.split())
    assert "from line 4 rows 5 -> 3 amt 62.00 -> 31.00" in output
    assert "line 3 rejected rows 1 -> 0 amt 40.00 -> 32.50" in output
    assert "xlsx was quarantined as UNREADABLE, dated 2026-03-04, and is ok" in output
    assert "amt, 2026-03 78.00 -> 169.50" in output
    assert halfway.rows("select id, amt from fct_sales order by 1") == [
        ("007", "2.00"), ("a", "10.00"), ("b", "20.00"), ("c", "40.00"),
        ("d", "-7.50"), ("e", "100.00"), ("f", "5.00"),
    ]  # fmt: skip
    assert halfway.values("select id from dim_sites where town = 'Bath'") == ["007"]


def test_the_signed_month_stays_and_its_movement_has_its_causes(halfway):
    assert halfway.rows(SIGNED) == halfway.signed
    bridge = json.loads(halfway.tieout("explain", "sales", "2026-03", "--json"))
    assert {line["cause"]: {key["key"] for key in line["keys"]} for line in bridge["lines"]} == {
        "late": {"e"},
        "rule_changed": {"007", '="007"', "d"},
    }
    assert bridge["changed_rules"] == {"sales": ["how this release of tieout reads files"]}
    assert (bridge["totals"]["amt"]["signed"], bridge["totals"]["amt"]["current"]) == (
        "78.00",
        "169.50",
    )


def test_its_pack_has_what_was_signed_and_the_recount_says_why_it_differs(halfway, tmp_path):
    halfway.tieout("close", "sales", "2026-03", "--pack", tmp_path / "pack.zip")
    recount = json.loads(
        halfway.tieout("recount", "--pack", tmp_path / "pack.zip", "--json", exit=1)
    )
    assert recount["totals"]["amt"] == {"expected": "69.50", "found": "78.00"}
    assert "read some files differently" in recount["notes"][0]


def test_every_loaded_delivery_that_would_be_refused_is_named_at_once(halfway):
    faults = dict(re.findall(r"(\S+) was loaded, but (.*tieout discard \w+)", halfway.output))
    wanted = {
        "bank_2026-03-01.csv": "AMBIGUOUS.*line 2.*`quote: none`",
        "bank_2026-03-02.csv": "AMBIGUOUS.*line 2.*`decimal_mark",
        "bank_2026-03-03.csv": "CONTROL_MISMATCH.*line 4 says 10.00.*`summary_lines: false`",
        "tally_2026-03-01.csv": "CONTROL_MISMATCH.*trailer.*`summary_lines: false`",
        "rates_2026-03-01.csv": "MISSING_COLUMN.*Discount %.*`aliases`",
        "rates_2026-03-02.csv": "AMBIGUOUS.*line 3.*`format`",
    }
    assert faults.keys() == wanted.keys()
    assert [name for name in wanted if not re.search(wanted[name], faults[name])] == []
    assert re.findall(r"(\w+): not upgraded yet", halfway.output) == [
        *("fct_bank", "fct_tally", "dim_rates", "fct_calls")
    ]
    assert [halfway.rows(sql) for sql in STOPPED] == halfway.before


def test_builds_mix_no_rules_meanwhile_and_a_repeat_finishes(halfway, tmp_path):
    project = halfway.copy(tmp_path / "project").drop({
        "bank_2026-03-06.csv": "id,note,amt\ni,fee,1.00\nTotal,,1.00\n",
        "sites_2026-03-04.csv": "id,town\n007,Bath\n008,Ely\n009,Leeds\n",
    })  # fmt: skip
    assert "bank_2026-03-03.csv was loaded, but" in project.build(
        "--select", "+fct_bank", "+dim_sites", exit=1
    )
    project.build("--select", "fct_bank", "stg_calls", "fct_calls", "snap_rates", exit=1)
    assert [project.rows(sql) for sql in STOPPED] == halfway.before
    assert project.values("select town from dim_sites where id = '009' and is_current") == ["Leeds"]

    path = project.root / "models/feeds.yml"
    document = yaml.safe_load(path.read_text())
    tables = {table["name"]: table for table in document["sources"][0]["tables"]}
    tables["bank"]["config"]["meta"]["tieout"] |= {"quote": "none", "decimal_mark": "."}
    tables["tally"]["config"]["meta"]["tieout"]["summary_lines"] = False
    _, since, discount = tables["rates"]["columns"]
    since["config"]["meta"]["tieout"]["format"] = "%d/%m/%Y"
    discount["config"] = {"meta": {"tieout": {"aliases": ["Discount %"]}}}
    path.write_text(yaml.safe_dump(document, sort_keys=False))
    project.tieout("discard", "bank_2026-03-03.csv", "--reason", "it does not add up")

    output = project.tieout("upgrade")

    assert "is upgraded" in output
    assert reread(output) == reread(halfway.output) | {
        "bank_2026-03-01.csv": "on 3 lines, from line 2",
        "rates_2026-03-02.csv": "on line 4",
        "calls_2026-07-01.csv": "on line 2",
        "calls_2026-07-02.csv": "on line 2",
    }
    assert "sites_2026-03-04.csv was not there when the upgrade began" in output
    assert "amt, 2026-03 78.00 -> 169.50" in " ".join(output.split())
    assert "fct_tally: no row has changed" in output
    assert project.rows("select id, amt from fct_bank order by 1") == [
        *[("a", "1.00"), ("b", "2.00"), ("c", "3.00"), ("d", "1.25"), ("h", "7.00"), ("i", "1.00")]
    ]
    assert project.values('select "at" from fct_calls order by id') == [
        *("2026-07-01 09:00:00", "2026-07-02 10:00:00", "2026-07-03 10:00:00")
    ]
    assert project.rows(SIGNED) == halfway.signed
    old_records = "from duckdb_tables() where schema_name = 'main' and table_name like 'records%'"
    assert project.rows(old_records) == []
    assert not (project.root / ".tieout/dev/before-upgrade").exists()
