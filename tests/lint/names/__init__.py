"""What sqlfluff fills into the .sql files under src: a feed with every setting that they ask about."""

from dataclasses import replace
from datetime import datetime
from pathlib import Path

from tieout.closes.period import Period
from tieout.declaration.feed import Column, Feed
from tieout.labelling.files import TextFile, branches
from tieout.labelling.label import Anchor
from tieout.labelling.names import names_of
from tieout.report.limits import MOST
from tieout.slicing.slices import slice_names
from tieout.sql import literal, quoted
from tieout.warehouses.engine import MAPS

SQLFLUFF_JINJA_FILTERS = {"literal": literal, "quoted": quoted}

_FEED = Feed(
    "orders",
    (
        Column("id", "bigint"),
        Column("site", "varchar", fold="upper"),
        Column("changed_at", "timestamp"),
        Column("seq", "integer"),
        Column("amount", "decimal(18,2)"),
    ),
    key=("id",),
    delivers="snapshots",
    updated_at=("changed_at",),
    sequence="seq",
    business_date="changed_at",
    totals=("amount",),
    currency="site",
    reject={"NEGATIVE": "amount < 0"},
    exclude={"TEST": "site = 'TEST'"},
)
_OF_SLICES = (
    *("own", "spans", "places", "stored", "replaced", "counted", "history", "latest"),
    *("covers", "markers", "copied", "sent", "retirements"),
)
_FILES = [TextFile(Path("orders.parquet"), "a", "orders.csv", datetime(2026, 3, 2))]

globals().update(
    names_of(_FEED),
    anchor=Anchor("a", "unloaded", has_past=True),
    branches=branches(_FEED, _FILES, "a"),
    is_compared=True,
    quiet_key="landed.id",
    lookalikes="x",
    standing_for="y",
    records_file="texts",
    compared="amount",
    column="amount",
    values={"amount": "landed.amount"},
    readings=["cell"],
    is_of_all=False,
    is_spared="false",
    is_unknown="false",
    is_ignored="false",
    unfit=["false"],
    expression="amount",
    expressions=["amount < 0"],
    inputs=_FEED.columns,
    balance="running",
    currency_sql="site",
    amount="amount",
    **slice_names(replace(_FEED, replaces="month")),
    **{name: f"all_{name}" for name in _OF_SLICES},
    maps=MAPS,
    shown=20,
    typed="all_typed",
    table_rows="select * from published",
    path="rows.parquet",
    match=["id"],
    figures=["amount_here"],
    breaks="all_breaks",
    fact="orders",
    is_in_period="true",
    condition="true",
    ids="('a')",
    sources=["first_keys"],
    most=MOST,
    labels=["id"],
    groups=["region"],
    grain=["changed_on"],
    is_by_file=True,
    signed=[Period.of_calendar("2026-03")],
    **{name: f"some_{name}" for name in ("table", "dimension", "moment", "local_day", "horizon")},
)
