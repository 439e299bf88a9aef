"""Each declaration of docs/shapes.md loads two files as the page says."""

import re

import pytest
import yaml
from harness import REPOSITORY

pytestmark = pytest.mark.long

FILES = {
    "orders": ["order_id,amount,updated_at", "a,1,2026-03-01\nb,2,2026-03-01", "a,4,2026-03-02"],
    "customers": ["customer_id,region", "a,North\nb,West", "a,South"],
    "bank": [
        "booked_on,payee,debit,credit,balance",
        "2026-03-01,PAY,,100,100\n2026-03-02,BUS,3,,97\n2026-03-02,BUS,3,,94\n2026-03-03,HOLD,20,,74",
        "2026-04-02,FUEL,21,,73\n2026-03-02,BUS,3,,94\n2026-03-02,BUS,3,,97",
    ],
    "sales": [
        "sale_id,sold_on,amount",
        "a,2026-02-28,1\nvoid,2026-03-01,2\nb,2026-03-02,4",
        "b,2026-03-02,4\nc,2026-04-01,8",
    ],
    "invoice_lines": ["invoice,item,cents", "A,1,100\nA,2,250\nB,1,7", "A,1,101"],
    "payments": [
        "op,log_file,log_offset,payment_id,amount",
        "insert,1,900,a,1\ninsert,1,950,b,2",
        "update_postimage,2,4,a,8\nupdate_preimage,2,4,a,1\ndelete,2,9,b,",
    ],
}
PUBLISHED = {
    "orders": (2, "6.00"),
    "bank": (4, "73.00"),
    "sales": (3, "13.00"),
    "invoice_lines": (2, "1.08"),
    "payments": (1, "8.00"),
}


def test_each_example_loads(project):
    page = (REPOSITORY / "docs/shapes.md").read_text().partition("## Feeds from tables")[0]
    tables = [yaml.safe_load(text)[0] for text in re.findall(r"```yaml\n(.*?)```", page, re.DOTALL)]
    assert [table["name"] for table in tables] == list(FILES)
    sources = {"sources": [{"name": "feeds", "tables": tables}]}
    (project.root / "models/feeds.yml").write_text(yaml.safe_dump(sources))
    project.tieout("init")
    for name, (header, first, second) in FILES.items():
        project.drop({f"{name}_2026-03-03.csv": f"{header}\n{first}\n"})
        project.drop({f"{name}_2026-04-02.csv": f"{header}\n{second}\n"})
    project.build()
    for name, figures in PUBLISHED.items():
        assert project.rows(f"select count(*), sum(amount) from fct_{name}") == [figures], name
    assert project.values("select region from dim_customers where is_current") == ["South"]
