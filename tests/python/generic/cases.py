"""Small tables, right and wrong, and how many rows each generic test must return for them."""

import sys


def without_the_python_part():
    for name in [name for name in sys.modules if name.startswith("tieout.")]:
        del sys.modules[name]
    sys.modules["tieout"] = None


def table(columns, rows):
    return f"select * from (values {rows}) as t ({columns})"


def spans(*rows):
    """Each row is a group and two days of March."""

    def day(number):
        return f"date '2026-03-{number:02}'" if number else "cast(null as date)"

    values = ", ".join(f"({group}, {day(start)}, {day(end)})" for group, start, end in rows)
    return table("id, window_start, window_end", values)


def versions(*rows):
    return (
        "select id, window_start as effective_from, window_end as effective_to, "
        f"window_end is null as is_current from ({spans(*rows)}) as spans"
    )


ORDERS, CHANGES = "id, amt, outcome", "id, operation"
TABLES = {
    "origin": table(ORDERS, "(1, 10, 'loaded'), (2, 20, 'held'), (null, 5, 'rejected')"),
    "same": table(ORDERS, "(1, 10, 'loaded'), (2, 20, 'held'), (null, 5, 'rejected')"),
    # NOT IN would miss the new key, and the grand total is right.
    "other": table(ORDERS, "(1, 10, 'loaded'), (2, 20, 'held'), (3, 5, null)"),
    "doubled": table(ORDERS, "(1, 10, 'x'), (2, 20, 'x'), (null, 5, 'x'), (null, 5, 'x')"),
    "earlier": table("id", "(1), (9)"),
    "changes": table(CHANGES, "(1, 'update'), (9, 'delete'), (2, 'insert'), (null, 'insert')"),
    "no_delete": table(CHANGES, "(1, 'update'), (2, 'insert'), (null, 'insert')"),
    "unlabelled": table(CHANGES, "(1, null), (9, 'delete'), (2, 'insert'), (null, 'insert')"),
    "coded": table("op", "('r'), ('r'), ('c'), ('c'), ('u'), ('d')"),
    "known": table(CHANGES, "(1, 'update'), (null, 'insert')"),
    "nothing_known": table(CHANGES, "(1, 'update')") + " where 1 = 0",
    "windows": spans(("null", 1, 2), ("null", 2, 4), (1, 3, 5), (1, 5, 6)),
    "gap": spans(("null", 1, 2), ("null", 3, 4), (1, 2, 3)),
    "nested": spans((1, 1, 9), (1, 2, 3), (1, 3, 4), (1, 9, 10)),
    "unbounded": spans((1, 1, None), (2, None, 2), (3, 2, 2)),
    "history": versions(("null", 1, 2), ("null", 2, None), (1, 1, None)),
    "two_open": versions(("null", 1, None), ("null", 2, None), (1, 1, None)),
}

ORIGIN = {"compare_model": "ref('origin')"}
COUNTS = ORIGIN | {"before": "ref('earlier')", "changes": "ref('changes')"}
CODED = ORIGIN | {"changes": "ref('coded')", "operation": "op"}
CODED |= {"inserted": ["r", "c"], "updated": "u", "deleted": "d"}
MONEY = ORIGIN | {"totals": "amt", "group_by": "id"}
KNOWN = {"compare_model": "ref('known')", "columns": ["id", "operation"]}
NONE_KNOWN = KNOWN | {"compare_model": "ref('nothing_known')"}
KEY, GROUPS, STARTS = {"key": "id"}, {"group_by": "id"}, {"column_name": "window_start"}
FIXED = STARTS | {"window_start": "date '2026-03-02'", "window_end": "date '2026-03-05'"}

# By name: the test, its table, its arguments, and the failing rows or the error.
CASES = {
    "counts_right": ("tieout.counts_reconcile", "same", COUNTS, 0),
    "counts_from_nothing": ("tieout.counts_reconcile", "same", CODED, 0),
    "counts_extra_row": ("tieout.counts_reconcile", "doubled", COUNTS, 2),
    "counts_behind": ("tieout.counts_reconcile", "same", COUNTS | {"compare_model": "ref('doubled')"}, 1),
    "counts_lost_delete": ("tieout.counts_reconcile", "same", COUNTS | {"changes": "ref('no_delete')"}, 1),
    "counts_null_label": ("tieout.counts_reconcile", "same", COUNTS | {"changes": "ref('unlabelled')"}, 1),
    "keys_right": ("tieout.keys_agree", "doubled", ORIGIN | KEY, 0),
    "keys_differ_both_ways": ("tieout.keys_agree", "other", ORIGIN | KEY, 2),
    "keys_not_named": ("tieout.keys_agree", "same", ORIGIN, "tieout.keys_agree needs `key`"),
    "rows_right": ("tieout.rows_agree", "same", ORIGIN | {"columns": ["id", "amt"]}, 0),
    "rows_copied": ("tieout.rows_agree", "doubled", ORIGIN | {"columns": ["id", "amt"]}, 1),
    "dates_right": ("tieout.dates_in_window", "windows", STARTS, 0),
    "dates_at_the_end": ("tieout.dates_in_window", "windows", {"column_name": "window_end"}, 4),
    "dates_either_side": ("tieout.dates_in_window", "windows", FIXED, 2),
    "dates_null": ("tieout.dates_in_window", "unbounded", STARTS, 3),
    "windows_right": ("tieout.no_gaps_or_overlaps", "windows", GROUPS, 0),
    "windows_as_one_series": ("tieout.no_gaps_or_overlaps", "gap", {}, 0),
    "windows_gap": ("tieout.no_gaps_or_overlaps", "gap", GROUPS, 1),
    "windows_nested": ("tieout.no_gaps_or_overlaps", "nested", GROUPS, 2),
    "windows_null_or_empty": ("tieout.no_gaps_or_overlaps", "unbounded", GROUPS, 3),
    "sample_right": ("tieout.known_changes_captured", "changes", KNOWN, 0),
    "sample_missed": ("tieout.known_changes_captured", "unlabelled", KNOWN, 1),
    "sample_empty": ("tieout.known_changes_captured", "changes", NONE_KNOWN, 1),
    "total_right": ("tieout.control_total", "same", MONEY, 0),
    "total_moved": ("tieout.control_total", "other", MONEY, 2),
    "outcomes_right": ("tieout.records_accounted_for", "same", MONEY, 0),
    "outcomes_null": ("tieout.records_accounted_for", "other", MONEY, 1),
    "unique_right": ("tieout.no_duplicate_keys", "same", KEY, 0),
    "unique_null_twice": ("tieout.no_duplicate_keys", "doubled", KEY, 1),
    "current_right": ("tieout.one_current_version", "history", KEY, 0),
    "current_twice": ("tieout.one_current_version", "two_open", KEY, 1),
    "versions_right": ("tieout.no_overlapping_versions", "history", KEY, 0),
    "versions_overlap": ("tieout.no_overlapping_versions", "two_open", KEY, 1),
    "required": ("not_null", "same", {"column_name": "id"}, 1),
    "orphan": ("relationships", "other", {"column_name": "id", "to": "ref('origin')", "field": "id"}, 1),
}  # fmt: skip
