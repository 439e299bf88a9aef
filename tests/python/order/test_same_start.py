"""Files of one start, many of them copies of each other, give one answer in any order of arrival."""

import os
import random
from datetime import date, timedelta

import pytest

SUFFIXES = ["", " (1)", " (2)", "-v2", "_9", "_10", "_b"]
"""As people read them."""
BUILDS = 4
FEED = {"delivers": "changes", "key": "id", "columns": {"id": "varchar", "amt": "integer"}}


def files_of(chance, stem):
    """In source order, each name with its records. A start has its own keys, and three texts at most."""
    texts = [
        {f"{stem} {key}": chance.randrange(3) for key in chance.sample("abc", chance.randint(1, 3))}
        for _ in range(3)
    ]
    suffixes = sorted(chance.sample(SUFFIXES, chance.randint(2, 6)), key=SUFFIXES.index)
    return {f"{stem}{suffix}.csv": chance.choice(texts) for suffix in suffixes}


@pytest.mark.long
@pytest.mark.parametrize(
    "seed", range(1 + int(os.environ.get("TIEOUT_SEEDS", "0").rpartition("-")[2]) // 50)
)
def test_the_last_name_wins_whichever_copy_came_first(seed, project):
    chance = random.Random(seed)
    stems = [f"{date(2026, 3, 2) + timedelta(days=n):%Y-%m-%d}" for n in range(12)]
    stems += [f"{date(2025, month, 1):%B %Y}" for month in range(1, 5)]
    files = {name: rows for stem in stems for name, rows in files_of(chance, stem).items()}
    turns = {name: chance.randrange(BUILDS) for name in files}
    project.declare(f=FEED | {"publish": "fact"}, h=FEED | {"publish": "history"})

    for build in range(BUILDS):
        project.drop({
            f"{feed}_{name}": "id,amt\n" + "".join(f"{key},{amt}\n" for key, amt in rows.items())
            for name, rows in files.items() for feed in "fh" if turns[name] == build
        })  # fmt: skip
        project.build("--exclude-resource-type", "test")

        expected = {k: v for n, rows in files.items() if turns[n] <= build for k, v in rows.items()}
        assert dict(project.rows("select id, amt from fct_f")) == expected
        assert sorted(project.rows("select id, amt from dim_h where id is not null")) == sorted(
            expected.items()
        )
    assert project.values("select count(*) from ops.deliveries where status = 'duplicate'")[0] > 20
