"""What the options of `dbt build` ask of landing, on a server, which has no `landed_<feed>` model."""

import argparse
import re
from dataclasses import dataclass
from typing import Any

import yaml

from tieout.declaration.feed import Feed
from tieout.errors import TieoutError
from tieout.project.dbt import invoke_dbt, with_advice
from tieout.project.layout import Project, dbt_setting

LOGS = "+tieout_open_items"
"""The package's views, which on DuckDB come before every `landed_<feed>`."""


def records_of(feed: str) -> str:
    """The node that a feed's models start from."""
    return f"source:landed.records_{feed}"


@dataclass(frozen=True)
class Selected:
    nodes: set[str] | None = None
    """The names of models, snapshots and sources. None stands for all."""
    excluded: frozenset[str] = frozenset()
    """The names that --exclude gave."""

    def builds(self, name: str) -> bool:
        return self.nodes is None or name in self.nodes

    def stages(self, feed: str) -> bool:
        return self.builds(f"stg_{feed}")

    def lands(self, feed: str) -> bool:
        """Landing lies between the package's views and the feed's staging."""
        if f"landed_{feed}" in self.excluded:
            return False
        is_between = self.builds("tieout_open_items") and self.stages(feed)
        return is_between or self.builds(f"landed.records_{feed}")


@dataclass(frozen=True)
class Options:
    select: list[str]
    exclude: list[str]
    selector: str | None
    others: list[str]
    """Those that choose no nodes."""
    variables: dict[str, Any]
    is_full_refresh: bool
    is_empty: bool
    of_listing: list[str]
    """Those of `others` that a selection can depend on."""

    @classmethod
    def of(cls, words: list[str]) -> "Options":
        parser = _parser()
        for names in (("--select", "-s", "--models", "--model", "-m"), ("--exclude",)):
            parser.add_argument(*names, nargs="*", action="extend", default=[])
        parser.add_argument("--selector", nargs="?")
        chosen, others = parser.parse_known_args(words)

        parser = _parser()
        for name in ("--vars", "--state", "--sample"):
            parser.add_argument(name, nargs="?", default=dbt_setting(name[2:].upper()))
        parser.add_argument("--full-refresh", "-f", action="store_true")
        parser.add_argument("--empty", action=argparse.BooleanOptionalAction)
        given = parser.parse_known_args(others)[0]

        return cls(
            chosen.select,
            chosen.exclude,
            chosen.selector,
            others,
            _variables(given.vars),
            given.full_refresh or _is_set("FULL_REFRESH"),
            bool(given.sample) or (_is_set("EMPTY") if given.empty is None else given.empty),
            _option("--vars", given.vars) + _option("--state", given.state),
        )

    def selection(self, feeds: list[Feed]) -> list[str]:
        """The options that choose nodes, in a server's terms."""
        select = [_translated(word, feeds) for word in self.select]
        return [
            *_option("--select", *select, LOGS if select != self.select else None),
            *_option("--exclude", *(_translated(word, feeds) for word in self.exclude)),
            *_option("--selector", self.selector),
        ]

    def listed(self, project: Project, selection: list[str]) -> Selected:
        if not selection:
            return Selected()
        kinds = ["--resource-types", "model", "snapshot", "source", "--output", "name"]
        outcome = invoke_dbt(project, ["ls", *kinds, *self.of_listing, *selection])
        if not outcome.success:
            raise TieoutError(f"dbt cannot read the project. {with_advice(str(outcome.exception))}")
        excluded = frozenset(word.strip("+") for word in " ".join(self.exclude).split())
        return Selected(set(outcome.result), excluded)


def _translated(word: str, feeds: list[Feed]) -> str:
    """`+landed_<feed>` also means the seed or model that the feed reads."""
    for feed in feeds:
        node = rf"landed_{re.escape(feed.name)}(?=[+,\s]|$)"
        if feed.table and not feed.reads_source and re.search(rf"\+{node}", word):
            word += f" +{feed.table_names[-1]}"
        word = re.sub(rf"(?<![^+@,\s]){node}", records_of(feed.name), word)
    return word


def _parser() -> argparse.ArgumentParser:
    return argparse.ArgumentParser("tieout run", add_help=False, allow_abbrev=False)


def _option(name: str, *values: str | None) -> list[str]:
    return [name, *filter(None, values)] if any(values) else []


def _is_set(flag: str) -> bool:
    return (dbt_setting(flag) or "").lower() in ("1", "true", "t", "yes", "y", "on")


def _variables(text: str | None) -> dict[str, Any]:
    try:
        variables = yaml.safe_load(text or "{}")
    except yaml.YAMLError as error:
        raise TieoutError(f"--vars is not valid YAML: {error}") from error
    if not isinstance(variables, dict):
        raise TieoutError("--vars should hold `name: value` settings.")
    return variables
