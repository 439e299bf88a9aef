import pytest
from landed import findings, live, verdicts

FORMATS = ["%d/%m/%Y", "%m/%d/%Y", "%Y-%m-%d"]
FEED = {"delivers": "changes", "publish": "fact", "key": ["id"]}
FEED["columns"] = {"id": "varchar", "day": {"type": "date", "format": FORMATS}}


def file_of(*cells):
    return "id,day\n" + "".join(f"{n},{cell}\n" for n, cell in enumerate(cells))


def test_the_same_text_in_two_snapshots_can_be_two_days(landing):
    landing.declare(t=FEED | {"delivers": "snapshots"})
    query = f"select day::varchar from {live()} where id = '0'"
    landing.load({"t_2026-03-01.csv": file_of("03/02/2026", "27/02/2026", "2026-01-05", "soon")})
    assert landing.values(query) == ["2026-02-03"]
    landing.load({"t_2026-03-20.csv": file_of("03/02/2026", "03/19/2026", "05/05/2026")})
    assert landing.values(query) == ["2026-03-02"]


@pytest.mark.parametrize(
    ("cells", "phrase"),
    [
        (["05/05/2026", "03/02/2026"], "each fits"),
        (["27/02/2026", "03/02/2026", "02/27/2026"], "none of"),
    ],
)
def test_where_the_column_does_not_settle_it(landing, cells, phrase):
    landing.declare(t=FEED).load({"t_1.csv": file_of(*cells)}, exit=1)
    assert verdicts(landing) == {"t_1.csv": "AMBIGUOUS"}
    [item] = findings(landing, "is_blocking")
    assert "On line 3, day" in item["detail"]
    assert phrase in item["detail"]


def test_what_a_killed_reader_left_is_cleared(landing):
    landing.declare(t=FEED).load({"t_1.csv": file_of("27/02/2026")})
    [cache] = landing.root.glob(".tieout/*/t/records")
    (cache / "spill").mkdir()
    landing.load({"t_2.csv": file_of("28/02/2026")})
    assert not (cache / "spill").exists()
