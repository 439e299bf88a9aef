"""Set up this folder as a dbt project with tieout, and write the models of every declared feed.

Run it again after changing a declaration. It creates what is missing, and renews a feed's words for
dbt docs and its models of breaks, unless you have edited them.

example:
  tieout init && tieout run
"""

import argparse
import os
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--project-dir", type=Path, default=Path(), metavar="DIR", help="the folder to set up"
    )


def run(args: argparse.Namespace) -> int:
    from tieout.declaration.files import read_declarations
    from tieout.project.scaffold import scaffold, stale_descriptions
    from tieout.text import printable

    root = args.project_dir.resolve()
    made = scaffold(root)
    for path in made:
        print(f"{'wrote' if os.path.lexists(path) else 'deleted'} {os.path.relpath(path, root)}")
    if not made:
        print("Nothing was missing.")
    for path, names in stale_descriptions(root).items():
        print(
            f"{os.path.relpath(path, root)} is behind the declaration in these words, columns or tests: "
            f"{printable(', '.join(names))}. Edit it, or delete it and run this again."
        )
    if read_declarations(root):
        print("Next: put files into inbox/ and run: tieout run")
    else:
        print(
            "Next: declare a feed with `tieout draft FILE > models/NAME.yml`, then run `tieout init` again."
        )
    return 0
