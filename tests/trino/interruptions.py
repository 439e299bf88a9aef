"""Make something happen to a build on Trino after a chosen statement. This runs in its process."""

import re
from functools import partial

from faults.mishaps import _watch


def after(statement, table, mishap):
    """A `prepare` hook for the harness."""
    return partial(_arrange, rf'\b{statement}\s+\S*\."?{table}\b', mishap)


def _arrange(pattern, mishap):
    from dbt.adapters.trino.connections import ConnectionWrapper

    _watch(ConnectionWrapper, "execute", lambda _, sql, *__: re.search(pattern, sql), after=mishap)
