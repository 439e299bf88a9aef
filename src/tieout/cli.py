"""The `tieout` command."""

import argparse
import os
import sys
from importlib import import_module

from tieout import __version__
from tieout.errors import TieoutError

COMMANDS = (
    *("add", "init", "draft", "check", "land", "run", "status", "release", "discard", "correct"),
    *("rebuild", "rows", "trace", "diff", "recount", "breaks", "close", "explain", "report"),
    *("window", "rebase", "plan", "adopt", "upgrade"),
)
"""Modules of tieout.commands. Each has `add_arguments` and `run`, and leaves its slow imports to `run`."""


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="tieout",
        description="Load declared feeds with dbt, and account for every row and cent.",
        epilog="example:\n  tieout add orders_2026-03-02.csv",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"tieout {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name in COMMANDS:
        module = import_module(f"tieout.commands.{name}")
        description = module.__doc__ or ""
        command = commands.add_parser(
            name,
            help=description.splitlines()[0],
            description=description,
            allow_abbrev=False,
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def main(argv: list[str] | None = None) -> int:
    parser = build_parser()
    args, unknown = parser.parse_known_args(argv)
    if "run" not in args:
        parser.print_help(sys.stderr)
        return 2
    if "dbt_options" in args:
        args.dbt_options = unknown
    elif unknown:
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    try:
        return int(args.run(args))
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (TieoutError, OSError) as error:
        print(f"tieout: {error}", file=sys.stderr)
        return 2
    finally:
        from tieout.archive.copies import remove_copies

        remove_copies()
