"""Random files in random order and batches give the same tables on both engines, after each build.

tests/python/order holds DuckDB to the model. Each seed here is a fact and the history that it
looks up. TIEOUT_SEEDS is a count (`12`) or a range (`12-24`) of seeds.
"""

import os

import pytest
from order.stories import BUILDS, stories
from order.test_any_order import LARGE_TABLES, first_seeds
from twins import NO_TESTS

FACTS = [
    story
    for first in first_seeds()
    for story in stories(first)
    if story.history and ("TIEOUT_SEEDS" in os.environ or story.name in ("seed3", "seed5"))
]


@pytest.mark.parametrize("fact", FACTS, ids=lambda story: story.name)
def test_a_story_ends_the_same(fact, twins_of):
    feeds = [fact.history, fact]
    twins = twins_of(**{story.name: story.feed for story in feeds})
    # Every other one takes the path of large tables, which checks only the touched keys.
    options = LARGE_TABLES if FACTS.index(fact) % 2 else ()
    for build in range(BUILDS):
        for project in twins:
            for story in feeds:
                files, discards = story.builds[build]
                project.drop(files)
                for name in discards:
                    project.tieout("discard", name, "--reason", "sent by mistake")
            project.build(*options, *NO_TESTS)
        twins.assert_same()
