"""A small feed, its files, and what a build made of them."""

PAYMENTS = {
    "delivers": "changes",
    "publish": "fact",
    "key": "id",
    "totals": "amt",
    "columns": {"id": "varchar", "amt": "decimal(18,2)"},
}
SNAPSHOTS = PAYMENTS | {"delivers": "snapshots", "on_absent": "retire"}


def payments(count, first=0, invalid=0, amount="1.00"):
    """A file of `count` records with consecutive keys, of which the first `invalid` are rejected."""
    cells = ["?"] * invalid + [amount] * (count - invalid)
    return "id,amt\n" + "".join(f"{first + n},{cell}\n" for n, cell in enumerate(cells))


def verdicts(project, feed="t"):
    """By file name, its deliveries' statuses in order of arrival. A quarantine shows its reason."""
    found = project.rows(
        "select file_name, string_agg(if(status = 'quarantined', reason, status), ' ' "
        f"order by arrived_at) from ops.deliveries where feed = '{feed}' group by all"
    )
    return dict(found)


def guard(project, name, reason):
    """What one guard found for the last delivery of a name."""
    found = dict(project.rows("select file_name, guards from ops._deliveries order by arrived_at"))
    return found[name].get(reason)


def items(project, where="true"):
    columns = ["kind", "is_blocking", "file_name", "records", "amount", "detail", "next_command"]
    rows = project.rows(
        f"select {', '.join(columns)} from ops.open_items where {where} order by all"
    )
    return [dict(zip(columns, row, strict=True)) for row in rows]


def blocking(project, feed="t"):
    return sorted(item["file_name"] for item in items(project, f"is_blocking and feed = '{feed}'"))
