"""Random files in random order and batches give the same tables on both engines, after each build.

tests/python/order holds DuckDB to the model. By default, four kinds of feed and then the shapes go
through two builds. With TIEOUT_SEEDS, a count (`12`) or a range (`12-24`), all go through all of theirs.
"""

import os

import pytest
from order.arrivals import BUILDS, deliver_together
from order.stories import KINDS, stories
from order.test_any_order import LARGE_TABLES, first_seeds
from twins import NO_TESTS

IS_LONG = "TIEOUT_SEEDS" in os.environ


@pytest.mark.parametrize("first_seed", first_seeds() if IS_LONG else [0, 12])
def test_stories_end_the_same(first_seed, twins_of):
    feeds = [
        s for s in stories(first_seed) if IS_LONG or first_seed or s.feed["on_absent"] != "keep"
    ]
    twins = twins_of(**{story.name: story.feed for story in feeds})
    # Every other project takes the path of large tables, which checks only the touched keys.
    options = () if first_seed // len(KINDS) % 2 else LARGE_TABLES
    for build in range(BUILDS) if IS_LONG else [BUILDS - 2, BUILDS - 1]:
        for project in twins:
            if not IS_LONG and build == BUILDS - 2:
                deliver_together(project, feeds, build + 1)
            else:
                for story in feeds:
                    story.arrivals.play(project, build)
            project.build(*options, *NO_TESTS)
        twins.assert_same()
