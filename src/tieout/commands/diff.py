"""Compare deliveries key by key, and say why they differ and who owns the cause.

Without A and B it compares the last 7 archived deliveries, pair by pair. It reads the archive, so
it works with the warehouse missing or locked. A name that was delivered more than once means the
latest; given as both A and B, it means the last two.

example:
  tieout diff work_orders
  tieout diff work_orders work_orders_2026-03-02.csv ~/resent.csv --vendor-note
"""

import argparse
import sys

from tieout.commands.options import add_project_options, print_json, project_of
from tieout.errors import TieoutError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("feed", metavar="FEED", help="a feed")
    for name, label in (("earlier", "A"), ("later", "B")):
        what = f"the {name} file: an archived name, a delivery id or a path"
        parser.add_argument(name, metavar=label, nargs="?", help=what)
    parser.add_argument("--vendor-note", action="store_true", help="print a message for the sender")
    add_project_options(parser)


def run(args: argparse.Namespace) -> int:
    from tieout.diff.render import pair_lines, vendor_note
    from tieout.diff.run import diff
    from tieout.diff.sides import named_sides, recent_sides

    if args.earlier is not None and args.later is None:
        raise TieoutError("Give two files to compare, or none for the last 7 deliveries.")
    project = project_of(args)
    manifest = project.manifest(args.feed)
    if args.earlier is None:
        sides = recent_sides(manifest)
    else:
        sides = named_sides(project.root, manifest, args.earlier, args.later)
    pairs = diff(project, manifest.feed, sides)
    if args.json:
        notes = [
            {"vendor_note": vendor_note(args.feed, [p])} if args.vendor_note else {} for p in pairs
        ]
        print_json([vars(pair) | note for pair, note in zip(pairs, notes, strict=True)])
    elif not pairs:
        print(f"{args.feed} has fewer than two deliveries, so there is nothing to compare.")
    elif not args.vendor_note:
        print("\n\n".join("\n".join(pair_lines(pair)) for pair in pairs))
    elif note := vendor_note(args.feed, pairs):
        print(note)
    else:
        print("The files show nothing to raise with the sender.", file=sys.stderr)
    return 0
