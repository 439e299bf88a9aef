"""Breaks as a model, a finding, a list and a reason not to sign."""

import json
import re
import zipfile

import pytest
from reconciling.books import BANK, BREAKS, FILES, INVOICES, WITH_BANK

FINDINGS = (
    "select kind, records, is_blocking, amount from ops.open_items where kind like '%RECONCIL%'"
)
PAID = "id,reference,paid\n3,B,50\n5,,7\n7,=C,7\n"


def finding(records):
    return [("RECONCILIATION_BREAKS", records, False, None)]


def close(project, period, *options, exit=0):
    return project.tieout("close", "t", period, "--by", "controller", *options, exit=exit)


@pytest.fixture(scope="module")
def built(template, tmp_path_factory):
    project = template.copy(tmp_path_factory.mktemp("books") / "project")
    project.declare(t=INVOICES, bank=BANK).load(FILES)
    return project


@pytest.fixture
def books(built, tmp_path):
    return built.copy(tmp_path / "project")


def test_sums_are_compared_and_null_matches_null(built):
    assert built.rows("from breaks_t_bank order by 1") == BREAKS
    assert built.rows(FINDINGS) == finding(3)
    status = built.tieout("status")
    assert "t: not reconciled" in status
    assert "RECONCILIATION_BREAKS (records: 3)" in status


def test_the_list_and_its_csv(built, tmp_path):
    output = built.tieout("breaks", "t", "--csv", tmp_path / "breaks.csv", exit=1)
    assert "bank (fct_bank): 3 breaks" in output
    assert (tmp_path / "breaks.csv").read_text().splitlines() == [
        "invoice,status,amt_here,amt_there,amt_difference",
        "'=C,only_here,7.00,,7.00",
        "B,differs,50.00,45.00,5.00",
        ",differs,7.00,6.989,0.011",
    ]
    assert "Did you mean bank?" in built.tieout("breaks", "t", "bnak", exit=2)
    assert "reconciled with nothing" in built.tieout("breaks", "bank", exit=2)


@pytest.mark.parametrize(
    ("period", "invoices"),
    [("2026-01", [None]), ("2026-03", ["B"]), ("2026-Q1", ["B", None]), ("2026-04", ["=C"]), ("2026-05", [])],
)  # fmt: skip
def test_a_break_belongs_to_the_periods_of_our_rows_in_the_feeds_zone(built, period, invoices):
    output = built.tieout("breaks", "t", "--period", period, "--json", exit=int(bool(invoices)))
    assert [row["invoice"] for row in json.loads(output)[0]["rows"]] == invoices


@pytest.mark.long
def test_a_close_refuses_breaks_or_records_why_not(books):
    assert "--accept-breaks REASON" in close(books, "2026-03", exit=2)
    assert "Say why" in close(books, "2026-03", "--accept-breaks", " ", exit=2)
    assert "reconciled with bank (fct_bank): ties" in close(books, "2026-05")
    assert "breaks accepted: B is chased" in close(
        books, "2026-03", "--accept-breaks", "B is chased"
    )

    books.load({"bank_2026-05-02.csv": "id,reference,paid\n8,X,9\n9,RENT,\n"})
    assert "only_there" in close(books, "2026-05", exit=2)
    kept = json.loads(close(books, "2026-05", "--accept-breaks", "A gift", "--json"))["breaks"]
    [bank] = kept["reconciliations"]
    assert (kept["reason"], bank["count"], bank["rows"][0]["amt_difference"]) == (
        "A gift",
        1,
        "-9.00",
    )
    assert any(b"B is chased" in p.read_bytes() for p in books.root.glob("archive/**/*.json"))
    books.tieout("close", "t", "2026-05", "--pack", "may.zip")
    listed = zipfile.ZipFile(books.root / "may.zip").read("breaks_bank.csv").decode()
    assert listed.splitlines()[1:] == ["X,only_there,,9.00,-9.00"]
    books.tieout("recount", "--pack", "may.zip")
    books.tieout("rebuild", "--verify")


@pytest.mark.long
def test_the_finding_follows_a_build_of_the_other_side_alone(books):
    books.drop({"bank_2026-05-02.csv": "id,reference,paid\n3,B,50\n"}).build("-s", "+fct_bank")
    assert books.rows(FINDINGS) == finding(2)
    assert "RECONCILIATION" not in books.drop({"bank_2026-05-03.csv": PAID}).tieout("run")
    assert books.rows(FINDINGS) == []
    log = (books.root / "logs/dbt.log").read_bytes()
    books.tieout("run")
    assert (books.root / "logs/dbt.log").read_bytes() == log, "nothing is new, so dbt is spared"


@pytest.mark.long
def test_a_changed_declaration_needs_no_refresh_and_no_close_goes_by_the_old_one(books):
    books.declare(t={"reconcile": {"bank": WITH_BANK | {"tolerance": 5}}}).build("-s", "+fct_t")
    assert books.rows(FINDINGS) == [("NOT_RECONCILED", None, False, None)]
    assert "not been built under its declaration" in close(
        books, "2026-05", "--accept-breaks", "x", exit=2
    )
    books.build()
    assert books.rows(FINDINGS) == finding(1)

    books.declare(t={"reconcile": {"bank": WITH_BANK | {"totals": {"amt": "payed"}}}}).build(exit=1)
    assert "not reconciled" in close(books, "2026-05", exit=2)

    books.declare(t={"reconcile": {"other": WITH_BANK}})
    assert "Run: tieout init" in books.build(exit=1)
    assert "deleted models/feeds/t/breaks_t_bank.sql" in books.tieout("init")
    books.tieout("run")
    assert books.rows(FINDINGS) == finding(3)


@pytest.mark.long
def test_an_outside_file_is_compared_anew_and_currencies_stay_apart(project):
    ledger = {"name": "ledger", "config": {"meta": {"external_location": "ledger.csv"}}}
    sources = {"sources": [{"name": "erp", "tables": [ledger]}]}
    (project.root / "models/erp.yml").write_text(json.dumps(sources))
    head = 'Doc,"the ""ccy""",Net Amount\n'
    (project.root / "ledger.csv").write_text(f"{head}1,usd,1234567.89\n1,jpy,500\n")
    entry = {
        "with": "source('erp', 'ledger')",
        "match": {"invoice": "Doc", "ccy": 'the "ccy"'},
        "totals": {"amt": "Net Amount"},
    }
    project.declare(t=INVOICES | {"currency": "ccy", "reconcile": {"ledger": entry}})
    rows = "id,invoice,at,amt,ccy\n1,1,2026-03-02,1234567.89,USD\n2,1,2026-03-02,500,JPY\n"
    assert "RECONCIL" not in project.drop({"t_2026-03-02.csv": rows}).tieout("run")
    assert "RECONCIL" not in project.tieout("status")

    (project.root / "ledger.csv").write_text(f"{head}1,usd,1234566.89\n1,jpy,501\n")
    assert "RECONCILIATION_BREAKS (records: 2)" in project.tieout("status")
    assert "RECONCILIATION_BREAKS (records: 2)" in project.tieout("run")
    elsewhere = project.copy(project.root.with_name("elsewhere"))
    (elsewhere.root / "ledger.csv").unlink()
    assert "NOT_RECONCILED" in elsewhere.tieout("status")
    assert "cannot be read" in close(elsewhere, "2026-03", exit=2)

    [found] = json.loads(project.tieout("breaks", "t", "--json", exit=1))
    sums = [(part["currency"], part["differences"]["amt"]) for part in found["sums"]]
    assert sums == [("JPY", "-1.00"), ("USD", "1.00")]


@pytest.mark.long
def test_a_seed_built_alone_and_an_ephemeral_model_of_a_file_are_followed(books):
    def write(name, text):
        (books.root / name).parent.mkdir(exist_ok=True)
        (books.root / name).write_text(text)

    def counts(output):
        return re.findall(r"RECONCILIATION_BREAKS \(records: (\d)\)", output)

    write("models/ledger.sql", "{{ config(materialized='ephemeral') }} select * from 'ledger.csv'")
    for name in ("ledger.csv", "seeds/budget.csv"):
        write(name, "reference,paid\nA,100\n")
    sides = {name: WITH_BANK | {"with": name} for name in ("budget", "ledger")}
    books.declare(t={"reconcile": sides}).tieout("init")
    assert counts(books.tieout("run")) == ["5", "5"]
    write("ledger.csv", "reference,paid\nA,100\nB,50\n")
    assert counts(books.tieout("run")) == ["5", "4"]

    write("seeds/budget.csv", "reference,paid\nA,101\n")
    books.dbt("seed")
    assert sorted(books.rows(FINDINGS)) == finding(4) + finding(6)

    write("ledger.csv", "reference,paid\nA,soon\n")
    output = books.drop({"bank_2026-05-02.csv": PAID}).tieout("run", exit=1)
    assert "bank: loaded" in output
    assert "ERROR breaks_t_ledger" in output
    assert sorted(books.rows(FINDINGS)) == [("NOT_RECONCILED", None, False, None), *finding(6)]
