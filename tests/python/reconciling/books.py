"""Invoices, and the bank that should have been paid them."""

WITH_BANK = {
    "with": "ref('fct_bank')",
    "match": {"invoice": "reference"},
    "totals": {"amt": "paid"},
    "tolerance": 0.01,
}
INVOICES = {
    "delivers": "changes",
    "publish": "fact",
    "key": ["id"],
    "business_date": "at",
    "timezone": "America/New_York",
    "totals": ["amt"],
    "reconcile": {"bank": WITH_BANK},
    "columns": {
        "id": "integer",
        "invoice": "varchar",
        "at": "timestamp",
        "amt": "decimal(18,2)",
        "ccy": {"type": "varchar", "optional": True, "fold": "upper"},
        "status": {"type": "varchar", "optional": True},
        "rate": {"type": "double", "optional": True},
    },
}
BANK = {
    "delivers": "changes",
    "publish": "fact",
    "key": ["id"],
    "totals": ["paid"],
    "columns": {
        "id": "integer",
        "reference": "varchar",
        "paid": "decimal(18,3)",
        "ccy": {"type": "varchar", "optional": True},
    },
}
FILES = {
    "t_2026-05-01.csv": """id,invoice,at,amt
1,A,2026-03-02 09:00:00,100.00
2,B,2026-03-31 23:59:59,50.00
3,=C,2026-04-01 00:00:00,7.00
4,D,2026-03-02 09:00:00,20.00
5,,2026-02-02 09:00:00,3.00
6,,2026-01-02 09:00:00,4.00
7,E,2026-05-01 09:00:00,1.00
""",
    "bank_2026-05-01.csv": "id,reference,paid\n1,A,60\n2,A,40\n3,B,45\n4,D,20.01\n5,,6.989\n6,E,1\n",
}
BREAKS = [
    ("=C", "only_here", "7.00", None, "7.00"),
    ("B", "differs", "50.00", "45.00", "5.00"),
    (None, "differs", "7.00", "6.989", "0.011"),
]
