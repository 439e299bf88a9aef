"""Make something happen to a build on Trino after a chosen statement. This runs in its process."""

import re
from functools import partial

from faults.mishaps import _watch

ENDLESS = """
    select max(a * b * c) as most
    from unnest(sequence(1, 9999)) as t (a), unnest(sequence(1, 9999)) as u (b),
        unnest(sequence(1, 9999)) as v (c)
"""


def after(statement, table, mishap):
    """A `prepare` hook for the harness."""
    return partial(_arrange, rf'\b{statement}\s+\S*\."?{table}\b', mishap)


def _arrange(pattern, mishap):
    from trino.dbapi import Cursor

    _watch(Cursor, "fetchall", lambda cursor: re.search(pattern, cursor.query), after=mishap)
