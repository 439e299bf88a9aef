"""A feed's declaration in words, as a doc block for its pages in dbt docs.

dbt lets no description call a macro or read a declaration. So the block ends in a hash of what it
tells, which Markdown does not show, and macros/feeds/words.sql compares that with the declaration.
"""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator

from tieout.declaration.feed import Declared, Feed
from tieout.text import exact

_TOLD = (
    *("files", "table", "delivers", "publish", "key", "replaces", "on_absent", "updated_at"),
    *("sequence", "ties", "business_date", "timezone", "totals", "currency", "balance", "reject"),
    *("exclude", "ignore", "deleted_when", "hold_after", "lookups", "reconcile", "columns"),
)
_JINJA = re.compile(r"{(?=[{%#])")
_DELIVERS = {
    "changes": "Each delivery holds new and changed rows.",
    "snapshots": "Each delivery holds the whole table.",
    "additions": "Every record of every delivery is a new row.",
}


def words_block(feed: str) -> str:
    return f"tieout_feed_{feed}"


def words_file(declared: Declared) -> str:
    feed = Feed.of(declared)
    sections = {
        "Deliveries": _deliveries(feed),
        "Key": _key(feed),
        "Ranking": _ranking(feed),
        "Rules": _rules(feed, declared["settings"].get("hold_after")),
        "Totals": _totals(feed),
        "Columns": _columns(feed),
        "Lookups": _lookups(feed),
        "Reconciliations": _reconciliations(feed),
    }
    texts = {title: " ".join(parts) for title, parts in sections.items()}
    body = "\n\n".join(f"**{title}.** {text}" for title, text in texts.items() if text)
    body = _JINJA.sub("{{ '{' }}", body.replace(" \n", "\n"))
    return (
        f"{{% docs {words_block(feed.name)} %}}\n{body}\n\n"
        f"[declared]: #{_fingerprint(declared)}\n{{% enddocs %}}\n"
    )


def _fingerprint(declared: Declared) -> str:
    """The hash, and what it is of. Jinja is told as written, since dbt alone knows its value."""
    given = declared["settings"] | {"columns": declared["columns"]}
    names = [name for name in _TOLD if not _JINJA.search(json.dumps(given.get(name)))]
    # dbt drops a text's last line end.
    text = json.dumps([given.get(name) for name in names], sort_keys=True).replace("\\n", "")
    return ",".join([hashlib.md5(text.encode(), usedforsecurity=False).hexdigest(), *names])


def _deliveries(feed: Feed) -> Iterator[str]:
    origins = [f"the files {_code(feed.files)}"] if feed.files else []
    origins += [f"the table {_code('.'.join(feed.table_names))}"] if feed.table else []
    yield f"The feed `{feed.name}` comes from {' and '.join(origins)}."
    yield _DELIVERS[feed.delivers]
    if feed.is_snapshots:
        yield f"A row that it lacks is {'retired' if feed.on_absent == 'retire' else 'kept'}."
    if feed.replaces:
        yield f"It is whole for {_slices(feed)}, so an earlier row there that it lacks is retired."
    yield f"`records_{feed.name}` keeps the records, also rejected and outdated ones,"
    yield f"so take figures from `{feed.published_table}`."


def _slices(feed: Feed) -> str:
    if feed.slice_columns:
        return f"each value of {_names(feed.slice_columns)} that it holds"
    return {
        "month": f"each month of `{feed.business_date}` that it holds",
        "dates": f"every `{feed.business_date}` from its first to its last",
    }.get(str(feed.replaces), f"the {str(feed.replaces)[:-1]} days that end on its own date")


def _key(feed: Feed) -> Iterator[str]:
    if not feed.key:
        yield f"There is none, so two equal lines of a delivery are two rows of `fct_{feed.name}`."
    elif feed.publish == "history":
        yield f"`dim_{feed.name}` has every version of each {_names(feed.key)}."
    else:
        yield f"`fct_{feed.name}` has one row for each {_names(feed.key)}."
    if blank := [name for name in feed.key if feed.column(name).nullable]:
        yield f"In {_names(blank)}, blank is a value like any other."


def _ranking(feed: Feed) -> Iterator[str]:
    if not feed.key:
        return
    times = ", or where that is blank ".join(f"`{name}`" for name in feed.updated_at)
    is_history = feed.publish == "history"
    steps = [f"the latest {times}"] if times and not is_history else []
    steps += [f"the highest `{feed.sequence}`"] if feed.sequence else []
    steps += ["the latest delivery", *(["the last line"] if feed.ties else [])]
    order = ", then ".join(steps)
    if is_history:
        yield f"A version starts at its {times or 'delivery'}."
        yield f"Of a key's records with the same start, {order} wins."
    else:
        yield f"Of a key's records, {order} wins."
        yield "If that record is rejected, excluded or a delete, the key has no row."


def _rules(feed: Feed, hold_after: str | None) -> Iterator[str]:
    yield "A record is\n"
    needed = [name for name in feed.key if not feed.column(name).nullable]
    needed += [feed.sequence] if feed.sequence else []
    needed += feed.updated_at if len(feed.updated_at) == 1 else []
    blank = f", or if {_names(needed, 'or')} is blank" if needed else ""
    yield f"\n- rejected if its line is malformed or a value does not fit its column{blank}"
    for verb, rules in (
        ("rejected", feed.reject),
        ("excluded", feed.exclude),
        ("ignored", feed.ignore),
    ):
        for reason, condition in rules.items():
            yield f"\n- {verb} as `{reason}` if {_code(condition)}"
    if feed.deleted_when:
        yield f"\n- a delete if {_code(feed.deleted_when)}"
    if feed.updated_at:
        margin = f"more than {hold_after} " if hold_after else ""
        yield f"\n- held until its time if it is dated {margin}after its delivery"


def _totals(feed: Feed) -> Iterator[str]:
    figures = f"Rows and the sums of {_names(feed.totals)}" if feed.totals else "Rows"
    each = f", for each currency in `{feed.currency_column}`" if feed.currency_column else ""
    yield f"{figures} are tied out at every load{each}."
    for column, total in feed.balance.items():
        yield f"`{column}` must be a running balance of `{total}`."
    if feed.business_date:
        zone = f", in {feed.timezone}" if feed.column(feed.business_date).type != "date" else ""
        yield f"A row belongs to the day of its `{feed.business_date}`{zone}."


def _columns(feed: Feed) -> Iterator[str]:
    for column in feed.columns:
        if column.derived:
            yield f"`{column.name}` is not sent, but worked out as {_code(column.derived)}."
        if column.fold:
            yield f"`{column.name}` is put into {column.fold} case."
        if not column.track and feed.publish == "history":
            yield f"A change to `{column.name}` alone starts no version."


def _lookups(feed: Feed) -> Iterator[str]:
    for history, names in feed.lookups.items():
        yield f"`{history}_key` is the version in `dim_{history}` of a row's {_names(names)}"
        yield f"that was in force at its `{feed.business_date}`, or else the Unknown member."


def _reconciliations(feed: Feed) -> Iterator[str]:
    yield from ["Where these do not hold, a model lists the breaks.\n"] if feed.reconcile else []
    for one in feed.reconcile.values():
        totals = [f"`{ours}` equals its {_code(theirs)}" for ours, theirs in one.totals.items()]
        match = [f"`{ours}` (its {_code(theirs)})" for ours, theirs in one.match.items()]
        margin = f", to within {exact(one.tolerance, 0)}" if one.tolerance else ""
        yield f"\n- `{one.model}`, against {_code('.'.join(one.other_names))}:"
        yield f"summed for each {' and '.join(match)}, {' and '.join(totals)}{margin}."


def _names(names: Iterable[str], last: str = "and") -> str:
    *others, final = (f"`{name}`" for name in names)
    return f"{', '.join(others)} {last} {final}" if others else final


def _code(text: str) -> str:
    """Each line has its own span, so that a comment is seen to end with it."""
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    space = " " if fence[1:] else ""
    lines = filter(None, map(str.strip, text.splitlines()))
    return " ".join(f"{fence}{space}{line}{space}{fence}" for line in lines)
