"""Random files in random order and batches give the same tables on both engines, after each build.

tests/python/order holds DuckDB to the model. By default, four feeds go through two builds. With
TIEOUT_SEEDS, a count (`12`) or a range (`12-24`), every six go through all of their builds.
"""

import os

import pytest
from order.stories import BUILDS, KINDS, stories
from order.test_any_order import LARGE_TABLES, first_seeds
from twins import NO_TESTS

IS_LONG = "TIEOUT_SEEDS" in os.environ


def builds_of(story):
    return story.builds if IS_LONG else [(story.accepted(BUILDS - 1), []), story.builds[-1]]


@pytest.mark.parametrize("first_seed", first_seeds() if IS_LONG else [0])
def test_stories_end_the_same(first_seed, twins_of):
    feeds = [s for s in stories(first_seed) if IS_LONG or s.feed["on_absent"] != "keep"]
    twins = twins_of(**{story.name: story.feed for story in feeds})
    # Every other project takes the path of large tables, which checks only the touched keys.
    options = () if first_seed // len(KINDS) % 2 else LARGE_TABLES
    for arrivals in zip(*map(builds_of, feeds), strict=True):
        for project in twins:
            for files, discards in arrivals:
                project.drop(files)
                for name in discards:
                    project.tieout("discard", name, "--reason", "sent by mistake")
            project.build(*options, *NO_TESTS)
        twins.assert_same()
