"""Print docs/commands.md from the commands' own help."""

import argparse
import os

from tieout.cli import build_parser
from tieout.commands.options import add_project_options

HEAD = """\
# Commands

Exit status 1 means that the command found something wrong, and 2 that it could not do its work.
This page is each command's `--help`. To write it again, run
`python scripts/command_reference.py > docs/commands.md`.

These options are listed once. A command takes those that its usage line shows.

| Option | Meaning |
|---|---|
"""


def reference() -> str:
    os.environ["COLUMNS"] = "102"
    common = argparse.ArgumentParser()
    add_project_options(common)
    shared = {action.dest: action for action in common._actions}
    text = HEAD + "".join(
        f"| `{'`, `'.join(action.option_strings)}` | {action.help} |\n"
        for action in shared.values()
    )
    [commands] = (a for a in build_parser()._actions if isinstance(a, argparse._SubParsersAction))
    for name, parser in commands.choices.items():
        for group in parser._action_groups:
            group._group_actions = [a for a in group._group_actions if a.dest not in shared]
        text += f"\n## {name}\n\n```text\n{parser.format_help()}```\n"
    return text


if __name__ == "__main__":
    print(reference(), end="")
