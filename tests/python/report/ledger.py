"""A ledger in two currencies and a half-hour zone, signed by fiscal period, which the bank disputes."""

FEEDS = {
    "bank": {
        "delivers": "changes",
        "publish": "fact",
        "key": ["id"],
        "totals": ["paid"],
        "currency": "ccy",
        "columns": {"id": "integer", "ref": "varchar", "ccy": "varchar", "paid": "decimal(18,2)"},
    },
    "staff": {
        "delivers": "snapshots",
        "publish": "history",
        "key": ["who"],
        "columns": {"who": "varchar", "team": "varchar"},
    },
    "t": {
        "delivers": "changes",
        "publish": "fact",
        "key": ["id"],
        "updated_at": "changed",
        "business_date": "at",
        "timezone": "Asia/Kolkata",
        "totals": ["Amt"],
        "currency": "ccy",
        "reject": {"NEGATIVE": "Amt < 0"},
        "deleted_when": "account = 'void'",
        "lookups": {"staff": ["who"]},
        "reconcile": {
            "bank": {
                "with": "ref('fct_bank')",
                "match": {"id": "ref", "ccy": "ccy"},
                "totals": {"Amt": "paid"},
            }
        },
        "columns": {
            "id": "varchar",
            "at": "timestamp",
            "changed": "date",
            "who": "varchar",
            "account": "varchar",
            "ccy": "varchar",
            "Amt": "decimal(18,2)",
        },
    },
}
HEADER = "id,at,changed,who,account,ccy,Amt\n"
BEFORE = {
    "staff_2026-01-01.csv": "who,team\nann,North\nbob,South\n",
    "bank_2026-04-01.csv": "id,ref,ccy,paid\n1,a,USD,100\n2,b,JPY,9000\n",
    "t_2026-04-01.csv": HEADER
    + """a,2026-03-31 23:59:59,2026-03-31,ann,4000,USD,99.00
a,2026-03-31 23:59:59,2026-04-01,ann,4000,USD,100.00
b,2026-03-01 00:00:00,2026-04-01,bob,4000,JPY,10000
=c,2026-04-01 00:00:00,2026-04-01,ann,4000,USD,3.00
d,,2026-04-01,cy,4000,USD,5.00
e,2026-03-10 12:00:00,2026-04-01,ann,4000,USD,-7.00
f,2026-03-10 12:00:00,2026-04-01,ann,4000,JPY,-700
g,2026-04-02 12:00:00,2026-04-02,ann,4000,USD,11.00
h,2026-04-01 12:00:00,2026-04-01,ann,4000,JPY,50
""",
}
CLOSE = [
    *("close", "t", "FY26 <P03>", "--from", "2026-02-22", "--to", "2026-03-31"),
    *("--group", "account", "--by", "Ann", "--accept-breaks", "b is being chased"),
]
AFTER = {
    "staff_2026-04-02.csv": "who,team\nann,North\nbob,West\n",
    "t_2026-04-02.csv": HEADER
    + """a,2026-03-31 23:59:59,2026-04-02,ann,2400,USD,100.00
e,2026-03-10 12:00:00,2026-04-02,ann,4000,USD,7.00
h,2026-04-01 12:00:00,2026-04-02,ann,void,JPY,50
i,2026-04-01 12:00:00,2026-04-02,ann,4000,USD,-1.00
""",
}


def tell(project):
    project.drop(BEFORE).tieout("run")
    project.tieout(*CLOSE)
    project.drop(AFTER).tieout("run")
    return project
