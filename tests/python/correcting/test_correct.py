import json

import pytest
from landed import findings, live, verdicts

COLUMNS = {"id": "varchar", "day": {"type": "date", "format": "%d/%m/%Y"}, "amt": "decimal(18,2)"}
COLUMNS["twice"] = {"type": "decimal(18,2)", "from": "2 * amt"}
FEED = {"delivers": "changes", "publish": "fact", "key": ["id"], "totals": ["amt"]}
FEED |= {"columns": COLUMNS, "reject": {"NEGATIVE": "amt < 0"}, "max_rejected": 1}
NAME = "t_2026-03-01.csv"
TEXT = "id,day,amt\n007,01/03/2026,5O.00\nb,01/03/2026,-9.00\nc,01/03/2026,1.00\nd,,2,x\nTotal,,-8.00\n"


@pytest.fixture
def project(landing):
    landing.declare(t=FEED).load({NAME: TEXT})
    return landing


def correct(project, line, *words, exit=0):
    return project.tieout(
        "correct", f"{NAME}:{line}", *words, "--reason", "by phone", "--by", "ops", exit=exit
    )


def rows(project):
    project.land()
    return project.rows(f"select id, day, twice from {live()} order by 1")


def test_a_record_is_read_with_its_new_cells_until_that_is_withdrawn(project):
    assert "amt '5O.00' -> '50.00', and is loaded" in correct(project, 2, "--set", "amt=50.00")
    correct(project, 2, "--set", "day=2026-03-02")
    correct(project, 5, "--set", "id=d", "--set", "amt=2")
    c = ("c", "2026-03-01", "2.00")
    assert rows(project) == [("007", "2026-03-02", "100.00"), c, ("d", None, "4.00")]
    assert project.values("select totals['amt'] from ops._deliveries") == ["44.00"]
    [item] = findings(project, "kind = 'CORRECTED_RECORDS'")
    assert (item["records"], item["amount"]) == (2, "52.00")
    assert project.rows(
        "select as_sent, as_corrected, corrected_by, reason from ops._corrections where line = 2 order by 1"
    ) == [("01/03/2026", "2026-03-02", "ops", "by phone"), ("5O.00", "50.00", "ops", "by phone")]
    assert [path.read_text() for path in project.root.glob("archive/*/t/files/*")] == [TEXT]
    correct(project, 2, "--withdraw")
    assert rows(project) == [c, ("d", None, "4.00")]


@pytest.mark.parametrize(
    ("line", "words", "phrase"),
    [
        (2, ["--set", "amt=50,00"], "still be rejected as INVALID_AMT. Set `decimal_mark"),
        (3, ["--set", "amt=-1"], "still be rejected as NEGATIVE"),
        (3, ["--set", "id=c", "--set", "amt=9"], "nothing to say which is newer"),
        (6, ["--set", "amt=1"], "No record starts"),
        (4, ["--set", "amt=1.00"], "No cell differs"),
        (4, ["--set", "amount=1"], "no column of t"),
        (4, ["--set", "twice=1"], "Correct a column that it uses"),
        (4, ["--withdraw"], "no correction to withdraw"),
    ],
)
def test_refusals_record_nothing(project, line, words, phrase):
    journal = sorted(project.root.glob("archive/*/t/journal/*"))
    assert phrase in correct(project, line, *words, exit=2)
    assert sorted(project.root.glob("archive/*/t/journal/*")) == journal


def test_many_come_from_a_csv_all_or_none(project):
    def apply(first, second, exit):
        lines = ["_file_name;_line;_delivery_id;reject_reason;id;day;amt;twice;raw_text;hint"]
        lines += [
            f"{NAME};2;1E+11;X;{first};;;",
            f"{NAME};3;;X;{second};;;",
            f"{NAME};5;;X;;;;;d,,2,x;",
        ]
        (project.root / "fixes.csv").write_text("\ufeff" + "\r\n".join(lines))
        return project.tieout(
            "correct", "--csv", "fixes.csv", "--reason", "audit", "--json", exit=exit
        )

    assert "lost digits" in apply("7;01/03/2026;50", "b;01/03/2026;9", 2)
    assert "NEGATIVE" in apply("007;01/03/2026;50", "b;01/03/2026;'-1", 2)
    done = json.loads(apply("007;01/03/2026;50", "b;01/03/2026;-9", 0))
    assert [(one["line"], one["after"]) for one in done] == [(2, {"amt": "50"})]


def test_a_quarantine_is_judged_again_and_a_trailer_as_sent(landing):
    landing.declare(t=FEED | {"max_rejected": 0.1, "trailer": r"END (?P<amt>\S+)"})
    landing.load(
        {NAME: "id,day,amt\n" + "".join(f"{n},,-1\n" for n in range(5)) + "END -5\n"}, exit=1
    )
    assert verdicts(landing) == {NAME: "TOO_MANY_REJECTS"}
    correct(landing, 2, "--set", "amt=1")
    assert rows(landing) == [("0", None, "2.00")]


@pytest.mark.parametrize("is_withdrawn", [False, True])
def test_an_archive_that_has_lost_a_correction_stops_the_feed(project, is_withdrawn):
    correct(project, 2, "--set", "amt=50.00")
    if is_withdrawn:
        project.land()
        correct(project, 2, "--withdraw")
    made = max(project.root.glob("archive/*/t/journal/*"))
    project.land()
    for entry in project.root.glob("archive/*/t/journal/*"):
        if entry >= made:
            entry.unlink()
    assert "holds a correction" in project.land(exit=1)


def test_the_next_snapshot_does_not_inherit_a_correction(landing):
    landing.declare(t=FEED | {"delivers": "snapshots", "on_absent": "retire"})
    text = "id,day,amt\na,,1\nb,,2\n"
    landing.load({NAME: text, "t_2026-03-02.csv": text})
    correct(landing, 2, "--set", "amt=9")
    correct(landing, 3, "--set", "id=c")
    assert rows(landing) == [("a", None, "2.00"), ("b", None, "4.00")]
