"""A plan and an index trial, in an analyst's words."""

from tieout.query_plan.index_trial import BLOCK_ROWS, IndexTrial
from tieout.query_plan.measure import Plan, Scan
from tieout.text import counted, printable, table

_VERDICTS = {
    "too_small": (
        f"The table is too small to show a difference: up to {BLOCK_ROWS:,} rows fit in one block. "
        "Try again when it is larger."
    ),
    "unused": "DuckDB did not use the index for this query, so it would only add cost.",
    "faster": "The index made this query faster in every run. Weigh that against its cost on each load.",
    "no_faster": "DuckDB used the index, but the query was not clearly faster.",
}


def plan_lines(plan: Plan) -> list[str]:
    if plan.rows_returned is None:
        return ["DuckDB answered from its statistics, and read no rows."]
    lines = [f"The query returned {counted(plan.rows_returned, 'row')} in {_time(plan.seconds)}."]
    if not plan.scans:
        lines.append("It read no table: it names none, or statistics show that no row can match.")
    for scan in plan.scans:
        lines += ["", f"{scan.source}: {_access(scan)}"]
        lines += [f"  filter: {text}" for text in scan.filters]
        if scan.rows_read is None:
            lines.append(f"  kept {counted(scan.rows_kept, 'row')}")
        else:
            size = "" if scan.rows_in_table is None else f" (the table has {scan.rows_in_table:,})"
            lines.append(
                f"  read {counted(scan.rows_read, 'row')}{size} and kept {scan.rows_kept:,}"
            )
        if scan.filters and scan.access == "scan":
            lines.append(
                "  It is one block, too small for a filter to skip anything."
                if scan.blocks <= 1
                else "  The filter ruled out no block. It can when it compares a bare column "
                "that the rows are stored in order of."
            )
    return [printable(line) for line in lines]


def trial_lines(trial: IndexTrial) -> list[str]:
    plans = (trial.before, trial.after)
    rows_read = [sum(s.rows_read or 0 for s in p.scans if s.source == trial.table) for p in plans]
    figures = [
        ["", "without", "with"],
        ["query", *(_time(plan.seconds) for plan in plans)],
        ["rows read", *(f"{rows:,}" for rows in rows_read)],
        [
            f"replacing {counted(trial.rows_written, 'row')}",
            _time(trial.write_seconds_before),
            _time(trial.write_seconds_after),
        ],
    ]
    return [
        *plan_lines(trial.before),
        "",
        printable(
            f"An index on {trial.table} ({', '.join(trial.columns)}), tried on a scratch copy:"
        ),
        *table(figures),
        f"  It took {_time(trial.build_seconds)} to build, and {trial.index_bytes / 1e6:,.1f} MB to store.",
        _VERDICTS[trial.verdict],
    ]


def _access(scan: Scan) -> str:
    if scan.access == "skip":
        return f"skipped {scan.blocks - scan.blocks_read:,} of {counted(scan.blocks, 'block')}"
    return {
        "scan": f"scanned every block ({scan.blocks:,})",
        "index": "looked rows up in an index",
        "stream": "read in order, with no blocks to skip",
    }[scan.access]


def _time(seconds: float) -> str:
    return f"{seconds * 1000:.1f} ms" if seconds < 1 else f"{seconds:,.2f} s"
