"""Compare a position with today's table and today's records, and give each key that moved its cause.

A cause and its amount come from the records alone. The table is only what they are checked against,
so an edit to it has no cause.
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from functools import cached_property

from tieout.archive.corrections import Place, Shown, in_force, made
from tieout.closes.period import Period
from tieout.closes.record import Basis
from tieout.closing.book import Book
from tieout.closing.entrants import note_others
from tieout.closing.position import Position
from tieout.declaration.feed import Column, Feed
from tieout.declaration.measures import NO_CURRENCY, currency_in, in_order, measure, total_of
from tieout.sql import among, joined, literal, parquet, quoted

CAUSES = (
    "restated",
    "late",
    "withdrawn",
    "deleted",
    "reject_corrected",
    "corrected",
    "rule_changed",
    "moved_between_periods",
    "reclassified",
    "moved_between_groups",
)

_ONLY_GUARDS = (
    "files",
    "reconcile",
    "balance",
    "table",
    "parts",
    "max_retired",
    "max_rejected",
    "sidecar",
    "due",
    "look_back",
    "batch_rows",
    "hard_deletes",
    "created_at",
)
"""Settings that decide which deliveries count, and never what a record means."""

_CAUSE = """
    case
        when not _is_changed
            then if(_is_reworded and (_has_news or {rules_changed}), 'reclassified', null)
        when _is_corrected then 'corrected'
        when {rules_changed} and (_is_same_statement or not _has_news) then 'rule_changed'
        when not _has_news then null
        when _was = 'signed' and _is_in then 'restated'
        when _was = 'signed' and _state = 'live' then 'moved_between_periods'
        when _was = 'signed' and _state = 'deleted' then 'deleted'
        when _was = 'signed' then 'withdrawn'
        when _was = 'elsewhere' then 'moved_between_periods'
        when _was = 'rejected' then 'reject_corrected'
        when _was is not null then 'restated'
        else 'late'
    end
"""

_VERSION = "if(_has_news or signed_g{0} is not distinct from current_g{0}, null, s{0})"


def changed_rules(then: Basis, now: Basis) -> list[str]:
    """What differs and could alter a row."""
    feeds = (Feed.of(basis.declared) for basis in (then, now))
    old, new = (replace(feed, currency=feed.currency_column) for feed in feeds)
    names = [field.name for field in fields(Feed) if field.name not in _ONLY_GUARDS]
    changed = [name for name in names if getattr(old, name) != getattr(new, name)]
    if then.reading_rules != now.reading_rules:
        changed.append("how this release of tieout reads files")
    return changed


@dataclass(frozen=True)
class Comparison:
    """Makes the temporary views `signed`, `published` and `recorded`, and the table `movers`.

    Measures and groups are numbered there: `m0` counts rows, and `m1` is the first of `totals`.
    """

    book: Book
    period: Period
    position: Position

    @cached_property
    def then(self) -> Feed:
        return Feed.of(self.position.basis[self.book.name].declared)

    @cached_property
    def totals(self) -> list[str]:
        """The measures of the totals that were signed, in every currency of either side."""
        feeds = (self.then, self.book.feed)
        if not (declared := next((feed for feed in feeds if feed.currency_column), None)):
            return list(self.then.totals)
        live = f"{self._deciding} where _state = 'live' and {self.period.holds('_day')}"
        sides = [
            (self.then, parquet(self.position.signed)),
            (self.book.feed, f"({self.book.rows(self.period)})"),
            (self.book.feed, live),
        ]
        found: set[str] = set()
        for feed, source in sides:
            totals = [total for total in self.then.totals if _is_summable(feed, total)]
            counts = "".join(f", count({quoted(total)})" for total in totals)
            query = f"select {self._currency(feed)} {counts} from {source} group by 1"
            for currency, *known in self.book.warehouse.execute(query).fetchall():
                given = (total for total, count in zip(totals, known, strict=True) if count)
                found.update(measure(declared, total, currency) for total in given)
        return in_order(self.then, found)

    @cached_property
    def groups(self) -> list[str]:
        standing = [*self.book.groups, *(column.name for column in self.book.feed.columns)]
        return [group for group in self.position.groups if group in standing]

    @cached_property
    def lookups(self) -> list[int]:
        """The numbers of the groups that are no column of the fact itself."""
        return [n for n, group in enumerate(self.groups) if group in self.book.groups]

    @cached_property
    def said(self) -> list[str]:
        """The columns in which any change is a movement."""
        feed = self.book.feed
        stamps = {*feed.updated_at, feed.sequence} - set(feed.totals)
        signed = {column.name for column in self.then.columns} - stamps
        return [column.name for column in feed.columns if column.name in signed]

    @cached_property
    def _deciding(self) -> str:
        return self.book.deciding(self.book.keys_of(self.period))

    @cached_property
    def rules(self) -> dict[str, list[str]]:
        """By feed, the settings that have changed."""
        found = {
            name: changed_rules(basis, self.book.basis[name])
            for name, basis in self.position.basis.items()
            if name in self.book.basis
        }
        return {name: settings for name, settings in found.items() if settings}

    @cached_property
    def corrections(self) -> dict[str, list[Shown]]:
        """By feed, those that its table has taken in since."""
        found = {}
        for name in (name for name in self.position.basis if name in self.book.basis):
            manifest = self.book.manifests[name]
            known = {(c.place, c.at) for c in made(manifest, self.position.basis[name].corrections)}
            now = made(manifest, self.book.basis[name].corrections)
            found[name] = [c for c in now if (c.place, c.at) not in known]
        return found

    @property
    def measures(self) -> list[str]:
        return [f"m{number}" for number in range(len(self.totals) + 1)]

    def prepare(self) -> None:
        book, execute = self.book, self.book.warehouse.execute
        sources = "".join(
            f", _source_{self.groups[n].partition('.')[0]} as s{n}" for n in self.lookups
        )
        recorded = f"select {self._columns(book.feed)}, _reasons, _state from"
        execute(f"""
            create or replace temp view signed as
            select {self._columns(self.then)} {self._groups(self.then)}
            from {parquet(self.position.signed)};

            create or replace temp view published as
            select {self._columns(book.feed)} {self._groups(book.feed)} {sources}
            from ({book.rows(self.period, with_sources=True)});

            create or replace temp view recorded as {recorded} {self._deciding};
            create or replace temp table differing as {self._differing()};
            create or replace temp table decided as from recorded where _key in (from differing);
            create or replace temp table strays as from differing anti join decided using (_key);
        """)
        # Keys that no longer have any record in the period.
        if execute("from strays limit 1").fetchall():
            execute(f"insert into decided {recorded} {book.deciding_keys('from strays')}")
        note_others(book, self.period, self.position)
        execute(f"create or replace temp table movers as {self._movers()}")

    def _columns(self, feed: Feed) -> str:
        amounts = ["1", *(self._amount(feed, name) for name in self.totals)]
        columns = [f"{amount} as m{number}" for number, amount in enumerate(amounts)]
        shared = {c.name for c in self.then.columns} & {c.name for c in self.book.feed.columns}
        texts = {name: _text(feed.column(name)) for name in sorted(shared)}
        statement = joined(list(texts.values())) if self.book.name in self.rules else "null"
        label = ", ".join(map(quoted, feed.identity))
        return (
            f"_key, concat_ws(', ', {label}) as _label, _day, _delivery_id, _file_name, _line, "
            f"{statement} as _statement, {joined([texts[name] for name in self.said])} as _said, "
            f"{', '.join(columns)}"
        )

    def _groups(self, feed: Feed) -> str:
        return "".join(
            f", {quoted(name) if n in self.lookups else _text(feed.column(name))} as g{n}"
            for n, name in enumerate(self.groups)
        )

    def _amount(self, feed: Feed, name: str) -> str:
        """A total that is no longer a numeric column counts for nothing."""
        total = total_of(name)
        amount = quoted(total) if _is_summable(feed, total) else "0"
        if name != total:
            currency = literal(currency_in(name) or NO_CURRENCY)
            own = f"coalesce({self._currency(feed)}, {literal(NO_CURRENCY)})"
            amount = f"if({own} = {currency}, {amount}, 0)"
        return f"coalesce(({amount})::{self._wide_type(total)}, 0)"

    def _currency(self, feed: Feed) -> str:
        """A side that declares none goes by the other's column, if it has that."""
        names = [feed.currency_column, self.then.currency_column, self.book.feed.currency_column]
        own = [column.name for column in feed.columns]
        return next((quoted(n) for n in names if n and n in own), "null") + "::varchar"

    def _wide_type(self, total: str) -> str:
        """One for both sides. Left to choose between two wide decimals, DuckDB would round."""
        columns = [c for feed in (self.then, self.book.feed) for c in feed.columns]
        scale = max((c.digits[1] for c in columns if c.name == total and c.digits), default=0)
        return f"decimal(38, {scale})"

    def _differing(self) -> str:
        """The keys on which the signed rows, the table and the records do not all agree."""
        measures = ", ".join(self.measures)
        groups = joined([f"g{n}" for n in self.lookups])
        agreement = "".join(f" or min({m}) <> max({m})" for m in ["said", *self.measures[1:]])
        return f"""
            select _key
            from (
                select _key, 1 as side, {measures}, md5_number(_said) as said, {groups} as groups
                from signed
                union all
                select _key, 1000, {measures}, md5_number(_said), {groups} from published
                union all
                select _key, 1000000, {measures}, md5_number(_said), null from recorded
                where _state = 'live' and {self.period.holds("_day")}
            )
            group by _key
            having sum(side) <> 1001001 or min(groups) <> max(groups) {agreement}
        """

    def _corrected_places(self) -> list[Place]:
        """The fact's records that are read otherwise now. A correction that came and went is none."""
        name = self.book.name
        then, now = (
            {p: c.after for p, c in in_force(self.book.manifests[name], basis.corrections).items()}
            for basis in (self.position.basis[name], self.book.basis[name])
        )
        places = {correction.place for correction in self.corrections[name]}
        return sorted(place for place in places if then.get(place) != now.get(place))

    def _movers(self) -> str:
        book, name, measures = self.book, self.book.name, self.measures
        then, now = self.position.basis[name], book.basis[name]
        horizons = sorted(literal(basis.horizon or "0001-01-01") for basis in (then, now))
        histories_changed = any(
            basis.ids != book.basis[history].ids or self.corrections[history]
            for history, basis in self.position.basis.items()
            if history != name and history in book.basis
        )
        # Between two deliveries that were both signed, only others that retire keys, or a rule, decide.
        is_linked = book.feed.is_snapshots or bool(book.feed.replaces)
        may_be_reranked = then.ids != now.ids and (is_linked or name not in self.rules)
        places = self._corrected_places()
        reread = among([place[0] for place in places if name not in self.rules])
        may_be_reached = bool(places) and is_linked and name not in self.rules
        # Without a key, a row under other rules has another identity.
        is_same = "= signed._statement" if book.feed.key else "in (select _statement from signed)"
        numbers = range(len(self.groups))
        future = book.records(f"_is_future and {book.keys_of(self.period)}")
        return f"""
            with tabled as (
                select
                    _key, any_value(_label) as _label, any_value(_said) as _said,
                    {_each("sum({0}) as {0}", measures)}
                    {_each("any_value(g{0}) as g{0}", numbers)}
                    {_each("any_value(s{0}) as s{0}", self.lookups)}
                from published semi join differing using (_key)
                group by _key
            ),

            -- Held records whose time came, or went again, between the two moments.
            matured as (
                select distinct _key from ({future})
                where _updated_at > {horizons[0]} and _updated_at <= {horizons[1]}
            ),

            corrected as (
                select place[1] as id, place[2] as name, place[3]::bigint as line
                from unnest(from_json({literal(json.dumps(places))}, '[["varchar"]]')) as listed (place)
            ),

            compared as (
                select
                    coalesce(signed._label, decided._label, tabled._label, '') as _label,
                    if(signed._key is null, others._state, 'signed') as _was,
                    coalesce(signed._day, others._day) as _was_day,
                    coalesce(signed._delivery_id, others._delivery_id) as _was_delivery_id,
                    coalesce(signed._file_name, others._file_name) as _was_file_name,
                    coalesce(signed._line, others._line) as _was_line,
                    decided._state, decided._day, decided._reasons,
                    decided._delivery_id, decided._file_name, decided._line,
                    (decided._state = 'live' and {self.period.holds("decided._day")}) is true as _is_in,
                    signed._said as _signed_said, decided._said as _recorded_said,
                    tabled._said as _current_said,
                    _is_in and (signed._said <> decided._said) is true as _is_reworded,
                    decided._statement {is_same} as _is_same_statement,
                    coalesce(
                        decided._delivery_id not in {among(then.ids)}
                        or _was_delivery_id not in {among(now.ids)}
                        or matured._key is not null,
                        false
                    ) as _has_arrival,
                    ({may_be_reranked} and decided._delivery_id <> _was_delivery_id) is true as _is_reranked,
                    [decided._delivery_id, decided._file_name, decided._line::varchar] is distinct from
                        [_was_delivery_id, _was_file_name, _was_line::varchar] as _has_other_record,
                    -- Its own record was corrected, or another one that changed which record decides it.
                    corrected_now.id is not null or not _has_arrival and (
                        corrected_then.id is not null or _has_other_record and (
                            (decided._delivery_id in {reread} or _was_delivery_id in {reread}) is true
                            or {may_be_reached} and not _is_reranked
                        )
                    ) as _is_corrected,
                    _has_arrival or _is_reranked or _is_corrected as _has_news,
                    {_each("coalesce(signed.{0}, 0) as signed_{0}", measures)}
                    {_each("if(_is_in, decided.{0}, 0) as recorded_{0}", measures)}
                    {_each("coalesce(tabled.{0}, 0) as current_{0}", measures)}
                    {_each("signed.g{0} as signed_g{0}", numbers)}
                    {_each("if(tabled.m0 is null, signed.g{0}, tabled.g{0}) as current_g{0}", numbers)}
                    -- Where the version that regrouped it came from, unless its own record did that.
                    coalesce(
                        {_each(_VERSION, self.lookups)}
                        null::struct(_delivery_id varchar, _file_name varchar, _line bigint)
                    ) as _version
                from differing
                left join signed on differing._key = signed._key
                left join decided on differing._key = decided._key
                left join tabled on differing._key is not distinct from tabled._key
                left join matured on differing._key = matured._key
                left join _others as others on differing._key = others._key
                left join corrected as corrected_now
                    on decided._delivery_id = corrected_now.id
                    and decided._file_name = corrected_now.name
                    and decided._line = corrected_now.line
                left join corrected as corrected_then
                    on coalesce(signed._delivery_id, others._delivery_id) = corrected_then.id
                    and coalesce(signed._file_name, others._file_name) = corrected_then.name
                    and coalesce(signed._line, others._line) = corrected_then.line
            )

            select
                *,
                {_any("signed_{0} <> recorded_{0}", measures)} as _is_changed,
                {_CAUSE.format(rules_changed=name in self.rules)} as _cause,
                _was = 'signed'
                    and {_any("signed_g{0} is distinct from current_g{0}", self.lookups)} as _is_regrouped,
                _is_regrouped and (_has_news or {histories_changed or bool(self.rules)}) as _is_moved,
                {_each("if(_cause is null, 0, recorded_{0} - signed_{0}) as {0}", measures)}
                {_any("current_{0} <> signed_{0} + {0}", measures)}
                    or _is_reworded and _cause is null
                    or _is_in and (_recorded_said <> _current_said) is true
                    or coalesce(_is_regrouped and not _is_moved, false) as _is_unexplained
            from compared
        """


def _is_summable(feed: Feed, total: str) -> bool:
    return any(column.name == total and column.is_exact for column in feed.columns)


def _text(column: Column) -> str:
    """A value as text, whatever the number of places that its type has."""
    text = f"{quoted(column.name)}::varchar"
    return f"rtrim(rtrim({text}, '0'), '.')" if column.digits and column.digits[1] else text


def _each(pattern: str, names: Iterable[object]) -> str:
    return "".join(pattern.format(name) + ", " for name in names)


def _any(pattern: str, names: Iterable[object]) -> str:
    return "(" + " or ".join([*map(pattern.format, names), "false"]) + ")"
