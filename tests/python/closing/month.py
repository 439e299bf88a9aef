"""One month of jobs, and the files that then move it in every way that a month can move."""

HEADER = "job,day,customer,tech,revenue,cost,updated_at,is_deleted\n"

FEEDS = {
    "techs": {
        "delivers": "changes",
        "publish": "history",
        "key": ["tech"],
        "updated_at": "since",
        "columns": {"tech": "varchar", "region": "varchar", "since": "date"},
    },
    "jobs": {
        "delivers": "changes",
        "publish": "fact",
        "key": ["job"],
        "updated_at": "updated_at",
        "business_date": "day",
        "totals": ["revenue", "cost"],
        "reject": {"NO_CUSTOMER": "customer is null"},
        "exclude": {"TEST": "customer = 'TEST'"},
        "deleted_when": "is_deleted",
        "lookups": {"techs": ["tech"]},
        "columns": {
            "job": "varchar",
            "day": "date",
            "customer": "varchar",
            "tech": "varchar",
            "revenue": "decimal(18,2)",
            "cost": "decimal(18,2)",
            "updated_at": "timestamp",
            "is_deleted": "boolean",
        },
    },
}

MARCH = {
    "techs_2026-03-01.csv": "tech,region,since\nT1,North,2026-01-01\nT2,East,2026-01-01\n",
    "jobs_2026-03-30.csv": HEADER
    + "STEADY,2026-03-01,C,T1,1.00,0.10,2026-03-30,\n"
    + "RESTATED,2026-03-02,C,T1,2.00,0.20,2026-03-30,\n"
    + "WITHDRAWN,2026-03-03,C,T1,4.00,0.40,2026-03-30,\n"
    + "DELETED,2026-03-04,C,T1,8.00,0.80,2026-03-30,\n"
    + "CORRECTED,2026-03-05,,T1,16.00,1.60,2026-03-30,\n"
    + "LEAVES,2026-03-06,C,T1,32.00,3.20,2026-03-30,\n"
    + "ENTERS,2026-02-07,C,T1,64.00,6.40,2026-03-30,\n"
    + "REGROUPED,2026-03-31,C,T2,128.00,12.80,2026-03-30,\n"
    + "TRIAL,2026-03-09,TEST,T1,256.00,25.60,2026-03-30,\n"
    + "HELD,2026-03-10,C,T1,512.00,51.20,2026-04-02,\n",
    "jobs_2026-03-31.csv": HEADER
    + "CORRECTED,2026-03-05,,T1,16.00,1.60,2026-03-31,\n"
    + ",2026-03-11,C,T1,0.50,0.05,2026-03-31,\n"
    + "UNDATED,soon,C,T1,0.25,0.00,2026-03-31,\n",
}

APRIL = {
    "techs_2026-04-03.csv": "tech,region,since\nT2,West,2026-03-15\n",
    "jobs_2026-04-03.csv": HEADER
    + "STEADY,2026-03-02,Renamed,T1,1.00,0.10,2026-04-03,\n"
    + "RESTATED,2026-03-02,C,T1,2.75,0.20,2026-04-03,\n"
    + "WITHDRAWN,2026-03-03,,T1,4.00,0.40,2026-04-03,\n"
    + "DELETED,,,,,,2026-04-03,true\n"
    + "CORRECTED,2026-03-05,C,T1,16.00,1.60,2026-04-03,\n"
    + "LEAVES,2026-04-01,C,T1,32.00,3.20,2026-04-03,\n"
    + "ENTERS,2026-03-07,C,T1,64.00,6.40,2026-04-03,\n"
    + "LATE,2026-03-12,C,T1,1024.00,102.40,2026-04-03,\n"
    + "APRIL,2026-04-02,C,T1,2048.00,204.80,2026-04-03,\n",
}
