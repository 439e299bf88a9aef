"""What `tieout upgrade` does about files that someone has edited."""

import shutil

import pytest
from upgrade.frozen import narrowed, stored, texts

from tieout.project.layout import Project
from tieout.upgrade.files import Files

PAY = "models/feeds/pay/"


@pytest.fixture
def old(frozen, tmp_path):
    return narrowed(frozen.copy(tmp_path / "project"), "pay")


def change(project, name, before, after):
    path = project.root / name
    assert before in path.read_text()
    path.write_text(path.read_text().replace(before, after))


@pytest.mark.long
def test_edited_files_stay_and_the_advice_works(old):
    ours = "    description: Ours.\n"
    change(old, PAY + "_pay.yml", "    data_tests:\n", "    access: public\n    data_tests:\n")
    change(old, PAY + "landed_pay.py", "    return", "    print('landing')\n    return")
    change(old, PAY + "outcomes_pay.sql", "{{", "-- Ours.\n{{")
    change(old, PAY + "fct_pay.sql", "{{", "-- Ours.\n{{")
    (old.root / PAY / "stg_pay.sql").write_text("{% set feed = tieout.staged_config('pay') %}")
    (old.root / "models/mine.sql").write_text("select count(*) as n from {{ ref('records_pay') }}")
    (old.root / "models/mine.yml").write_text(f"models:\n  - name: mine\n{ours}")
    names = ["_pay.yml", "landed_pay.py", "outcomes_pay.sql", "stg_pay.sql"]
    edited = {PAY + name for name in names} | {"models/mine.sql"}
    before, warehouse = texts(old), stored(old)

    output = old.tieout("upgrade", exit=1)

    told = {line.split()[0] for line in output.splitlines() if "is yours" in line}
    assert told == edited
    assert all(texts(old)[name] == before[name] for name in (*edited, PAY + "fct_pay.sql"))
    assert not list(old.root.glob(PAY + "[jr][ue][dc]*"))
    assert (stored(old), (old.root / "archive/pay").exists()) == (warehouse, True)
    assert "It calls tieout.staged_config," in output
    assert "delete the entries landed_pay, outcomes_pay, judged_pay, records_pay." in output
    assert "Change ref('records_pay') to source('landed', 'records_pay')" in output

    listed = output.partition("add to that list.\n")[2].partition("\n\nmodels/")[0]
    rest = (old.root / PAY / "_pay.yml").read_text().partition("  - name: stg_pay")
    (old.root / PAY / "_pay.yml").write_text(
        "".join(f"{line[6:]}\n" for line in listed.splitlines()) + rest[1] + rest[2]
    )
    change(old, PAY + "landed_pay.py", '"tieout_step"', '"table"')
    change(old, PAY + "landed_pay.py", '"tieout_feeds"', '"tieout_open_items"')
    change(old, "models/mine.sql", "ref('records_pay') }}", "source('landed', 'records_pay') }}")
    change(old, "models/mine.sql", "select", "-- depends_on: {{ ref('stg_pay') }}\nselect")
    for name in ("outcomes_pay.sql", "stg_pay.sql"):
        (old.root / PAY / name).unlink()
    assert "29.00  ->  30.00" in old.tieout("upgrade")
    old.dbt("run", "--select", "mine")
    assert old.values("from mine") == old.values("select count(*) from audit_pay")


@pytest.mark.long
def test_a_move_or_a_formatter_is_no_edit(old, upgraded):
    moved = shutil.move(old.root / PAY, old.root / "models/elsewhere")
    for path in moved.iterdir():
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    (moved / "records_pay.sql").write_text('{{tieout.records("pay")}}')

    files = Files(Project(old.root))
    files.rewrite()

    assert files.edits.to_do == {}
    assert {path.name: path.read_text() for path in moved.iterdir()} == {
        path.name: path.read_text() for path in (upgraded.root / PAY).iterdir()
    }


@pytest.mark.parametrize(
    ("name", "text", "advice"),
    [
        ("tests/t.sql", 'from {{ ref("project", "outcomes_pay") }}', "to ref('audit_pay')"),
        ("models/m.py", 'dbt.ref("judged_pay")', "to ref('stg_pay')"),
        ("macros/m.sql", "{{ tieout.input('records_pay') }}", "to source('landed', 'records_pay')"),
        ("models/m.sql", "{{ config(materialized='tieout_view') }}", "tieout_view to view"),
        ("models/m.sql", "{# ref('records_pay') #} {{ ref('records_payroll') }}", None),
    ],
)
def test_any_file_that_uses_what_is_gone_is_named(old, name, text, advice):
    (old.root / name).parent.mkdir(exist_ok=True)
    (old.root / name).write_text(text)
    to_do = Files(Project(old.root)).edits.to_do
    assert list(to_do) == ([name] if advice else [])
    assert advice is None or advice in to_do[name][0]


def test_an_installed_package_of_another_release_stops_it(old):
    package = old.root / "dbt_packages/tieout"
    package.unlink()
    package.mkdir()
    (package / "dbt_project.yml").write_text("name: tieout\nversion: 0.2.0\n")
    before = texts(old)
    assert "run `dbt deps`" in old.tieout("upgrade", exit=2)
    assert texts(old) == before
