"""Random files, in random order and batches, give what the model says and what one load gives.

Each seed is one feed, and six share a project (see `stories`).
TIEOUT_SEEDS is a count (`300`) or a range (`60-120`).
"""

import os
from collections import Counter

import pytest
from harness import plain
from order.arrivals import BUILDS, deliver_together
from order.model import Invalid, look_up
from order.stories import KINDS, stories

from tieout.project.layout import Project
from tieout.recount.run import recount

LARGE_TABLES = ("--vars", "{tieout_whole_check_rows: 0}")
# The generic tests are half the cost of a build, so they run once, at the end.
NO_TESTS = ("--exclude-resource-type", "test")


def first_seeds():
    first, _, end = os.environ.get("TIEOUT_SEEDS", "18").rpartition("-")
    return range(int(first or 0) // len(KINDS) * len(KINDS), int(end), len(KINDS))


def differences(what, found, expected):
    found, expected = Counter(found), Counter(tuple(map(plain, row)) for row in expected)
    lines = [f"{row} is missing" for row in (expected - found).elements()]
    lines += [f"{row} is not expected" for row in (found - expected).elements()]
    return [f"{what}: {line}" for line in sorted(lines)]


def departures_from_model(project, story, builds):
    name, columns = story.name, list(story.feed["columns"])
    model = story.arrivals.model(builds)
    listed = ", ".join(f'own."{column}"' for column in columns)

    def compare(table, selected, expected, join=""):
        return differences(
            table, project.rows(f"select {selected} from {table} own {join}"), expected
        )

    yield from compare(
        f"audit_{name}",
        "file_name, line, outcome, if(outcome in ('rejected', 'excluded'), reason, null)",
        [(r.file, r.line, r.outcome, r.reason) for r in model.records],
    )
    yield from compare(
        f"rejected_{name}",
        "file_name, line, reject_reason",
        [(r.file, r.line, r.reason) for r in model.records if r.outcome == "rejected"],
    )
    # A delete may be held with a value that does not fit, which is then unknown.
    yield from compare(
        f"held_{name}",
        listed,
        [[None if isinstance(v, Invalid) else v for v in r.values.values()] for r in model.held()],
    )
    if story.feed["publish"] == "history":
        ranges = ["effective_from", "effective_to", "version_number", "is_current"]
        yield from compare(
            f"dim_{name}",
            ", ".join([listed, *ranges]),
            [[version[column] for column in columns + ranges] for version in model.versions()],
            "where effective_from is not null",
        )
        return
    if not (history := story.history):
        yield from compare(f"fct_{name}", listed, [fact.values() for fact in model.facts()])
        return
    versions = list(history.arrivals.model(builds).versions())
    expected = []
    for fact in model.facts():
        key = tuple(fact[column] for column in story.feed["lookups"][history.name])
        instant = fact["day"] and model.last_instant(fact["day"])
        expected.append([*fact.values(), *look_up(versions, history.feed["key"], key, instant)])
    yield from compare(
        f"fct_{name}",
        f"{listed}, {history.name}_match, effective_from",
        expected,
        f"join dim_{history.name} using ({history.name}_key)",
    )


def departures_from_clean_load(project, clean, story):
    for prefix in [
        "fct" if story.feed["publish"] == "fact" else "dim",
        "held",
        "rejected",
        "audit",
    ]:
        query = f"select columns(*)::varchar from {prefix}_{story.name}"
        what = f"{prefix}_{story.name} against one load"
        yield from differences(what, project.rows(query), clean.rows(query))


@pytest.mark.long
@pytest.mark.parametrize("first_seed", first_seeds())
def test_any_order_gives_the_models_answer(first_seed, project, tmp_path):
    feeds = stories(first_seed)
    project.declare(**{story.name: story.feed for story in feeds})
    # Every other project takes the path of large tables, which checks only the touched keys.
    options = LARGE_TABLES if first_seed // len(KINDS) % 2 else ()
    project.env["DBT_LOG_LEVEL_FILE"] = "none"
    project.dbt("parse", *options)
    clean = project.copy(tmp_path / "clean")

    for build in range(BUILDS):
        for story in feeds:
            story.arrivals.play(project, build)
        project.build(*options, *(NO_TESTS if options or build < BUILDS - 1 else ()))
        faults = [f for story in feeds for f in departures_from_model(project, story, build + 1)]
        assert not faults, "\n".join([f"After build {build + 1} in {project.root}:", *faults])
    if options:
        project.dbt("test", *options)

    for story in feeds:
        assert recount(Project(project.root), story.name).differences == [], story.name

    deliver_together(clean, feeds)
    clean.build(*options, *NO_TESTS)
    faults = [f for story in feeds for f in departures_from_clean_load(project, clean, story)]
    assert not faults, "\n".join(faults)

    if not options:
        project.forget_all_but_the_archive()
        project.build(*NO_TESTS)
        faults = [f for story in feeds for f in departures_from_clean_load(project, clean, story)]
        assert not faults, "\n".join(["After a rebuild:", *faults])
