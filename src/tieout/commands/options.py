"""Options that several commands share."""

import argparse
import json
import os
from collections.abc import Callable
from dataclasses import asdict, is_dataclass
from pathlib import Path
from typing import Any, TypeVar

from tieout.project.layout import Project

Data = TypeVar("Data")


def add_project_options(parser: argparse.ArgumentParser, reports: bool = True) -> None:
    parser.add_argument(
        "--project-dir", type=Path, metavar="DIR", help="the dbt project (default: this folder)"
    )
    parser.add_argument(
        "--profiles-dir", type=Path, metavar="DIR", help="the folder of profiles.yml"
    )
    parser.add_argument(
        "--profile", metavar="NAME", help="the dbt profile (default: the project's)"
    )
    parser.add_argument(
        "--target", "-t", metavar="NAME", help="the dbt target (default: the profile's)"
    )
    if reports:
        parser.add_argument(
            "--json", action="store_true", help="print JSON, with amounts as strings"
        )


def add_reload_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--reload", metavar="FILE", action="append", default=[],
        help="put an ok delivery through again: a file name, a delivery id, or a feed for all of its",
    )  # fmt: skip


def add_alert_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--alert", nargs="?", const="problems", choices=["problems", "always"],
        help="send the verdict to the URLs in TIEOUT_ALERT_URLS: on problems (the default), or always",
    )  # fmt: skip


def add_decision_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a file name or a delivery id")
    add_reason_options(parser, "the delivery")
    add_project_options(parser, reports=False)


def add_reason_options(parser: argparse.ArgumentParser, subject: str) -> None:
    parser.add_argument("--reason", required=True, help=f"why; kept with {subject}")
    parser.add_argument("--by", metavar="NAME", help="who decides (default: the login name)")


def project_of(args: argparse.Namespace) -> Project:
    if args.profile:
        os.environ["DBT_ENGINE_PROFILE"] = args.profile  # For this command, and for its dbt.
    return Project.find(args.project_dir, args.target, args.profiles_dir)


def show(args: argparse.Namespace, data: Data, render: Callable[[Data], list[str]]) -> None:
    if args.json:
        print_json(data)
    else:
        print("\n".join(render(data)).rstrip())


def print_json(data: object) -> None:
    def plain(value: Any) -> object:
        return asdict(value) if is_dataclass(value) and not isinstance(value, type) else str(value)

    print(json.dumps(data, indent=2, default=plain))
