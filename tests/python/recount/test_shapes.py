"""The recount agrees on each shape of feed, and finds the fault that is typical of it."""

import pytest

from tieout.project.layout import Project
from tieout.recount import slices
from tieout.recount.run import recount

pytestmark = pytest.mark.long

MONEY = "decimal(18,2)"
COLUMNS = {"id": "varchar", "day": "date", "amt": MONEY}
KEYLESS = {"delivers": "changes", "publish": "fact", "totals": ["amt"], "business_date": "day"}
KEYLESS |= {"columns": COLUMNS}
KEYED = KEYLESS | {"key": ["id"]}
# `old` is in no slice of the second file, and `void` is in all of them.
SALES = [["old,02-27,1", "void,03-02,2", "a,03-02,4"], ["a,03-02,4", "b,03-03,8"]]
FARES = [["old,02-27,1", *["bus,03-02,2"] * 3], ["bus,03-02,2"] * 2]
IMAGES = [["a,03-01,1"], ["a,03-01,-1", ",03-01,-2"]]
SHAPES = {
    "additions": (KEYLESS | {"delivers": "additions"}, FARES, "11.00"),
    "statements": (KEYLESS | {"replaces": "dates"}, FARES, "5.00"),
    "snapshots": (KEYLESS | {"delivers": "snapshots", "on_absent": "retire"}, FARES, "4.00"),
    "listed": (KEYED | {"replaces": ["day"]}, SALES, "13.00"),
    "monthly": (KEYED | {"replaces": "month"}, SALES, "13.00"),
    "dated": (KEYED | {"replaces": "dates"}, SALES, "13.00"),
    "rolling": (KEYED | {"replaces": "2d"}, SALES, "13.00"),
    "ignoring": (KEYED | {"ignore": {"OLD": "amt < 0"}}, IMAGES, "1.00"),
    "derived": (
        KEYED | {"totals": ["net"], "columns": COLUMNS | {"net": {"type": MONEY, "from": "amt * 0.01"}}},
        [["a,03-01,100", "b,03-01,0.5"]],
        "1.00",
    ),
    "corrected": (KEYED, [["a,03-01,10", "b,03-01,5O"]], "51.00"),
}  # fmt: skip


@pytest.fixture(scope="module")
def built(template, tmp_path_factory):
    project = template.copy(tmp_path_factory.mktemp("shapes") / "project")
    project.declare(**{name: feed for name, (feed, *_) in SHAPES.items()})
    for name, (_, files, _) in SHAPES.items():
        for day, lines in enumerate(files, start=2):
            text = "".join(line.replace(",", ",2026-", 1) + "\n" for line in lines)
            project.drop({f"{name}_2026-03-0{day}.csv": "id,day,amt\n" + text})
    project.tieout("land")
    for line, cell in [(2, "amt=1"), (3, "amt=50")]:
        project.tieout("correct", f"corrected_2026-03-02.csv:{line}", "--set", cell, "--reason=a")
    project.build("--exclude-resource-type", "test")
    return project


@pytest.mark.parametrize("name", SHAPES)
def test_each_shape_agrees(built, name, monkeypatch):
    monkeypatch.setattr(slices, "_SLICES_IN_MEMORY", 1)
    found = recount(Project(built.root), name)
    assert found.differences == []
    assert [total.expected for total in found.totals.values()] == [SHAPES[name][2]]


ONE_FARE_GONE = "delete from {0} where id = 'bus' and _line = 3 and _file_name like '%03.csv'"
LAST_FARE_GONE = "delete from {0} where _key = (select max(_key) from {0} where id = 'bus')"
SLICED = ("listed", "monthly", "dated", "rolling")
NOT_RETIRED = "insert into {0} select * replace ('void' as id) from {0} where id = 'a'"
BUS = "bus, 2026-03-02, 2.00"


@pytest.mark.parametrize(
    ("name", "fault", "difference"),
    [
        ("additions", ONE_FARE_GONE, (BUS, "rows", "5", "4")),
        ("statements", LAST_FARE_GONE, (BUS, "rows", "2", "1")),
        ("snapshots", "insert into {0} from {0} limit 1", (BUS, "rows", "2", "3")),
        ("additions", "update {0} set _line = 3 where id = 'bus'", (BUS, "origin")),
        *[(name, NOT_RETIRED, ("void", "rows", "0", "1")) for name in SLICED],
        ("rolling", "delete from {0} where id = 'old'", ("old", "rows", "1", "0")),
        ("ignoring", "update {0} set amt = -1", ("a", "amt", "1.00", "-1.00")),
        ("derived", "update {0} set net = amt", ("a", "net", "1.00", "100.00")),
        ("corrected", "update {0} set amt = 10 where id = 'a'", ("a", "amt", "1.00", "10.00")),
        ("corrected", "delete from {0} where id = 'b'", ("b", "rows", "1", "0")),
    ],
)  # fmt: skip
def test_each_planted_fault_is_named(built, tmp_path, name, fault, difference):
    project = built.copy(tmp_path / "project")
    project.tamper(fault.format(f"fct_{name}"))
    found = recount(Project(project.root), name).differences
    assert difference in [
        (d.subject, d.what, d.expected, d.found)[: len(difference)] for d in found
    ]


def test_a_withdrawal_that_no_build_has_acted_on(built, tmp_path):
    project = built.copy(tmp_path / "project")
    project.tieout("correct", "corrected_2026-03-02.csv:3", "--withdraw", "--reason=a")
    assert "rejected INVALID_AMT" in project.tieout("recount", "corrected", exit=1)
