"""A reconciliation has the same breaks on a server, in the model, the finding, the CSV and a close."""

import json

from reconciling.books import BANK, BREAKS, FILES, INVOICES, WITH_BANK


def test_breaks_are_the_same(twins_of):
    ledger = {"with": "ledger", "match": {"invoice": "doc", "ccy": "ccy"}, "totals": {"amt": "net"}}
    twins = twins_of(t=INVOICES | {"reconcile": {"bank": WITH_BANK, "ledger": ledger}}, bank=BANK)
    for project in twins:
        (project.root / "seeds").mkdir()
        (project.root / "seeds/ledger.csv").write_text("doc,ccy,net\nA,usd,12345678.91\nB,,50\n")
    twins.load(FILES).assert_same(["breaks_t_bank", "breaks_t_ledger", "ops.open_items"])
    assert set(twins.served.rows("select * from breaks_t_bank")) == set(BREAKS)

    def told(project):
        project.tieout("breaks", "t", "ledger", "--period", "2026-Q1", "--csv", "b.csv", exit=1)
        close = ["close", "t", "2026-03", "--by", "controller"]
        assert "--accept-breaks" in project.tieout(*close, exit=2)
        signed = json.loads(project.tieout(*close, "--accept-breaks", "chased", "--json"))
        return (project.root / "b.csv").read_text(), signed["breaks"]

    assert told(twins.served) == told(twins.duckdb)

    twins.load({"bank_2026-05-02.csv": "id,reference,paid\n3,B,50\n"})
    twins.assert_same(["breaks_t_bank", "ops.open_items"])
