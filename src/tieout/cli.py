"""The `tieout` command."""

import argparse
import os
import sys
from importlib import import_module

from tieout import __version__
from tieout.errors import TieoutError

COMMANDS = {
    "init": "tieout.commands.init",
    "draft": "tieout.draft.command",
    "check": "tieout.commands.check",
    "run": "tieout.commands.run",
    "status": "tieout.commands.status",
    "release": "tieout.commands.release",
    "discard": "tieout.commands.discard",
    "rebuild": "tieout.commands.rebuild",
    "window": "tieout.commands.window",
    "rebase": "tieout.commands.rebase",
    "plan": "tieout.commands.plan",
    "close": "tieout.commands.close",
    "explain": "tieout.commands.explain",
    "report": "tieout.commands.report",
    "diff": "tieout.commands.diff",
    "recount": "tieout.commands.recount",
    "trace": "tieout.commands.trace",
}
"""Each module has `add_arguments` and `run`, and leaves its slow imports to `run`."""


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="tieout",
        description="Load declared feeds with dbt, and account for every row and cent.",
        epilog="example:\n  tieout init && tieout run",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"tieout {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, module_name in COMMANDS.items():
        module = import_module(module_name)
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
