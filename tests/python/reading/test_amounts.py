import random
from decimal import Decimal
from fractions import Fraction

import pytest

from tieout.declaration.feed import Column, Feed
from tieout.reading.amounts import read_amount


def amount(text, kind="decimal(18,2)", mark=".", symbol="$"):
    column = Column("amt", kind)
    feed = Feed("t", (column,), ("amt",), decimal_mark=mark, currency_symbol=symbol)
    return read_amount(text, column, feed)


@pytest.mark.parametrize(
    ("value", "texts"),
    [
        ("90", ["90", "+90", "090.", "90.000", "9e1", "900E-1", "$90", "$ 90", "90\u00a0$"]),
        ("-90", ["-90", "\u221290", "-$90", "$-90", "$ -90", "(90)", "$(90)", "($90)", "(90 $)"]),
        ("0.5", [".5", "0.50", ".05e+1"]),
        ("0", ["-0", "0e999", "(0.00)"]),
        ("1965764", ["1,965,764", "19,65,764"]),
        ("9999999999999999.99", ["9999999999999999.99"]),
    ],
)
def test_numbers_that_fit(value, texts):
    assert [amount(text) for text in texts] == [Decimal(value)] * len(texts)


@pytest.mark.parametrize(
    "text",
    [
        *["", ".", "-", "$", "e1", "1e", "1e0001", "NaN", "inf", "1_000", "٣", "0x10", "1\n"],
        *["12.345", "-0.004", "1e16", "1e-999", "99999999999999999", "0" * 101],
        *["12,5", "1,2345", "0,123", "1 23", "1 234,567", ",123", "1,23,4567", "123,45,678"],
        *["--1", "-$-1", "(-1)", "-(1)", "(1", "1)", "-1-", "1 CR", "(1-)", ")1("],
        *["€5", "$1$", "$($1)", "15%"],
    ],
)
def test_numbers_that_do_not_fit(text):
    assert amount(text) is None


def test_a_decimal_comma():
    for text in ["1.234.567,5", "1 234 567,50", "1\u202f234\u202f567,5 kr.", "kr.1234567,5"]:
        assert amount(text, mark=",", symbol="kr.") == Decimal("1234567.5")
    for text in ["1.5", "1.234 567", "19.65.764", "1,234.50"]:
        assert amount(text, mark=",") is None


def test_integers_have_their_ranges():
    assert [amount(text, "integer") for text in ("12.0", "1e3", "12.5")] == [12, 1000, None]
    for kind, bound in [("integer", 2**31), ("bigint", 2**63)]:
        edges = [-bound - 1, -bound, bound - 1, bound]
        assert [amount(str(edge), kind) for edge in edges] == [None, -bound, bound - 1, None]


def test_a_sum_may_outgrow_its_type(read):
    columns = [Column("id", "varchar"), Column("amt", "decimal(18,0)")]
    result = read("id,amt\n" + f"a,{10**18 - 1}\n" * 99, columns=columns)
    assert result.reading.totals == {"amt": str(99 * (10**18 - 1))}


@pytest.mark.parametrize(
    ("amounts", "parts", "is_refused"),
    [
        (["9e28", "-9e28"], 1, True),
        (["9" + "0" * 26, "-1" + "0" * 26], 1, True),
        (["5" + "0" * 25, "-5" + "0" * 25] * 10, 1, True),
        (["9" * 27 + ".99"], 1, False),
        (["5e26"], 2, True),
        (["4e26"], 2, False),
        (["1e36"], 1, False),
    ],
)
def test_a_total_whose_absolute_values_reach_1e27_is_refused(read, amounts, parts, is_refused):
    columns = (Column("id", "varchar"), Column("amt", "decimal(38,2)"))
    text = "id,amt\n" + "".join(f"a,{amount}\n" for amount in amounts)
    reading = read(text, columns=columns, parts=parts).reading
    assert reading.problem == ("UNREADABLE" if is_refused else None)
    assert is_refused == ("absolute values of its amt" in (reading.detail or ""))


@pytest.mark.parametrize(
    "kind", ["integer", "bigint", "decimal(18,2)", "decimal(7,1)", "decimal(2,2)", "decimal(38,10)"]
)
@pytest.mark.parametrize(("mark", "symbol"), [(".", None), (".", "Rs."), (",", "€")])
def test_a_total_is_the_sum_of_the_cells_that_fit(read, kind, mark, symbol):
    rng = random.Random(3)
    cells = []
    for _ in range(1500):
        whole = f"{rng.randrange(10 ** rng.randint(0, 20)):,}"
        number = whole.replace(",", rng.choice(["", "", ",", ".", " "]))
        number += rng.choice(["", mark, f"{mark}5", f"{mark}25", f"{mark}125", "e1"])
        form = rng.choice(["{n}", "-{n}", "+{n}", "({n})", "{s}{n}", "-{s} {n}", "{n} {s}", "{n}-"])
        cells.append(form.format(n=number, s=symbol or "").strip())
    result = read(
        "id|amt\n" + "".join(f"a|{cell}\n" for cell in cells),
        columns=[Column("id", "varchar"), Column("amt", kind)],
        decimal_mark=mark,
        currency_symbol=symbol,
    )
    expected = sum(Fraction(amount(cell, kind, mark, symbol) or 0) for cell in cells)
    assert Fraction(result.reading.totals["amt"]) == expected != 0
