"""Every workload by name, as a function of the scale."""

from collections.abc import Callable
from functools import partial

from benchmarks.workloads.accounts import accounts
from benchmarks.workloads.orders import orders
from benchmarks.workloads.rolling import rolling
from benchmarks.workloads.workload import Workload

WORKLOADS: dict[str, Callable[[float], Workload]] = {
    "orders": orders,
    "orders-x10": partial(orders, fact_rows=100_000_000, day_rows=10_000_000),
    "orders-short": partial(orders, is_history_short=True),
    "backfill": partial(orders, day_rows=33_300, days=30),
    "rejects": partial(orders, invalid_percent=10),
    "wide": partial(orders, fact_rows=250_000, day_rows=50_000, columns=200),
    "feeds": partial(orders, fact_rows=500_000, day_rows=50_000, feeds=20),
    "archive-400": partial(orders, fact_rows=100_000, day_rows=2_500, days_before=399),
    "archive-40": partial(orders, fact_rows=100_000, day_rows=2_500, days_before=39),
    "rolling": rolling,
    "rolling-keyless": partial(rolling, has_key=False),
    "rolling-as-changes": partial(rolling, replaces=False),
    "accounts": accounts,
    "accounts-short": partial(accounts, dimension_rows=4_000_000),
    "accounts-12m": partial(accounts, dimension_rows=12_000_000),
    "renumbered": partial(accounts, is_renumbered=True),
    "late": partial(accounts, late=1000),
}
