"""Make this target the owner of the archive that it is pointed at.

From then on the former owner only reads it. Stop that target's scheduled builds first.

example:
  tieout adopt --target live --reason "prod is now called live"
"""

import argparse

from tieout.commands.options import add_project_options, add_reason_options, project_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_reason_options(parser, "the archive")
    add_project_options(parser, reports=False)


def run(args: argparse.Namespace) -> int:
    from tieout.operate.decisions import adopt

    access = adopt(project_of(args), args.reason, args.by)
    print(f"The archive {access.root} now belongs to {access.target}. Next: tieout run")
    return 0
