"""The repository's own project, as someone who has just cloned it has it."""

import shutil

from harness import REPOSITORY, Project

from tieout.project.scaffold import scaffold

PARTS = ["dbt_project.yml", ".dbtignore", "macros", "models", "seeds", "snapshots", "tests/generic"]
WRITTEN_OUT = [
    "stg_work_orders",
    "fct_work_orders",
    "stg_technicians",
    "snap_technicians",
    "dim_technicians",
]


def clone_example(root):
    (root / "inbox").mkdir(parents=True)
    for part in PARTS:
        copy = shutil.copytree if (REPOSITORY / part).is_dir() else shutil.copyfile
        copy(REPOSITORY / part, root / part)
    shutil.copyfile(REPOSITORY / "profiles.yml.example", root / "profiles.yml")
    return Project(root)


def generated_files(root):
    """By name, the files that `tieout init` writes in `root` for the example's feeds."""
    (root / "models").mkdir(parents=True)
    shutil.copy(REPOSITORY / "models/field_service/_feeds.yml", root / "models")
    scaffold(root)
    paths = [*root.glob("models/feeds/*/*"), *root.glob("snapshots/*")]
    return {path.name: path.read_text() for path in paths}
