import pytest

from tieout.declaration.feed import Column

COLUMNS = (
    Column("id", "varchar"),
    Column("day", "date"),
    Column("ccy", "varchar"),
    Column("amt", "decimal(18,2)"),
)
THREE = "a,2026-03-01,USD,10.00\nb,2026-03-01,USD,20.00\nc,2026-03-01,USD,-5.00\n"


@pytest.fixture(params=[1 << 20, 40])
def below(request, read, chunk_bytes):
    """Read lines that follow three records, in one batch and, after many of no amount, in several."""
    chunk_bytes(request.param)
    filler = "z,2026-03-01,USD,0\n" * 150

    def run(lines, **settings):
        result = read(f"id,day,ccy,amt\n{filler}{THREE}{lines}", columns=COLUMNS, **settings)
        result.ids = result.rows and [row[2] or row[1] for row in result.rows[153:]]
        return result

    return run


@pytest.mark.parametrize(
    ("lines", "ids", "count"),
    [
        ("Total,,,25.00\n", [], 1),
        ("GRAND TOTAL:,-,USD,25\n,,,\n", [], 1),
        (",Total,,25.00,\n", [], 1),
        (",,USD,25.00\nPrinted on 2 March\n", [], 1),
        ("Total in,,,30.00\nTotal out,,,(5.00)\nNET TOTAL,,,25.00\n", [], 3),
        ("Summe Nord,,,25\nd,2026-03-02,USD,4\nSumme Süd,,,4\n合計,,,29\n", ["d"], 3),
        ("Total,,,25\nSouth region\nd,2026-03-02,,1\nTotal,,,1\nPage 1 of 1,,,\n", ["South region", "d"], 2),
        ("Total,,,25\nlone\n", ["lone"], 1),
        ("Total Energies,2026-03-02,USD,7.00\nTotally,,,9\n", ["Total Energies", "Totally"], 0),
        ("Printed on 2 March\n", ["Printed on 2 March"], 0),
        (",,,25.00\nd,2026-03-02,USD,1\n", [None, "d"], 0),
        ("Total,,,\n", ["Total"], 0),
    ],
)  # fmt: skip
def test_summary_lines_and_footers_are_no_records(below, lines, ids, count):
    result = below(lines)
    assert (result.ids, result.reading.summary_lines) == (ids, count)
    assert result.reading.summary_mismatch is None


@pytest.mark.parametrize(
    ("lines", "phrase"),
    [
        ("Total,,,25.01\n", "line 155 says 25.01, and the records above it have 25.00."),
        ("Subtotal,,,25\nd,2026-03-02,USD,4\nSubtotal,,,5\nTotal,,,29\n", "29.00, or 4.00 since"),
        ("Total,,,#REF!\n", "no number"),
        (",,,26\n", "says 26.00"),
        ("d,2026-03-02,USD,4.OO\nTotal,,,29\n", "leaves out line 155, whose"),
    ],
)
def test_one_that_does_not_tie_is_a_mismatch(below, lines, phrase):
    reading = below(lines).reading
    assert phrase in reading.summary_mismatch
    assert not reading.ends_in_summary


@pytest.mark.parametrize(
    "lines",
    [
        "Total Energies,2026-03-02,USD,25.00\nd,2026-03-02,USD,1\n",
        "x,2026-03-02,Total inflows,30.00\nd,2026-03-02,USD,1\n",
        "All branches,,,25.00\n",
    ],
)
def test_a_record_that_may_be_a_total_is_not_guessed(below, lines):
    below(lines).refused("AMBIGUOUS", "ine 155", "`summary_lines: false`")
    assert len(below(lines, summary_lines=False).ids) == lines.count("\n")


def test_a_last_record_that_fills_every_column_may_equal_the_sum(below):
    assert below("d,2026-03-02,USD,25.00\n").ids == ["d"]


def test_where_every_line_is_full_only_a_plain_label_counts(read):
    result = read("id,amt\na,7\nTotal Energies,7\nSous-total,14\nTotal général,14\n")
    assert ([row[2] for row in result.rows], result.reading.summary_lines) == (
        ["a", "Total Energies"],
        2,
    )
    read("id,amt\na,1\nb,2\nTotal for North,3\n").refused("AMBIGUOUS", "Line 4")


def test_columns_that_are_not_declared_count_too(read):
    text = "group,id,memo,amt\nN,a,x,1\nN,b,y,2\nNorth total,,,3\nS,c,z,4\n,Total South,,4\n"
    assert read(text).cells == [("a", "1"), ("b", "2"), ("c", "4")]
    read("id,memo,amt\na,x,1\nb,y,2\nc,z,4\nAll,,7\n").refused("AMBIGUOUS", "line 5")


def test_the_last_record_shows_too_what_the_records_fill(read):
    assert read("id,amt,note\na,1,\nTotal for A,1,\nb,1,x\n").cells == [("a", "1"), ("b", "1")]


def test_without_a_key_a_last_line_must_stand_out(read):
    columns = [Column("note", "varchar"), Column("n", "integer"), Column("amt", "integer")]
    for text, rows in ((",1,1\n,2,2\n,3,3\n", 3), (",,3\n", 1), ("a,1,1\nb,,2\n,,3\n", 2)):
        reading = read(f"note,n,amt\n{text}", columns=columns, key=()).reading
        assert (reading.rows, reading.summary_mismatch) == (rows, None)


def test_a_key_that_is_worked_out_may_be_blank_too(read):
    key = Column("k", "integer", derived="n + 1", optional=True)
    columns = [Column("n", "integer"), Column("amt", "integer"), key]
    assert read("n,amt\n1,1\n2,2\n,3\n", columns=columns, key=("k",)).reading.rows == 2


def test_an_amount_in_the_key_is_still_checked(read):
    result = read("id,amt\na,1\nb,2\nTotal,4\n", key=("id", "amt"))
    assert (result.reading.rows, "says 4.00" in result.reading.summary_mismatch) == (2, True)


def test_a_short_summary_line_and_a_label_under_a_number(read):
    columns = [Column("id", "bigint"), Column("amt", "decimal(4,2)"), Column("note", "varchar")]
    reading = read("id,amt,note\n1,99.00,x\n2,99.00,y\nTotal,198.00", columns=columns).reading
    assert (reading.rows, reading.ends_in_summary, reading.looks_cut) == (2, True, None)


def test_a_summary_line_above_a_declared_trailer(read):
    reading = read("id,amt\na,1\nTotal,1\nEND 1\n", trailer=r"END (?P<rows>\d+)").reading
    assert (reading.rows, reading.summary_lines, reading.trailer) == (1, 1, {"rows": "1"})
