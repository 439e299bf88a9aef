"""Examples of records, versions and lookups. Each query reads one stretch of a table."""

from dataclasses import dataclass, field

from tieout.closing.book import group_columns
from tieout.declaration.feed import Feed
from tieout.health.state import Load, Row
from tieout.report.stretches import Stretches
from tieout.sql import quoted

SHOWN = 8


@dataclass
class Samples:
    is_partial: bool = False
    """Whether the load has more stored records than were read."""
    rejects: list[Row] = field(default_factory=list)
    superseded: list[Row] = field(default_factory=list)
    records: list[Row] = field(default_factory=list)
    versions: list[Row] = field(default_factory=list)
    lookups: dict[str, Row] = field(default_factory=dict)
    """By history feed: `facts` with their versions and, if the tables are small, `groups`."""


def samples_of(
    tables: Stretches, feed: Feed, feeds: dict[str, Feed], load: Load, ids: list[str]
) -> Samples:
    first, records, is_whole = tables.records(feed.name, ids)
    samples = Samples(is_partial=not is_whole, records=_records(tables, feed, first))
    if load.rows["rejected"]:
        samples.rejects = _rejects(tables, feed, records)
    if load.rows["superseded"]:
        samples.superseded = _superseded(tables, feed, records)
    if feed.publish == "history":
        samples.versions = _versions(tables, feed)
    samples.lookups = {name: _lookup(tables, feed, feeds[name]) for name in feed.lookups}
    return samples


def _label(columns: tuple[str, ...] | list[str], alias: str = "") -> str:
    return f"concat_ws(', ', {', '.join([*(alias + quoted(name) for name in columns), 'null'])})"


def _amounts(feed: Feed, pattern: str) -> str:
    """A list of decimal texts, one for each total."""
    return f"[{', '.join(f'({pattern.format(quoted(total))})::varchar' for total in feed.totals)}]"


def _records(tables: Stretches, feed: Feed, records: str) -> list[Row]:
    """The first few of each outcome."""
    day = quoted(feed.business_date) if feed.business_date else "null"
    return tables.rows(f"""
        select
            _file_name as file_name, _line as line, {_label(feed.identity)} as key, {day} as business_date,
            {_amounts(feed, "{}")} as amounts, _outcome as outcome, replace(_reasons, ',', ', ') as reason
        from {records}
        where _row in (
            select unnest(min(_row, {SHOWN})) from {records} where _line is not null group by _outcome
        )
        order by _load_id, _file_name, _line
    """)


def _rejects(tables: Stretches, feed: Feed, records: str) -> list[Row]:
    return tables.rows(f"""
        select
            split_part(_reasons, ',', 1) as reason, count(*) as records,
            {_amounts(feed, "sum({})")} as amounts,
            arg_min(_file_name, _row) as file_name, arg_min(_line, _row) as line, min(_hint) as hint
        from {records}
        where _outcome = 'rejected'
        group by 1
        order by 2 desc, 1
        limit {SHOWN * 2}
    """)


def _superseded(tables: Stretches, feed: Feed, records: str) -> list[Row]:
    """The first few, each with the record that beat it, the largest swing first."""
    losers = tables.rows(f"select _key from {records} where _outcome = 'superseded' limit {SHOWN}")
    keys = [row["_key"] for row in losers] or [None]
    stamps = (*feed.updated_at, feed.sequence)
    changed = ", ".join(
        f"if(old.{quoted(c.name)} is distinct from new.{quoted(c.name)}, '{c.name}', null)"
        for c in feed.columns
        if c.name not in stamps
    )
    contest = (
        "{0}._updated_at"
        if feed.publish == "history"
        else "if({0}._is_future, {0}._updated_at, null)"
    )
    swing = "abs(new.{0} - old.{0}) desc,".format(quoted(feed.totals[0])) if feed.totals else ""
    return tables.rows(f"""
        with rivals as materialized (from {records} where _key in ({", ".join("?" * len(keys))}))

        select
            {_label(feed.identity, "old.")} as key, old._file_name as file_name, old._line as line,
            new._line as winning_line, {_amounts(feed, "old.{}")} as before,
            {_amounts(feed, "new.{}")} as after, {_amounts(feed, "new.{0} - old.{0}")} as swings,
            list_filter([{changed}], lambda name: name is not null) as changed
        from (from rivals where _outcome = 'superseded') as old
        inner join rivals as new
            on old._key = new._key and old._load_id = new._load_id
            and {contest.format("old")} is not distinct from {contest.format("new")}
        where new._is_ranked and new._outcome not in ('superseded', 'duplicate')
        order by {swing} old._row
        limit {SHOWN}
    """, *keys)  # fmt: skip


def _versions(tables: Stretches, feed: Feed) -> list[Row]:
    """The last versions of the keys that changed most recently."""
    versions, _ = tables.newest(f"dim_{feed.name}")
    return tables.rows(f"""
        select
            {_label(feed.identity)} as key, version_number, {_label(group_columns(feed))} as value,
            effective_from, if(is_current, null, effective_to) as effective_to
        from {versions}
        where _key in (
            select _key from {versions} where _key is not null
            order by version_number > 1 desc, effective_from desc, _row desc
            limit {SHOWN}
        )
        qualify row_number() over (partition by _key order by version_number desc) <= 4
        order by max(version_number) over (partition by _key) desc, key, version_number
    """)


def _lookup(tables: Stretches, feed: Feed, history: Feed) -> Row:
    facts, has_all_facts = tables.newest(f"fct_{feed.name}")
    versions, has_all_versions = tables.newest(f"dim_{history.name}")
    joined = f"left join {versions} as version using ({history.name}_key)"
    columns = group_columns(history)
    [found] = tables.rows(
        "select coalesce(sum(records), 0) as unmatched from ops._findings "
        "where feed = ? and kind = 'UNMATCHED_LOOKUP' and contains(detail, ?)",
        feed.name,
        f" dim_{history.name}.",
    )
    found |= {"column": columns[0] if columns else None, "groups": []}
    found["facts"] = tables.rows(f"""
        select
            {_label(feed.identity, "fact.")} as key, fact.{quoted(feed.business_date or "")} as business_date,
            {_label(feed.lookups[history.name], "fact.")} as member, {history.name}_match as match,
            version.version_number, {_label(columns, "version.")} as value
        from {facts} as fact
        {joined}
        where fact._row in (select unnest(max(_row, {SHOWN // 2})) from {facts} group by {history.name}_match)
        order by match, 2, 1
    """)
    if columns and has_all_facts and has_all_versions:
        size = f"abs(sum(fact.{quoted(feed.totals[0])}))" if feed.totals else "count(*)"
        found["groups"] = tables.rows(f"""
            select
                version.{quoted(columns[0])}::varchar as value, count(*) as rows,
                {_amounts(feed, "sum(fact.{})")} as amounts, count(*) over () as groups
            from {facts} as fact {joined}
            group by 1
            order by {size} desc, 1
            limit {SHOWN}
        """)
    return found
