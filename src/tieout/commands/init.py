"""Set up this folder as a dbt project with tieout, and write the models of every declared feed.

Run it again after changing a declaration. It creates what is missing, and renews a feed's words for
dbt docs and its models of breaks, unless you have edited them. It also renews tieout_package/, the
copy of the dbt package that is committed with the project.

example:
  tieout init && tieout run
  tieout init --warehouse postgres --target prod
"""

import argparse
import os
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--project-dir", type=Path, default=Path(), metavar="DIR", help="the folder to set up"
    )
    parser.add_argument(
        "--warehouse", choices=["duckdb", "postgres"], help="for a new profile (default: duckdb)"
    )
    parser.add_argument(
        "--target", "-t", default="dev", metavar="NAME", help="its target's name (default: dev)"
    )


def run(args: argparse.Namespace) -> int:
    from tieout.declaration.files import read_declarations
    from tieout.project.layout import Project
    from tieout.project.scaffold import scaffold, stale_descriptions, target_text
    from tieout.text import printable

    root = args.project_dir.resolve()
    made = scaffold(root, args.warehouse or "duckdb", args.target)
    for path in made:
        print(f"{'wrote' if os.path.lexists(path) else 'deleted'} {os.path.relpath(path, root)}")
    if not made:
        print("Nothing was missing.")
    project = Project(root, args.target)
    is_there = (
        args.target in project.profile.get("outputs", {}) and project.engine == args.warehouse
    )
    if args.warehouse and root / "profiles.yml" not in made and not is_there:
        print(
            f"{project.profiles_dir / 'profiles.yml'} has a profile already. Put this under its "
            f"`outputs`:\n{target_text(args.warehouse, args.target)}"
        )
    for path, names in stale_descriptions(root).items():
        print(
            f"{os.path.relpath(path, root)} is behind the declaration in these words, columns or tests: "
            f"{printable(', '.join(names))}. Edit it, or delete it and run this again."
        )
    if read_declarations(root):
        print("Next: put files into inbox/ and run: tieout run")
    else:
        print("Next: load a first feed with: tieout add FILE")
    return 0
