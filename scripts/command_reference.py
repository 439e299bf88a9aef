"""Print docs/commands.md from the commands' own help."""

import argparse
import os

from tieout.cli import build_parser

HEAD = """\
# Commands

Exit status 1 means that the command found something wrong, and 2 that it could not do its work.
This page is each command's `--help`. To write it again, run
`python scripts/command_reference.py > docs/commands.md`.
"""


def reference() -> str:
    os.environ["COLUMNS"] = "102"
    [commands] = (a for a in build_parser()._actions if isinstance(a, argparse._SubParsersAction))
    pages = (
        f"\n## {name}\n\n```text\n{p.format_help()}```\n" for name, p in commands.choices.items()
    )
    return HEAD + "".join(pages)


if __name__ == "__main__":
    print(reference(), end="")
