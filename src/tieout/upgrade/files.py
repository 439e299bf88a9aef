"""Bring the files that `tieout init` wrote under 0.1 and 0.2 to this release. An edited one stays."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from tieout import __version__
from tieout.caches import write_whole
from tieout.declaration.feed import Feed
from tieout.errors import TieoutError
from tieout.project.layout import Project, read_yaml
from tieout.project.models import model_files
from tieout.project.package import COPY, FORMER_LINK, installed_path, package_folder, packages_of
from tieout.project.properties import Source, control_line, description, landing_properties
from tieout.project.scaffold import add_feed_files, add_package, code_files, feeds_of

GONE = ("outcomes", "judged", "records")
"""The models of a feed whose work is now landing's."""

_STEP = """
from typing import Any
def model(dbt: Any, session: Any) -> Any:
    from tieout.steps import {step}
    dbt.config(materialized="tieout_step")
    return {step}(session, "{feed}")
def depends_on(dbt: Any) -> None:
    # dbt reads this for the graph. It is never called.
    {inputs}
"""
_ABOUT = r"""    description: '\{\{ doc\("tieout_\w+"\) \}\} The key and the rules .+ `.+`\.'\n"""
_COLOUR = r'    config: \{docs: \{node_color: "#[0-9a-f]{6}"\}\}\n'
_TEST = r'      - tieout\.\w+: \{name: \w+, arguments: \{feed: "\w+"\}\}\n'
_COLUMN = r"      - \{name: .+(?:\n+    [^ \n].*)*\}\n"
_BODY = (
    rf"{_ABOUT}(?:{_COLOUR})?(?:    data_tests:\n(?:{_TEST})+)?(?:    columns:\n(?:{_COLUMN})+)?\n?"
)


@dataclass
class Edits:
    """Paths are relative to the project."""

    written: list[str] = field(default_factory=list)
    deleted: list[str] = field(default_factory=list)
    to_do: dict[str, list[str]] = field(default_factory=dict)
    """By file, what its author must do before the upgrade can go on."""


class Files:
    """Making one changes nothing."""

    def __init__(self, project: Project) -> None:
        _check_package(project)
        self.project, self.feeds, self.edits = project, feeds_of(project.root), Edits()
        self._new: dict[Path, str | None] = {}
        self._texts = {path: _text(path) for path in _sources(project)}
        code = code_files(project)
        for feed, source in self.feeds:
            self._plan_models(feed, source, code)
            self._plan_properties(feed)
        macros = "".join(map(_text, package_folder().glob("macros/**/*.sql")))
        known = set(re.findall(r"macro (\w+)", macros))
        for path, text in self._texts.items():
            if path not in self._new and self._name(path) not in self.edits.to_do:
                for advice in _dead_ends(text, [feed.name for feed, _ in self.feeds], known, code):
                    self._ask(path, advice)

    def rewrite(self) -> None:
        for path, text in self._new.items():
            if text is None:
                path.unlink()
                self.edits.deleted.append(self._name(path))
            else:
                write_whole(path.resolve(), text.encode(), like=[path])
                self.edits.written.append(self._name(path))
        added = [] if self.project.is_package else add_package(self.project)
        added += add_feed_files(self.project, self.feeds)
        self.edits.written += map(self._name, dict.fromkeys(added))

    def _plan_models(self, feed: Feed, source: Source, code: dict[str, Path]) -> None:
        name = feed.name
        generated = {
            "outcomes": f"{{{{ tieout.outcomes('{name}') }}}}",
            "records": f"{{{{ tieout.records('{name}') }}}}",
            "judged": _STEP.format(step="judge", feed=name, inputs=f'dbt.ref("outcomes_{name}")'),
        }
        for prefix in GONE:
            if (path := code.get(f"{prefix}_{name}")) and _is_same(_text(path), generated[prefix]):
                self._new[path] = None
            elif path and re.search(r"tieout\.(outcomes|records|steps)", _text(path)):
                self._ask(
                    path,
                    "Delete this file. Landing does its work now. Declare any rule or column that "
                    f"you added here on the source {source.name}.{name}.",
                )
        if (path := code.get(f"landed_{name}")) and "tieout_step" in _text(path):
            if any(_is_same(_text(path), text) for text in _landed_forms(feed, source)):
                self._new[path] = model_files(feed, source.name)[path.name]
            else:
                self._ask(path, 'Change materialized="tieout_step" to materialized="table".')
                self._ask(path, 'Change the ref to "tieout_feeds" into one to "tieout_open_items".')

    def _plan_properties(self, feed: Feed) -> None:
        """A generated file differs in its first four entries, its descriptions and a dimension's tests."""
        name, landing = feed.name, landing_properties(feed)
        head = "".join(
            rf"  - name: {p}_{name}\n{_ABOUT}(?:{_COLOUR})?\n" for p in ("landed", *GONE)
        )
        test = control_line("matches_history", feed)
        rest = rf"(?:(?:snapshots:\n)?  - name: \w+_{name}\n{_BODY})+"
        described = {
            path: text
            for path, text in self._texts.items()
            if path.suffix in (".yml", ".yaml") and re.search(rf"name: *['\"]?\w+_{name}\b", text)
        }
        for path, text in described.items():
            if found := re.fullmatch(f"models:\n{head}({rest})", text):
                ending = "\r\n" if b"\r\n" in path.read_bytes() else "\n"
                tested = re.sub(
                    r"(?m)^.* tieout\.no_overlapping_versions:.*\n", rf"\g<0>{test}\n", found[1]
                )
                self._new[path] = (landing + _in_words(tested, feed)).replace("\n", ending)
                return
        is_landed = any(f"records_{name}" in _landed_tables(path) for path in described)
        for path in described:
            entries = [str(model.get("name")) for model in read_yaml(path).get("models") or []]
            old = [f"{prefix}_{name}" for prefix in GONE] + [f"landed_{name}"] * (not is_landed)
            if old := [entry for entry in entries if entry in old]:
                self._ask(path, f"Under `models:`, delete the entries {', '.join(old)}.")
            if not is_landed and f"audit_{name}" in entries:
                self._ask(
                    path,
                    "Add this source and this model. Where the file has `sources:` or `models:` "
                    f"already, add to that list.\n{landing.rstrip()}",
                )
            if not is_landed and f"dim_{name}" in entries:
                self._ask(path, f"Add this to the data_tests of dim_{name}.\n{test}")

    def _ask(self, path: Path, advice: str) -> None:
        self.edits.to_do.setdefault(self._name(path), []).append(advice)

    def _name(self, path: Path) -> str:
        root = self.project.root
        return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()


def _check_package(project: Project) -> None:
    """The project's own copy is renewed along with its other files."""
    installed, packages = installed_path(project), packages_of(project)[1]
    is_own = installed.is_symlink() and any({"local": p} in packages for p in (COPY, FORMER_LINK))
    version = read_yaml(installed / "dbt_project.yml").get("version", __version__)
    if version != __version__ and not is_own:
        raise TieoutError(
            f"tieout's dbt package is version {version}, but its Python part is {__version__}. "
            "Nothing was changed. Name this release in packages.yml, run `dbt deps`, and run this again."
        )


def _sources(project: Project) -> list[Path]:
    """The files that may name a model or a macro."""
    kinds = ["model", "snapshot"] + ["macro", "test"] * (not project.is_package)
    folders = [folder for kind in kinds for folder in project.folders(kind)]
    folders += [project.root / f for f in project.settings.get("analysis-paths", ["analyses"])]
    paths = {path for folder in folders for path in folder.rglob("[!.#~]*")}
    paths |= {project.root / "dbt_project.yml", project.root / "selectors.yml"}
    return sorted(p for p in paths if p.suffix in (".sql", ".py", ".yml", ".yaml") and p.is_file())


def _dead_ends(
    text: str, feeds: list[str], macros: set[str], code: dict[str, Path]
) -> Iterator[str]:
    """What to do about each thing that a text uses and this release lacks."""
    text = re.sub(r"(?s)\{#.*?#\}", "", text)
    if gone := sorted(set(re.findall(r"(?<![\w.])tieout\.(\w+)\(", text)) - macros):
        yield (
            f"It calls {', '.join(f'tieout.{name}' for name in gone)}, which this release lacks. If "
            "this is a feed's model, move it out of the project. The upgrade then writes it anew, "
            "and you can make your change in that. Otherwise, remove those calls."
        )
    if kind := re.search(r"materialized\W+(tieout_(view|table))\b", text):
        yield f"Change the materialization {kind[1]} to {kind[2]}."
    for prefix, feed in ((prefix, feed) for feed in feeds for prefix in GONE):
        name = f"{prefix}_{feed}"
        is_own = name in code and not re.search(r"tieout\.(outc|reco|steps)", _text(code[name]))
        used = re.search(rf"""\b(ref|input)\((\s*['"]\w+['"]\s*,)?\s*['"]{name}['"]\s*\)""", text)
        if used and not is_own:
            yield f"Change {used[0]} to " + {
                "records": f"source('landed', '{name}'), and add a ref to stg_{feed} so that it "
                "runs after landing. In SQL that is the line: "
                f"-- depends_on: {{{{ ref('stg_{feed}') }}}}",
                "outcomes": f"ref('audit_{feed}'), which has each record's file, line and outcome.",
                "judged": f"ref('stg_{feed}') to run after landing. ops.deliveries has the verdicts.",
            }[prefix]  # fmt: skip


def _landed_forms(feed: Feed, source: Source) -> Iterator[str]:
    """The source and the table may each have been declared since the file was written."""
    names = ", ".join(f'"{name}"' for name in feed.table_names) if feed.table else ""
    for origin in ("", f'dbt.source({json.dumps(source.name, ensure_ascii=False)}, "{feed.name}")'):
        for table in ("", f"dbt.source({names})", f"dbt.ref({names})"):
            inputs = f'dbt.ref("tieout", "tieout_feeds") {origin} {table}'
            yield _STEP.format(step="land", feed=feed.name, inputs=inputs)


def _landed_tables(path: Path) -> list[str]:
    sources = [s for s in read_yaml(path).get("sources") or [] if s.get("name") == "landed"]
    return [table.get("name") for source in sources for table in source.get("tables") or []]


def _in_words(entries: str, feed: Feed) -> str:
    return re.sub(
        rf"(name: ([a-z]+)_{feed.name}\n){_ABOUT}",
        lambda found: f"{found[1]}    description: {description(found[2], feed)}\n",
        entries,
    )


def _is_same(text: str, other: str) -> bool:
    """A formatter's work is no edit."""
    return "".join(text.replace("'", '"').split()) == "".join(other.replace("'", '"').split())


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")
