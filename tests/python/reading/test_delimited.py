import csv
import io
import random

import pytest

from tieout.declaration.feed import Column
from tieout.reading.header import BLANKS
from tieout.text import normalise

ID = Column("id", "varchar")


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("id,amt\na,1.50\n", 2),
        ("\ufeffid,amt\r\na,1.50\r\n", 2),
        ("id,amt\ra,1.50\r", 2),
        ("id,amt\r\r\na,1.50\r\r\n", 3),
        ("AMT ;I.D.\n1.50;a\n", 2),
        ("id\tamt\na\t1.50\n", 2),
        ("id|amt\na|1.50\n", 2),
        ('"id","amt"\n"a","1.50"\n', 2),
        ('id,"a\nmt"\na,1.50\n', 3),
        ("sep=;\nid;amt\na;1.50\n", 3),
        ("sep=^\nid^amt\na^1.50\n", 3),
        ('"Payments, by id\n\nid,amt\n\na,1.50\n,\n,,,\n  \n"",""\n', 5),
        ("id,amt,,\na,1.50, ,\n", 2),
        ("id,amt,\na,1.50\n", 2),
        ("id,amt\na,1.50,,\n", 2),
        ("id,amt\n\u00a0a\u2003,\t1.50 \n", 2),
        ('id, "amt"\n "a" ,  "1.50"\n', 2),
        ('id,amt\n="a","=""1.50"""\n', 2),
        ("sep=;;\nid;amt\na;\u200e1.50\n", 3),
        ('id,amt\nID,Amt\n\ufeff"id","amt"\namt,id\n1.50,a\n', 5),
        ("title\n" * 49 + "id,amt\na,1.50\n", 51),
    ],
)
def test_one_table_saved_in_many_ways(read, text, line):
    result = read(text)
    assert result.rows == [(line, None, "a", "1.50")]
    assert result.reading.totals == {"amt": "1.50"}
    assert result.reading.lines == len(text.encode().splitlines())
    assert result.reading.extra_columns == []


def test_text_stays_text(read):
    result = read('id,amt\nNA,\nnull, \n#2,\n007,\n5" pipe,\n"say ""hi""",\n')
    ids = ["NA", "null", "#2", "007", '5" pipe', 'say "hi"']
    assert result.cells == [(text, None) for text in ids]


def test_ragged_records_keep_their_text_and_line(read):
    result = read('id,amt\n"a\r\nb",10\n\nc,20\nd,30,x\n"e\n"\nf,50\n')
    assert result.rows == [
        (2, None, "a\r\nb", "10"),
        (5, None, "c", "20"),
        (6, "d,30,x", None, None),
        (7, '"e\n"', None, None),
        (9, None, "f", "50"),
    ]
    assert result.reading.totals == {"amt": "80.00"}


def test_a_value_in_an_extra_column_alone_is_a_record(read):
    result = read(",id,amt,Note\n,,,x\n,,,\n")
    assert result.rows == [(2, None, None, None)]
    assert result.reading.extra_columns == ["(unnamed column 1)", "Note"]


def test_aliases_and_optional_columns(read):
    columns = [Column("id", "varchar", aliases=("№ Größe",)), Column("x", "date", optional=True)]
    assert read("no. GRÖSSE\na\n", columns=columns).cells == [("a", None)]


def test_names_in_other_scripts_stay_apart():
    assert normalise("Order-ID ") == normalise("order_id") == "orderid"
    assert normalise("Cafe\u0301") == normalise("CAFÉ") != normalise("cafe")
    assert len({normalise(name) for name in ("金額", "番号", "कि", "की", "#", "%", "")}) == 7


@pytest.mark.parametrize("text", ["id,amt\n", "id,amt", "id,amt\n\n,\n"])
def test_a_header_alone_has_no_records(read, text):
    result = read(text)
    assert (result.rows, result.reading.totals) == ([], {"amt": "0.00"})


@pytest.mark.parametrize(
    ("text", "phrases"),
    [
        ("Report\nid;Amount\n1;2\n", ["Missing amt", "line 2", "'Amount'", "aliases", "optional"]),
        ("<html>Signed out</html>\n", ["line 1", "1 name that may be"]),
        ("title\n" * 50 + "id,amt\n", ["first 50"]),
        ("\n\n", ["no header"]),
        ("\ufeff", ["no header"]),
        ("id,amt,AMT\n1,2,3\n", ["amt is there twice", "line 1"]),
    ],
)
def test_missing_column(read, text, phrases):
    read(text).refused("MISSING_COLUMN", *phrases)


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ('id,amt\n3,1.00\n"4,2.00\n5,3.00\n', 3),
        ('id,amt\n"a\nb","1', 3),
        ('id,amt\na,"1""\n', 2),
    ],
)
def test_a_quote_never_closed(read, text, line):
    read(text).refused("UNREADABLE", f"line {line} is never closed")


def model(text, width):
    """The records of `text` below its one-line header, according to the csv module."""
    lines = io.StringIO(text, newline="").readlines()
    reader = csv.reader(lines, skipinitialspace=True)
    next(reader)
    rows, start = [], 1
    for cells in reader:
        raw = "".join(lines[start : reader.line_num]).rstrip("\r\n")
        cells = [cell.strip(BLANKS) or None for cell in cells]
        if any(cells):
            fits = len(cells) >= width and not any(cells[width:])
            rows.append((start + 1, *([None, *cells[:width]] if fits else [raw, *[None] * width])))
        start = reader.line_num
    return rows


def random_cell(rng):
    pieces = ["a", "b7", " ", "é", "\u00a0", "#", "\\"]
    if rng.random() < 0.7:
        return "".join(rng.choices([*pieces, 'x"'], k=rng.randrange(3)))
    return '"' + "".join(rng.choices([*pieces, '""', ",", "\n", "\r\n", "\r"], k=3)) + '"'


@pytest.mark.parametrize("seed", range(6))
def test_random_files_read_as_the_csv_module_reads_them(read, chunk_bytes, seed):
    rng = random.Random(seed)
    for _ in range(12):
        chunk_bytes(rng.choice([5, 64, 300, 1 << 20]))
        width = rng.randint(1, 4)
        columns = [ID, *(Column(f"c{n}", "varchar") for n in range(1, width))]
        lines = [",".join(column.name for column in columns)]
        for _ in range(rng.choice([3, 250])):
            count = width if rng.random() < 0.8 else rng.randrange(width + 3)
            lines.append(",".join(random_cell(rng) for _ in range(count)))
        text = "".join(line + rng.choice(["\n", "\r\n", "\r"]) for line in lines)
        text = text.rstrip("\r\n") if rng.random() < 0.3 else text
        result = read(text, columns=columns, quote='"')
        assert result.rows == model(text, width)
        assert result.reading.lines == len(text.encode().splitlines())


def test_random_quoting_is_read_as_the_csv_module_reads_it_or_refused(read):
    rng = random.Random(7)
    columns = [ID, Column("b", "varchar")]
    for _ in range(500):
        text = "id,b\n" + "".join(rng.choices('aa,,"" \n\r', k=rng.randrange(16)))
        result = read(text, columns=columns, quote='"')
        if result.reading.problem:
            assert "quote" in result.reading.detail
            with pytest.raises(csv.Error):
                list(csv.reader(io.StringIO(text, newline=""), strict=True, skipinitialspace=True))
        else:
            found = [(line, bool(raw), *cells) for line, raw, *cells in result.rows]
            assert found == [(line, bool(raw), *cells) for line, raw, *cells in model(text, 2)]


@pytest.mark.parametrize(
    ("records", "phrase"),
    [
        ('"Aurora" lamp,1\n', "On line 2, text follows"),
        ('"a,1\nb,2\n"c",3\n', "On line 4, text follows the closing quote of a cell that opens on"),
        ('x,0\n"Best lamp,1\n\ndesk,2\nmonitor 27",4\n', "opens on line 3 joins"),
        ('"Best lamp,1,\ndesk,2,\nmonitor 27",4,\n', "opens on line 2 joins"),
    ],
)
def test_a_stray_quote_swallows_nothing(read, chunk_bytes, records, phrase):
    for size in (7, 1000):
        chunk_bytes(size)
        read(f"id,amt\n{records}").refused("AMBIGUOUS", phrase, "`quote: none`")
        as_text = read(f"id,amt\n{records}", quote="none")
        assert as_text.cells == [tuple(line.split(",")[:2]) for line in records.split("\n") if line]


def test_a_declared_quote_vouches_for_a_cell_that_looks_like_rows(read):
    assert read('id,amt\n"a,1\nb",2\n', quote='"').cells == [("a,1\nb", "2")]


def test_an_escape_holds_only_before_a_mark(read):
    text = 'id,amt\n"\\"a\\", b\\\\",1\nc\\,d\\\ne,\\N\nC:\\temp,3,x\\,\nf,4\n'
    assert read(text, escape="\\").rows == [
        (2, None, '"a", b\\', "1"),
        (3, None, "c,d\ne", None),
        (5, "C:\\temp,3,x\\,", None, None),
        (6, None, "f", "4"),
    ]


@pytest.mark.parametrize("size", [9, 1000])
def test_a_later_header_governs_the_lines_below_it(read, chunk_bytes, size):
    chunk_bytes(size)
    columns = [ID, Column("amt", "integer"), Column("fee", "integer")]
    text = (
        "id,amt,fee\na,1,2\n" * 40 + "id,fee,amt\nb,2,1\nFee,x,ID,Amt\n2,,c,1\nid,amt,fee\nd,1,2\n"
    )
    result = read(text, columns=columns)
    assert result.cells == [(id, "1", "2") for id in "a" * 40 + "bcd"]
    assert ([row[0] for row in result.rows[-3:]], result.reading.extra_columns) == (
        [82, 84, 86],
        ["x"],
    )


def test_a_later_header_may_be_blank_above_a_column_of_numbers(read):
    assert read("memo,amt,id\nx,1,a\nid,,amt\nb,,2\n").cells == [("a", "1"), ("b", "2")]


def test_a_later_header_may_trade_an_optional_column_for_a_new_one(read):
    columns = [ID, Column("amt", "integer"), Column("qty", "integer", optional=True)]
    text = "amt,qty,id\n886000,,k\nid,amt,x\nb,2,y\n"
    assert read(text, columns=columns).cells == [("k", "886000", None), ("b", "2", None)]


def test_one_cell_that_is_a_name_makes_no_header(read):
    result = read("id,state\n1,ID\nid,state\n2,NY\n", columns=[ID])
    assert result.cells == [("1",), ("2",)]


def test_a_record_may_end_before_optional_columns_only(read):
    columns = [ID, Column("amt", "integer"), Column("memo", "varchar", optional=True)]
    for records in ("a,1\nb,2,x\nc\nd,4\n", "a,1,\nb,2,x\nc\nd,4,\n", "a,1\nb,2,x\nc\nd,4,,\n"):
        result = read(f"id,amt,memo,note\n{records}", columns=columns)
        assert result.cells == [("a", "1", None), ("b", "2", "x"), (None,) * 3, ("d", "4", None)]


@pytest.mark.parametrize(
    ("header", "aliases", "cell"),
    [
        ("Amt %,AMT", (), "2"),
        ("Amt %,Amt $", (), "2"),
        ("A.M.T.,amt", (), "2"),
        ("Amt $,Amt (%)", ("Amt %",), "2"),
        ("Amt %,x", (), None),
    ],
)
def test_names_that_nearly_collide(read, header, aliases, cell):
    columns = [ID, Column("amt", "integer", aliases=aliases, optional=True)]
    assert read(f"id,{header}\na,1,2\n", columns=columns).cells == [("a", cell)]


def test_a_position_tells_equal_names_apart(read):
    sold, paid = (
        Column(n, "varchar", aliases=("Ccy",), position=p) for n, p in [("s", 2), ("p", 3)]
    )
    assert read("id,Ccy,Ccy\na,EUR,USD\n", columns=[paid, ID, sold]).cells == [("USD", "a", "EUR")]
    read("Ccy,Ccy,id\nEUR,USD,a\n", columns=[ID, paid]).refused("MISSING_COLUMN", "Missing p")


def test_a_file_without_a_header(read):
    assert read("a;1\nb;2;\nc;3;x\n", header=False).cells == [("a", "1"), ("b", "2"), (None, None)]
    assert read("id,amt\na,1\n", header=False).rows == [(2, None, "a", "1")]
    picked = [Column("id", "varchar", position=3), Column("amt", "integer", position=1)]
    assert read("1,x,a\n", header=False, columns=picked).cells == [("a", "1")]
    read("a;1,5\nb;2,5\n", header=False).refused("AMBIGUOUS", "`delimiter`")
    read("a,1,x\n", header=False, columns=[ID]).refused("AMBIGUOUS", "`delimiter`")
    read("a,1\n").refused("MISSING_COLUMN", "`header: false`")


def test_another_delimiter_is_named(read):
    read("id~|~amt\na~|~1\n".replace("|", "^")).refused("MISSING_COLUMN", '`delimiter: "~^~"`')
    read("id\x01amt\na\x011\n").refused("MISSING_COLUMN", '`delimiter: "\\u0001"`')


def test_a_line_that_ends_before_the_first_span_is_malformed(read):
    columns = [Column("id", "varchar", span=(5, 6)), Column("amt", "integer", span=(7, 9))]
    result = read("REC1a   1\nREC2\nREC3b   2\n", columns=columns)
    assert result.reading.rows == 3


def test_fixed_width(read):
    columns = [Column("amt", "integer", span=(7, 9)), Column("id", "varchar", span=(1, 4))]
    result = read("ID    AMT\nZoë ..  1 x\n\nb      2-\nc\nd     3\n", columns=columns)
    assert result.rows == [
        (2, None, "1", "Zoë"),
        (4, None, "2-", "b"),
        (5, "c", None, None),
        (6, None, "3", "d"),
    ]


def test_words_for_nothing(read):
    columns = [ID, Column("note", "varchar"), Column("amt", "integer")]
    text = "id,note,amt\nNULL,NULL,NULL\n\\N,\\N,-\nN/A,none,N/A\nZoe\u0308,-,none\n"
    assert read(text, columns=columns).cells == [
        (None, "NULL", None),
        (None, "\\N", None),
        ("N/A", "none", None),
        ("Zoë", "-", "none"),
    ]
    declared = read(text, columns=columns, null_values=("none",)).cells
    assert declared[::3] == [("NULL", "NULL", "NULL"), ("Zoë", "-", None)]


@pytest.mark.parametrize(
    ("cells", "kind", "is_ambiguous"),
    [
        (["-3.000", "40"], "decimal(18,2)", True),
        (["(1.250)"], "integer", True),
        (["1.250", "12.5"], "decimal(18,2)", False),
        (["1.250", "0.250"], "decimal(18,2)", False),
        (["1.250", "1,234.00"], "decimal(18,2)", False),
        (["1.250"], "decimal(18,3)", False),
        (["1.250", "12,5"], "decimal(18,3)", True),
        (["1,250", "12,5"], "decimal(18,2)", True),
        (["1,250", "1,250,000"], "decimal(18,2)", False),
    ],
)
def test_a_mark_that_may_be_grouping(read, chunk_bytes, cells, kind, is_ambiguous):
    chunk_bytes(300)
    text = "id;amt\n" + "".join("x;0\n" * 200 + f"a;{cell}\n" for cell in cells)
    columns = [ID, Column("amt", kind)]
    if is_ambiguous:
        read(text, columns=columns).refused("AMBIGUOUS", "On line 202", "decimal_mark")
    declared = "." if is_ambiguous else None
    assert read(text, columns=columns, decimal_mark=declared).reading.problem is None
