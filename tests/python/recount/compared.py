"""What landing stored and what the recount reads, record by record."""

from collections import defaultdict

from landed import records

from tieout.project.layout import Project
from tieout.recount.derive import Deriver, without_key
from tieout.recount.records import Record, delivery_records
from tieout.recount.stored import as_text
from tieout.recount.values import INVALID


def both_readings(project, name):
    """Each is {(file, line): (outcome, reason, values)} of the ok deliveries."""
    manifest = Project(project.root).manifest(name)
    feed, by_key, recounted = manifest.feed, defaultdict(list), {}
    for order, delivery in enumerate(manifest.ok):
        for entry in delivery_records(manifest, delivery, order):
            by_key[entry[0]].append(Record(*entry))
    deriver = Deriver(feed, manifest.ok, set())
    for key, together in by_key.items():
        judged = map(without_key, together) if key is None else deriver.judge(together)
        for record, outcome, reason, _ in judged:
            values = [None if v and v[0] == INVALID else v for v in record.values]
            recounted[record.place[1:]] = outcome, reason, values
    stored = project.rows(
        "select _file_name, _line, _outcome, "
        "if(_outcome in ('rejected', 'excluded'), split_part(_reasons, ',', 1), null), "
        f"[{as_text(column.name for column in feed.columns)}] from {records(name)} "
        "where _line is not null"
    )
    return {row[:2]: row[2:] for row in stored}, recounted


def disagreements(project, name="t"):
    """By file and line, landing's reading and the recount's, where they differ."""
    landed, recounted = both_readings(project, name)
    assert landed
    return {
        place: (landed.get(place), recounted.get(place))
        for place in sorted(landed.keys() | recounted.keys())
        if landed.get(place) != recounted.get(place)
    }
