"""Create what a project lacks. Nothing that exists is overwritten."""

import re
from pathlib import Path

import yaml

from tieout.declaration.files import read_declarations
from tieout.declaration.validate import validate
from tieout.errors import TieoutError
from tieout.project.layout import Project, read_yaml
from tieout.project.link import LINK, installed_path, link_package, packages_of
from tieout.project.models import model_files, snapshot_files

_PROJECT = """\
name: {name}
profile: {name}

flags:
  send_anonymous_usage_stats: false
"""

_PROFILE = """\
{name}:
  target: dev
  outputs:
    dev:
      type: duckdb
      # Beside this file, wherever dbt is started.
      path: "{{{{ flags.PROFILES_DIR }}}}/warehouse.duckdb"
      schema: main
      threads: 2
"""

_SNAPSHOT_HOOK = """\
{#- Lets tieout's snapshots skip history that a load does not touch. Results are the same without it. -#}
{% macro duckdb__snapshot_staging_table(strategy, source_sql, target_relation) %}
    {{ return(tieout.snapshot_staging_table(strategy, source_sql, target_relation)) }}
{% endmacro %}
"""

_IGNORED = [
    "/inbox/",
    "/archive/",
    "*.duckdb",
    "*.duckdb.*",
    "/profiles.yml",
    ".user.yml",
    "/.tieout/",
    "/report.html",
    "target/",
    "logs/",
    "dbt_packages/",
]


def scaffold(root: Path) -> list[Path]:
    """Gives the files and folders that were created or added to."""
    feeds = validate(read_declarations(root))
    name = re.sub(r"\W", "_", root.name, flags=re.ASCII).lower()
    # The package's own names would show its example, and dbt refuses a leading digit.
    name = name if re.fullmatch(r"(?!tieout|dbt$)[a-z]\w*", name) else f"feeds_{name}"
    made = _create(root / "dbt_project.yml", _PROJECT.format(name=name))
    project = Project(root)
    if not project.profile:
        made += _append(
            root / "profiles.yml", _PROFILE.format(name=project.settings.get("profile", name))
        )
    if project.settings.get("name") != "tieout":
        made += _add_package(project) + link_package(project)
        ignored = _text(root / ".gitignore").splitlines()
        made += _append(
            root / ".gitignore", "".join(f"{line}\n" for line in _IGNORED if line not in ignored)
        )

    models, snapshots, macros = (_folders(project, kind) for kind in ("model", "snapshot", "macro"))
    for folder in (root / "inbox", models[0]):
        if not folder.exists():
            folder.mkdir(parents=True)
            made.append(folder)
    # A model may have been moved, or written out by hand.
    present = {path.name for folder in models + snapshots for path in folder.rglob("*")}
    for feed in feeds:
        files = {models[0] / "feeds" / feed.name / n: text for n, text in model_files(feed).items()}
        files |= {snapshots[0] / n: text for n, text in snapshot_files(feed).items()}
        for path, text in files.items():
            made += [] if path.name in present else _create(path, text)
    overrides = (path for folder in macros for path in folder.rglob("*.sql"))
    if (
        project.settings.get("name") != "tieout"
        and any(f.publish == "history" for f in feeds)
        and not any("__snapshot_staging_table" in _text(p) for p in overrides)
    ):
        made += _create(macros[0] / "tieout_snapshots.sql", _SNAPSHOT_HOOK)
    return made


def _add_package(project: Project) -> list[Path]:
    path, packages = packages_of(project)
    installed = installed_path(project)
    if any("tieout" in str(entry) for entry in packages) or (
        installed.exists() and not installed.is_symlink()
    ):
        return []
    text = _text(path)
    indent = re.search(r"^( *)- ", text, re.MULTILINE)
    entry = f"{indent[1] if indent else '  '}- local: {LINK}\n"
    entry = entry if "packages" in read_yaml(path) else f"packages:\n{entry}"
    try:
        fits = yaml.safe_load(f"{text}\n{entry}")["packages"] == [*packages, {"local": LINK}]
    except yaml.YAMLError:
        fits = False
    if not fits:
        raise TieoutError(f"Add `- local: {LINK}` to the packages in {path}, and run this again.")
    return _append(path, entry)


def _folders(project: Project, kind: str) -> list[Path]:
    names = [name for name in project.settings.get(f"{kind}-paths", []) if "{{" not in name]
    if project.settings.get("name") == "tieout" and kind == "model":
        names = ["models/field_service"]
    return [project.root / name for name in names or [f"{kind}s"]]


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace") if path.exists() else ""


def _create(path: Path, text: str) -> list[Path]:
    return [] if path.exists() else _append(path, text)


def _append(path: Path, text: str) -> list[Path]:
    if not text:
        return []
    path.parent.mkdir(parents=True, exist_ok=True)
    ends_mid_line = _text(path)[-1:] not in ("", "\n")
    with path.open("a", encoding="utf-8") as file:
        file.write("\n" * ends_mid_line + text)
    return [path]
