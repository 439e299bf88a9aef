import csv
import io
import random

import pytest

from tieout.declaration.feed import Column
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
        ('id,amt\n"a,1\nb,2\n"c",3\n', 2),
    ],
)
def test_a_quote_never_closed(read, text, line):
    read(text).refused("UNREADABLE", f"line {line} is never closed")


def model(text, width):
    """The records of `text` below its one-line header, according to the csv module."""
    lines = io.StringIO(text, newline="").readlines()
    reader = csv.reader(lines)
    next(reader)
    rows, start = [], 1
    for cells in reader:
        raw = "".join(lines[start : reader.line_num]).rstrip("\r\n")
        cells = [cell.strip() or None for cell in cells]
        if any(cells):
            fits = len(cells) >= width and not any(cells[width:])
            rows.append((start + 1, *([None, *cells[:width]] if fits else [raw, *[None] * width])))
        start = reader.line_num
    return rows


def random_cell(rng):
    pieces = ["a", "b7", " ", "é", "\u00a0", "\ufeff", "#", "\\"]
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
        result = read(text, columns=columns)
        assert result.rows == model(text, width)
        assert result.reading.lines == len(text.encode().splitlines())


def test_random_quoting_is_read_as_the_csv_module_reads_it_or_refused(read):
    rng = random.Random(7)
    columns = [ID, Column("b", "varchar")]
    for _ in range(500):
        text = "id,b\n" + "".join(rng.choices('aa,,"" \n\r', k=rng.randrange(16)))
        result = read(text, columns=columns)
        if result.reading.problem:
            result.refused("UNREADABLE", "never closed")
            with pytest.raises(csv.Error):
                list(csv.reader(io.StringIO(text, newline=""), strict=True))
        else:
            assert result.rows == model(text, 2)
