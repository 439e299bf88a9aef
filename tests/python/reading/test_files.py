import errno
import gzip
import random
import subprocess
import sys

import pyarrow.parquet as pq
import pytest
from reading import writers

from tieout.declaration.feed import Column
from tieout.reading import problems

TEXT = "id,amt\nZoë,1.00\n"


@pytest.mark.parametrize("name", ["t.csv", "t.jsonl", "t.json", "t.parquet", "t.xlsx"])
@pytest.mark.parametrize("pack", [False, True])
def test_no_bytes(read, name, pack):
    read(b"", name, pack=pack).refused("EMPTY_FILE", "0 bytes")


@pytest.mark.parametrize("name", ["T.CSV.GZ", "t.gz"])
def test_gzip_of_several_members(read, name):
    data = gzip.compress(TEXT.encode()) + gzip.compress(b"b,2\n")
    assert read(data, name).cells == [("Zoë", "1.00"), ("b", "2")]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16", "utf-16-be", "utf-32"])
def test_a_declared_encoding(read, chunk_bytes, encoding):
    chunk_bytes(5)
    assert read(TEXT.encode(encoding), encoding=encoding).rows == [(2, None, "Zoë", "1.00")]


@pytest.mark.parametrize(
    ("data", "name", "phrases"),
    [
        (TEXT.encode("cp1252"), "t.csv", ["Line 2", "0xEB", "`encoding`"]),
        (b"id,amt\ra,1\r\xc3", "t.csv", ["Line 3", "0xC3"]),
        (TEXT.encode("utf-16"), "t.csv", ["`encoding: utf-16`"]),
        ("id,amt\n".encode("utf-16-le"), "t.csv", ["Line 1", "NUL", "utf-16-le"]),
        (b"id,amt\na,1\n\0\0\0", "t.csv", ["Line 3", "NUL"]),
        (b"id,amt\n", "t.XLSX", ["no workbook", "`.csv`"]),
        (b"PK\x03\x04\x14\0", "t.csv", ["`.xlsx`", "`.zip`"]),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "t.parquet", ["`.xls`"]),
        (gzip.compress(b"id,amt\n", mtime=0), "t.csv", ["`.gz`"]),
        (gzip.compress(b"id,amt\n", mtime=0)[:-3], "t.csv.gz", ["not a whole gzip file"]),
        (b"id,amt\n", "t.csv.gz", ["not a whole gzip file"]),
        (b"id,amt\na,1\n", "t.parquet", ["as Parquet"]),
        (b"PAR1\x15\x04", "t.csv", ["`.parquet`"]),
    ],
)
def test_unreadable(read, data, name, phrases):
    read(data, name).refused("UNREADABLE", *phrases)


def test_a_byte_order_mark_that_contradicts_the_encoding(read):
    read(TEXT.encode("utf-8-sig"), encoding="cp1252").refused("UNREADABLE", "`encoding: utf-8`")


def test_a_late_fault_names_its_line_and_leaves_no_output(read, chunk_bytes):
    chunk_bytes(101)
    data = ("id,amt\r\n" + "é,1\r\n" * 500).encode() + b"\xff,1\r\n"
    read(data).refused("UNREADABLE", "Line 502 ")


def test_limits(read, chunk_bytes, monkeypatch):
    assert read('id,amt\n"' + "x" * 200_000 + '",1,\n').cells == [("x" * 200_000, "1")]
    read("id,amt" + ",x" * 20_000 + "\n").refused("UNREADABLE", "20,000 columns")
    monkeypatch.setattr(problems, "MAX_WHOLE_BYTES", 1000)
    read("id,amt\n" + "a,1\n" * 100_000, pack=True).refused("UNREADABLE", "200 times")
    chunk_bytes(500)
    monkeypatch.setattr(problems, "MAX_RECORD_BYTES", 1000)
    read("id,amt\n" + "x" * 2000).refused("UNREADABLE", "Line 2 is longer")
    read('id,amt\n"' + "x\n" * 2000 + '",1\n').refused("UNREADABLE", "line 2 is not closed within")


def test_a_zip_is_read_as_the_one_data_file_in_it(read):
    clutter = dict.fromkeys(
        ["x/", "__MACOSX/x/._t.csv", "x/.DS_Store", "README.txt", "SHA256SUMS", "a.pdf"], "1"
    )
    assert read(writers.zipped(clutter | {"x/T.CSV": TEXT}), "t.ZIP").cells == [("Zoë", "1.00")]
    packed = gzip.compress(b'{"id": "a", "amt": 2}')
    assert read(writers.zipped({"./t.jsonl.gz": packed}), "t.zip").cells == [("a", "2")]
    workbook = writers.xlsx([["id", "amt"], ["b", 3]])
    assert read(writers.zipped({"t.xlsx": workbook}), "t.zip").cells == [("b", "3")]


def test_zips_that_are_refused(read, monkeypatch):
    def zipped(files):
        return read(writers.zipped(files), "t.zip")

    zipped({"a.csv": TEXT, "b.txt": TEXT}).refused("AMBIGUOUS", "'a.csv' and 'b.txt'")
    zipped({"README": "x"}).refused("UNREADABLE", "no data file")
    zipped({"t.csv": ""}).refused("EMPTY_FILE", "once unpacked")
    zipped({"t.zip": writers.zipped({"t.csv": TEXT})}).refused("UNREADABLE", "packed once")
    read(writers.xlsx([["id"]]), "t.zip").refused("UNREADABLE", "workbook")
    stored = writers.zipped({"t.csv": TEXT}, compression=0)
    for damaged in (stored[:-5], stored.replace(b"1.00", b"7.00")):
        read(damaged, "t.zip").refused("UNREADABLE", "not a whole zip")
    locked = bytearray(stored)
    locked[stored.index(b"PK\x01\x02") + 8] |= 1
    read(bytes(locked), "t.zip").refused("UNREADABLE", "password")
    monkeypatch.setattr(problems, "MAX_WHOLE_BYTES", 1000)
    zipped({"t.csv": "id,amt\n" + "a,1\n" * 100_000}).refused("UNREADABLE", "200 times")
    read("[" + "{}," * 400 + "{}]", "t.json").refused("UNREADABLE", "a JSON document")
    read(writers.xlsx([["id"]]), "t.xlsx").refused("UNREADABLE", "a workbook")


def test_folders_supply_columns(read):
    columns = [Column("site", "varchar"), Column("id", "varchar"), Column("amt", "integer")]
    name, text = "Site=New%20York/run=7/t.csv", "id,amt\na,1\nb,2,x\nTotal,1\n"
    assert read(text, name, columns=columns).cells == [("New York", "a", "1"), (None,) * 3]
    assert read("a,1\n", name, columns=columns, header=False).cells == [("New York", "a", "1")]
    own = read("site,id,amt\nRome,a,1\n,b,2\n", columns=columns, files="in/site=Oslo/*.csv")
    assert own.cells == [("Rome", "a", "1"), ("Oslo", "b", "2")]
    null = read("id,amt\na,1\n", "site=__HIVE_DEFAULT_PARTITION__/t.csv", columns=columns)
    assert null.cells == [(None, "a", "1")]


def test_a_full_disk_is_not_the_files_fault(read, monkeypatch, tmp_path):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(pq.ParquetWriter, "write_table", full)
    with pytest.raises(OSError, match="No space"):
        read(TEXT)
    assert not (tmp_path / "out.parquet").exists()


def test_the_same_input_gives_the_same_bytes(read, chunk_bytes, tmp_path):
    chunk_bytes(1000)
    rng = random.Random(1)
    text = "id,amt\n" + "".join(f"{n},{n}{rng.choice(['', ',x'])}\n" for n in range(2000))
    outputs = set()
    for _ in range(3):
        assert read(text).reading.rows == 2000
        outputs.add((tmp_path / "out.parquet").read_bytes())
    assert len(outputs) == 1


def test_the_light_modules_do_not_load_arrow():
    code = (
        "import sys, tieout.reading.result, tieout.reading.amounts, tieout.reading.header;"
        "print('pyarrow' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
