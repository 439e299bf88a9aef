"""Sign a period of a fact: its rows and totals, and the deliveries and rules behind them.

The close is stored in the archive and never changes. Closing again makes a new revision. It
refuses while the feed, or one that it looks up, has a blocking item or a file that waits. It
exits 1, and signs nothing, if an outside figure does not tie.

With --pack it also writes an evidence pack. Without --by, that is of an earlier close.

example:
  tieout close work_orders 2026-03 --by controller --expect revenue=1005.00
  tieout close ledger FY26-P03 --from 2026-02-22 --to 2026-03-28 --group account --by controller
  tieout close work_orders 2026-03 --revision 1 --pack march.zip
"""

import argparse
from dataclasses import asdict
from pathlib import Path

from tieout.commands.options import add_project_options, print_json, project_of, show
from tieout.errors import TieoutError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("feed", metavar="FEED", help="a fact with a business date")
    parser.add_argument(
        "period", metavar="PERIOD", help="2026-03, 2026-Q1, or any name with --from and --to"
    )
    parser.add_argument("--from", dest="first", metavar="DATE", help="the first business date")
    parser.add_argument("--to", dest="last", metavar="DATE", help="the last business date")
    parser.add_argument(
        "--group", metavar="COLUMN", action="append", default=[],
        help="sign the totals by this column too (default: as the revision before)",
    )  # fmt: skip
    parser.add_argument("--by", metavar="NAME", help="who signs")
    parser.add_argument(
        "--expect", metavar="TOTAL=AMOUNT", action="append", default=[],
        help="an outside figure, which must equal the published, rejected and excluded amounts "
        "together; with currencies, TOTAL:USD=AMOUNT",
    )  # fmt: skip
    parser.add_argument(
        "--accept-breaks",
        metavar="REASON",
        help="sign a period that does not reconcile, and say why",
    )
    parser.add_argument(
        "--pack", metavar="FILE.zip", type=Path,
        help="write the signed rows, their sources and checksums to this new file",
    )  # fmt: skip
    parser.add_argument(
        "--revision", metavar="N", type=int, help="the earlier close to pack (default: the latest)"
    )
    add_project_options(parser)


def run(args: argparse.Namespace) -> int:
    from tieout.packs.write import check_destination

    if args.pack:
        check_destination(args.pack)
    if args.by is not None and args.revision is not None:
        raise TieoutError(
            "--by signs a new revision, and --revision packs an old one. Give only one."
        )
    if args.by is not None:
        return _sign(args)
    if not args.pack or any([args.first, args.last, args.group, args.expect, args.accept_breaks]):
        raise TieoutError("Say who signs, with --by. To pack an earlier close, give only --pack.")
    return _pack_earlier(args)


def _pack_earlier(args: argparse.Namespace) -> int:
    from tieout.closes.record import close_of, closes_of
    from tieout.packs.write import packed_lines, write_pack

    project = project_of(args)
    close = close_of(closes_of(project.manifest(args.feed).store), args.period, args.revision)
    show(args, write_pack(project.archive, close, args.pack), packed_lines)
    return 0


def _sign(args: argparse.Namespace) -> int:
    from tieout.closing.lines import signing_lines
    from tieout.closing.request import Request
    from tieout.closing.sign import sign
    from tieout.health.inspection import is_sound, keep_sound
    from tieout.packs.write import pack_signed, packed_lines
    from tieout.report.write import refresh_report

    project = project_of(args)
    project.access.insist_on_owning()
    request = Request(
        args.period, args.by, args.first, args.last, args.group, args.expect, args.accept_breaks
    )
    was_sound = is_sound(project)
    signing = sign(project, args.feed, request)
    if was_sound:  # A close writes to no fact or dimension.
        keep_sound(project)
    if signing.is_signed:
        refresh_report(project)
    is_packed = args.pack and signing.is_signed
    pack = pack_signed(project.archive, signing.close, args.pack) if is_packed else None
    if args.json:
        print_json({"is_signed": signing.is_signed, **asdict(signing.close), "pack": pack})
    else:
        print("\n".join(signing_lines(signing) + (packed_lines(pack) if pack else [])))
    return 0 if signing.is_signed else 1
