"""No table is ever half under old rules and half under new."""

import pytest

COLUMNS = {"id": "integer", "amt": "decimal(18,2)", "note": "varchar"}
FEED = {"delivers": "changes", "key": ["id"], "totals": ["amt"], "columns": COLUMNS}
FILE = "id,amt,note,area\n1,-90.00,a,x\n2,5000.00,b,y\n"


@pytest.fixture(scope="module")
def built(template, tmp_path_factory):
    project = template.copy(tmp_path_factory.mktemp("changes") / "project")
    rules = {"reject": {"NEGATIVE": "amt < 0 -- refunds come in another feed"}}
    project.declare(f=FEED | rules | {"publish": "fact"}, h=FEED | rules | {"publish": "history"})
    project.load({"f_2026-03-01.csv": FILE, "h_2026-03-01.csv": FILE})
    return project


@pytest.fixture
def loaded(built, tmp_path):
    return built.copy(tmp_path / "project")


def test_a_changed_rule_waits_for_the_command_that_it_prints(loaded):
    loaded.declare(f={"reject": {"TOO_BIG": "amt > 1000"}})
    output = loaded.load(
        {"f_2026-03-02.csv": "id,amt,note\n3,1,c\n", "h_2026-03-02.csv": "id,amt,note\n3,1,c\n"},
        exit=1,
    )
    command = "tieout run --full-refresh --select landed_f+"
    assert command in output and "that is: reject." in output
    assert loaded.values("select id from fct_f") == [2]
    assert loaded.values("select id from dim_h where is_current order by 1") == [2, 3]

    output = loaded.build("--full-refresh", "--select", "fct_f", "rejected_f", exit=1)
    assert output.count("has not landed under its present declaration") >= 2
    assert loaded.values("select id from fct_f") == [2]
    loaded.run(*command.split())
    assert loaded.values("select id from fct_f order by 1") == [1, 3]
    assert loaded.values("select reject_reason from rejected_f") == ["TOO_BIG"]
    assert loaded.values(
        "select sum(rows_in) from ops.load_log where feed = 'f' and status = 'ok'"
    ) == [3]


@pytest.mark.long
def test_columns_and_types_change_and_the_snapshot_keeps_its_beliefs(loaded):
    columns = {"id": "varchar", "amt": "decimal(20,4)", "area": "varchar"}
    loaded.declare(f={"columns": columns}, h={"columns": columns, "reject": None})
    loaded.build("--full-refresh")
    loaded.load({"h_2026-03-02.csv": "id,amt,area\n2,1.2345,z\n"})
    assert loaded.rows(
        "select id, amt, area, effective_to from dim_h where id is not null order by 1, 4"
    ) == [
        ("1", "-90.00", "x", "9999-12-31"),
        ("2", "5000.00", "y", "2026-03-02"),
        ("2", "1.2345", "z", "9999-12-31"),
    ]
    assert loaded.rows("select id, area from fct_f") == [("2", "y")]
    assert loaded.values("select note from snap_h where dbt_valid_to is not null") == ["b"]


@pytest.mark.long
def test_a_new_column_that_old_files_lack_must_be_optional(loaded):
    loaded.declare(f={"columns": COLUMNS | {"tax": "integer"}})
    assert "optional" in loaded.build("--full-refresh", "--select", "landed_f+", exit=1)
    assert loaded.values("select id from fct_f") == [2]
    loaded.declare(f={"columns": COLUMNS | {"tax": {"type": "integer", "optional": True}}})
    loaded.build("--full-refresh", "--select", "landed_f+")
    assert loaded.rows("select id, tax from fct_f") == [(2, None)]


@pytest.mark.long
def test_a_feed_with_nothing_published_needs_no_refresh(project):
    project.declare(t=FEED | {"publish": "history", "columns": COLUMNS | {"missing": "date"}})
    project.load({"t_2026-03-01.csv": FILE}, exit=1)
    project.declare(t={"columns": COLUMNS}).build()
    assert project.values("select id from dim_t where is_current order by 1") == [1, 2]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"rejcet": {}}, "reject"),
        ({"exclude": {"OLD": "current_date > '2020-01-01'"}}, "clock"),
        ({"key": 7}, "key"),
    ],
)
def test_a_wrong_setting_stops_every_feed_before_anything_is_landed(loaded, change, words):
    loaded.declare(f=change)
    output = loaded.load({"h_2026-03-02.csv": FILE}, exit=1)
    assert "models/feeds.yml" in output
    assert words in output
    assert "Traceback" not in output
    assert len(list(loaded.root.glob("archive/dev/*/files/*"))) == 2
