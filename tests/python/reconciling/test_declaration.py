"""What `reconcile` refuses, before anything is built."""

import pytest
from reconciling.books import BANK, INVOICES, WITH_BANK

from tieout.project.scaffold import scaffold

USD = {"currency": "ccy"}


def changed(**settings):
    return {
        "reconcile": {"bank": {k: v for k, v in (WITH_BANK | settings).items() if v is not None}}
    }


@pytest.mark.parametrize(
    ("ours", "theirs", "words"),
    [
        (changed(match=None), {}, "reconcile.bank.match: it is missing"),
        (changed(match={}), {}, "{our_column: their_column}"),
        (changed(match=["invoice"]), {}, "{our_column: their_column}"),
        (changed(match={"invoice": 1}), {}, "{our_column: their_column}"),
        (changed(tolerence=1), {}, "Did you mean tolerance?"),
        (changed(tolerance=-1), {}, "an amount of 0 or more"),
        (changed(**{"with": "ref('a') | upper"}), {}, "Write ref('name')"),
        ({"reconcile": {"The Bank": WITH_BANK}}, {}, "lower-case letters"),
        (changed(match={"invoise": "reference"}), {}, "Did you mean invoice?"),
        (changed(match={"status": "reference"}), {}, "adds a column named status"),
        (changed(match={"rate": "paid"}), {}, "rate is double, which is not exact"),
        (changed(match={"at": "reference"}), {}, "is timestamp, but bank.reference is varchar"),
        (changed(totals={"rate": "paid"}), {}, "column rate is double. Name an integer"),
        (changed(totals={"amt": "reference"}), {}, "bank.reference is varchar. Name a number"),
        ({"publish": "history"}, {}, "only a fact is reconciled"),
        (USD, {}, "could add two currencies. Add `ccy: their_currency`"),
        ({}, USD, "could add two currencies. Add `our_currency: ccy`"),
        (changed(match={"ccy": "ccy"}), USD, "Declare this feed's `currency` too"),
        (USD | changed(match={"ccy": "reference"}), USD, "Add `ccy: ccy`"),
    ],
)
def test_a_faulty_reconciliation_is_named_with_its_cure(landing, ours, theirs, words):
    assert words in landing.declare(t=INVOICES | ours, bank=BANK | theirs).land(exit=2)


def test_two_reconciliations_cannot_share_a_model(landing):
    first, second = ({"reconcile": {name: WITH_BANK}} for name in ("b_c", "c"))
    landing.declare(a=INVOICES | first, a_b=INVOICES | second)
    assert "also has a model breaks_a_b_c" in landing.land(exit=2)


def test_the_source_that_declares_a_feed_is_not_its_rows(landing):
    landing.declare(t=INVOICES | changed(**{"with": "source('feeds', 'bank')"}), bank=BANK)
    assert "write `with: ref('fct_bank')`" in landing.tieout("init", exit=2)


def test_init_renews_and_deletes_only_what_nobody_has_edited(landing):
    def init(**reconcile):
        landing.declare(t=INVOICES | {"reconcile": reconcile or None}, bank=BANK)
        return {path.name for path in scaffold(landing.root)}

    folder, other = landing.root / "models/feeds/t", WITH_BANK | {"with": "ledger"}
    init(a=WITH_BANK, b=WITH_BANK)
    assert init(a=WITH_BANK, b=WITH_BANK) == set()
    edited = (folder / "breaks_t_b.sql").read_text() + "-- Mine.\n"
    (folder / "breaks_t_b.sql").write_text(edited)

    assert init(a=other, b=other) == {"breaks_t_a.sql", "_t_words.md"}
    assert "ref('ledger')" in (folder / "breaks_t_a.sql").read_text()
    init()
    assert {path.name: path.read_text() for path in folder.glob("*breaks*")} == {
        "breaks_t_b.sql": edited
    }
