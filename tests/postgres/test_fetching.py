"""Commands leave their work to the server: what they fetch does not grow with the tables."""

import json

import pytest
from hooks import count_rows_fetched
from twins import NO_TESTS

ROWS = 3000
COLUMNS = {"id": "integer", "shop": "varchar", "day": "date", "amt": "decimal(18,2)"}
FACT = {"delivers": "changes", "publish": "fact", "key": "id", "totals": "amt", "columns": COLUMNS}
FEEDS = {
    "sales": FACT | {"business_date": "day", "replaces": ["shop"]},
    "books": FACT | {"business_date": "day", "replaces": "dates"},
    "shops": FACT | {"delivers": "snapshots", "publish": "history", "on_absent": "retire"},
}
HEADER = "id,shop,day,amt\n"


def lines(ids, amount="1.00"):
    """Each shop has ten rows, on a day of its own."""
    return "".join(f"{n},s{n // 10},{1700 + n // 10}-01-01,{amount}\n" for n in ids)


@pytest.fixture(scope="module")
def project(served_of):
    project = served_of(**FEEDS)
    project.drop({f"{name}_2026-03-01.csv": HEADER + lines(range(ROWS)) for name in FEEDS})
    project.build(*NO_TESTS)
    small = HEADER + lines(range(1, 10), "2.00")
    project.drop({f"../{name}_2026-03-02.csv": small for name in ("sales", "books")})
    project.drop({"../shops_2026-03-02.csv": HEADER + lines(range(1, ROWS))})
    return project


def answer(project, *words, most=ROWS // 10):
    output = project.run("tieout", *words, "--json", prepare=count_rows_fetched, exit=None)
    fetches = [line.split(" ", 1) for line in (project.root / "fetched").read_text().splitlines()]
    fetched = [(int(rows), sql) for rows, sql in fetches if "information_schema" not in sql]
    assert 0 < sum(rows for rows, _ in fetched) < most, max(fetched)
    return json.loads(output[output.index("[" if output[0] == "[" else "{") :])


@pytest.mark.parametrize("feed", FEEDS)
def test_check(project, feed):
    [told] = answer(project, "check", feed, f"{feed}_2026-03-02.csv")["summary"]["feeds"]
    moved = [told["publish"][f"rows_{what}"] for what in ("updated", "removed", "after")]
    assert moved == ([1, 0, ROWS] if feed == "shops" else [9, 1, ROWS - 1])


def test_a_landing_that_replaces_slices_and_a_check_before_it_is_published(project):
    for feed in FEEDS:
        project.drop(
            {f"{feed}_2026-03-02.csv": (project.root / f"{feed}_2026-03-02.csv").read_text()}
        )
    answer(project, "land")
    project.drop({"../sales_2026-03-03.csv": HEADER + lines(range(2, 10), "3.00")})
    [told] = answer(project, "check", "sales", "sales_2026-03-03.csv")["summary"]["feeds"]
    figures = told["publish"]["totals"]["amt"]
    assert (figures["opening"], figures["closing"]) == (f"{ROWS + 8}.00", f"{ROWS + 14}.00")
    project.build(*NO_TESTS)
    for table in ("fct_sales", "fct_books"):
        assert project.rows(f"select count(*), sum(amt) from {table}") == [
            (ROWS - 1, f"{ROWS + 8}.00")
        ]


def test_rows(project):
    listing = answer(project, "rows", "sales")
    assert (listing["rows"], listing["totals"]) == (ROWS - 1, {"amt": f"{ROWS + 8}.00"})
    assert [row["id"] for row in listing["first_rows"]] == list(range(10, 30))
    assert answer(project, "rows", "sales", "--where", "shop=s7", "--csv", "s7.csv")["rows"] == 10
    assert (project.root / "s7.csv").read_text().count("\n") == 11
    assert answer(project, "rows", "shops")["rows"] == ROWS


def test_status_trace_and_diff(project):
    assert not answer(project, "status")["needs_attention"]
    assert len(answer(project, "trace", "sales", "3")["records"]) == 2
    assert len(answer(project, "trace", "shops", "0")["published"]) == 1
    project.drop({"sales_2026-03-03.csv": HEADER + lines(range(1, 10), "3.00")}).build(*NO_TESTS)
    files = ["sales_2026-03-02.csv", "sales_2026-03-03.csv"]
    assert "agrees" in json.dumps(answer(project, "diff", "sales", *files))


def test_the_report(project):
    page = answer(project, "report", most=ROWS // 5)
    books = next(feed for feed in page["feeds"] if feed["name"] == "books")
    assert books["flow"]["steps"][-1]["sum"] == {
        "rows": ROWS - 1,
        "amounts": {"amt": f"{ROWS + 8}.00"},
    }


def test_close_and_explain(project):
    words = ["close", "sales", "1705-01", "--by", "me", "--group", "shop"]
    close = answer(project, *words, most=ROWS // 5)  # It also writes the report of all three feeds.
    assert (close["rows"], close["totals"]) == (10, {"amt": "10.00"})
    moved = HEADER + lines(range(51, 60)) + "2999,s5,1705-01-02,1.00\n"
    project.drop({"sales_2026-03-04.csv": moved}).build(*NO_TESTS)
    bridge = answer(project, "explain", "sales", "1705-01")
    assert [line["cause"] for line in bridge["lines"]] == ["deleted", "moved_between_periods"]


def test_the_count_sees_a_command_that_compares_everything(project):
    with pytest.raises(AssertionError, match="fct_sales"):
        answer(project, "recount", "sales")
