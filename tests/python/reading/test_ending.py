import pytest

TRAILER = r"^TRL,(?P<rows>\d+),(?P<amt>[\d.]+)$"


@pytest.mark.parametrize("end", ["", "\n", "\r\n\r\n", "\n,,\n", " \n"])
def test_a_declared_trailer_is_asserted_and_not_loaded(read, end):
    result = read(f"id,amt\na,480.00\nTRL,1,480.01{end}", trailer=TRAILER)
    assert result.cells == [("a", "480.00")]
    assert result.reading.trailer == {"rows": "1", "amt": "480.01"}
    assert (result.reading.totals, result.reading.looks_cut) == ({"amt": "480.00"}, None)


def test_a_trailer_as_wide_as_a_record_and_far_from_the_end(read, chunk_bytes):
    chunk_bytes(16)
    result = read("id,amt\n" + "a,1\n" * 200 + "END,200\n" + "\n" * 99, trailer="^END")
    assert (result.reading.rows, result.reading.trailer) == (200, {})
    assert result.reading.totals == {"amt": "200.00"}


def test_only_the_last_line_is_a_trailer(read):
    result = read("id,amt\nTRL,1,1\na,1\n", trailer=TRAILER)
    assert (result.reading.rows, result.reading.trailer) == (2, None)


@pytest.mark.parametrize(
    ("records", "sign"),
    [
        ("a,10.00\nb", "line 3, is incomplete"),
        ("a,10.00\nb,52", "last cell, on line 3"),
        ("a,10.00\nb,\nc,n/a\nd,52.1", "last cell, on line 5"),
        ("a,10.00\nb,", "last cell, on line 3"),
        ('a,10.00\n"b\nc",5', "last cell, on line 3"),
        ("a,10.00\nb,\nc,", None),
        ("a,10.00\nb,52.10", None),
        ("a,10.00\nb,7\nc,52", None),
        ("b,52", None),
        ("a,10.00\nb,52,", None),
        ("a,10.00\nb,52,x", None),
        ("a,10.00\nb,52\n ", None),
    ],
)
def test_signs_of_a_cut(read, records, sign):
    reading = read(f"id,amt\n{records}").reading
    assert reading.ends_with_line_end is False
    assert sign in reading.looks_cut if sign else reading.looks_cut is None


def test_a_cut_with_a_decimal_comma(read):
    assert "line 3" in read("id;amt\na;1,50\nb;1.234", decimal_mark=",").reading.looks_cut


def test_a_final_line_end_or_a_later_cell_rules_out_a_cut(read):
    reading = read("id,amt\na,10.00\nb\n").reading
    assert (reading.ends_with_line_end, reading.looks_cut) == (True, None)
    assert read("amt,id\n10.00,a\n52,b").reading.looks_cut is None
