"""The repository's own project, as someone who has just cloned it has it."""

import shutil

from harness import REPOSITORY, Project

PARTS = ["dbt_project.yml", ".dbtignore", "macros", "models", "seeds", "snapshots", "tests/generic"]


def clone_example(root):
    (root / "inbox").mkdir(parents=True)
    for part in PARTS:
        copy = shutil.copytree if (REPOSITORY / part).is_dir() else shutil.copyfile
        copy(REPOSITORY / part, root / part)
    shutil.copyfile(REPOSITORY / "profiles.yml.example", root / "profiles.yml")
    return Project(root)
