"""Create what a project lacks. Nothing that a person wrote or edited is overwritten."""

import json
import os
import re
from pathlib import Path

import yaml

from tieout.caches import write_whole
from tieout.declaration.feed import Feed
from tieout.declaration.files import read_declarations
from tieout.declaration.validate import validate
from tieout.errors import TieoutError
from tieout.intake.inbox import inbox_folders
from tieout.project.derived import renew_derived
from tieout.project.layout import Project, dbt_setting, read_yaml
from tieout.project.models import model_files, snapshot_files
from tieout.project.package import COPY, FORMER_LINK, install_package, installed_path, packages_of
from tieout.project.properties import Source, properties, undescribed

_PROJECT = """\
name: {name}
profile: {name}

flags:
  send_anonymous_usage_stats: false
"""

_PROFILE = """\
{name}:
  target: {target}
  outputs:
{output}"""

_OUTPUTS = {
    "duckdb": """\
      # Beside this file, wherever dbt is started. dbt's new parser has no `flags` here.
      path: "{{ flags.PROFILES_DIR if flags is defined else '.' }}/warehouse.duckdb"
""",
    "postgres": """\
      host: "{{ env_var('PGHOST', '127.0.0.1') }}"
      port: "{{ env_var('PGPORT', '5432') | as_number }}"
      dbname: "{{ env_var('PGDATABASE') }}"
      user: "{{ env_var('PGUSER') }}"
      # dbt keeps a variable with this prefix out of its logs.
      password: "{{ env_var('DBT_ENV_SECRET_PGPASSWORD') }}"
""",
}

_SNAPSHOT_HOOK = """\
{% macro ENGINE__snapshot_staging_table(strategy, source_sql, target_relation) %}
    {{ return(tieout.snapshot_staging_table(strategy, source_sql, target_relation)) }}
{% endmacro %}
"""
_BEFORE_SNAPSHOT_HOOK = {
    "duckdb": "{#- Lets tieout's snapshots skip history that a load does not touch. "
    "Results are the same without it. -#}\n",
    "postgres": "\n",
}

_STRATEGY_HOOK = """\
{#- tieout's incremental strategy, since dbt looks for one in no package. It also turns on tieout's logs. -#}
{% macro get_incremental_tieout_merge_sql(arguments) %}
    {{ return(tieout.merge_by_key(arguments)) }}
{% endmacro %}
"""

_SCHEMA_HOOK = """\
{#- dbt's own rule. With it here, tieout's logs are in <schema>_ops, so targets can share a database. -#}
{% macro generate_schema_name(custom_schema_name, node) %}
    {{ return(dbt.default__generate_schema_name(custom_schema_name, node)) }}
{% endmacro %}
"""
_SELECTORS = """\
selectors:
  - name: scheduled_load
    description: For `tieout run`. Every feed, what is built on it, what those need, and their data tests.
    definition:
      union:
        - {method: fqn, value: tieout_feeds, childrens_parents: true}
        - exclude:
            - {method: resource_type, value: unit_test}

  - name: monthly_audit
    description: For `dbt test`, which reads whole tables. Every test from the feeds onwards.
    definition: {method: fqn, value: tieout_feeds, children: true}
"""

# dbt docs open the graph only as the page loads, which `?graph` makes it do.
_OVERVIEW = """\
{% docs __overview__ %}
# Feeds

Each feed is archived, checked record by record, and published only if its controls pass.

- A feed's key, ranking, rules and totals are told in words on the page of its table, `fct_<feed>` or
  `dim_<feed>`. Search for the feed's name to find it.
- [Open the lineage graph](?graph#!/overview?g_v=1&g_e=tag:tieout_ops), and later with the round button at
  the bottom right. It runs from each feed's source (green) through landing (brown) and staging (blue) to
  its table (navy), rejected and held records (red) and audit (purple).
- [How a feed is loaded](#!/overview/tieout) explains each step.
{% enddocs %}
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


# Folder names that YAML reads as other than text, or that dbt keeps for itself.
_TAKEN_NAME = re.compile(
    r"tieout.*|dbt|dbt_duckdb|true|false|yes|no|on|off|null|adapter|api|column|config|context|"
    r"database|env|exceptions|execute|flags|graph|log|model|modules|range|ref|render|return|"
    r"schema|set|source|sql|target|this|var|write|zip"
)


def scaffold(root: Path, engine: str = "duckdb", target: str = "dev") -> list[Path]:
    """Gives the files and folders that were created, changed or deleted. A new profile has that target."""
    feeds = feeds_of(root)
    _feed_files(Project(root), feeds)  # A name that is taken stops it before anything is made.
    code = code_files(Project(root))
    if any("tieout_step" in _text(code[n]) for f, _ in feeds if (n := f"landed_{f.name}") in code):
        raise TieoutError("An earlier tieout wrote this project's models. Run: tieout upgrade")
    is_new = not (root / "dbt_project.yml").exists()
    made = _add_project(root, engine, target)
    project = Project(root)
    if not project.is_package:
        made += add_package(project)
        ignored = _text(root / ".gitignore").splitlines()
        made += _append(
            root / ".gitignore", "".join(f"{line}\n" for line in _IGNORED if line not in ignored)
        )
        made += _create(root / "selectors.yml", _SELECTORS)
    inboxes = inbox_folders(root, [feed for feed, _ in feeds if "{{" not in (feed.files or "")])
    # Any other may be a mount that is not there now, and an empty folder would hide that.
    own = sorted(folder for folder in inboxes if root in folder.resolve().parents)
    for folder in (root / "inbox", *own, project.folders("model")[0]):
        if not os.path.lexists(folder):
            folder.mkdir(parents=True)
            made.append(folder)
    if is_new and not any("__overview__" in _text(page) for page in root.glob("models/**/*.md")):
        made += _create(root / "models/overview.md", _OVERVIEW)
    made += add_feed_files(project, feeds)
    # Later there may be logs, which would have to move.
    is_first = project.folders("macro")[0] / "tieout_merge.sql" in made
    if is_first and _shares_a_database(project) and "dispatch" not in project.settings:
        made += _add_macro(project, "tieout_schemas.sql", "generate_schema_name", _SCHEMA_HOOK)
    return list(dict.fromkeys(made))


def add_feed_files(project: Project, feeds: list[tuple[Feed, Source]]) -> list[Path]:
    """The models and macros that the feeds need and the project lacks."""
    files, made = _feed_files(project, feeds), []
    if not project.is_package:
        made += _add_macro(project, "tieout_merge.sql", "_tieout_merge_sql", _STRATEGY_HOOK)
        if any(feed.publish == "history" for feed, _ in feeds):
            for engine, before in _BEFORE_SNAPSHOT_HOOK.items():
                name = f"({engine}|default)__snapshot_staging_table"
                text = before + _SNAPSHOT_HOOK.replace("ENGINE", engine)
                made += _add_macro(project, "tieout_snapshots.sql", name, text)
    made += [path for target, text in files.items() for path in _create(target, text)]
    homes = {name: path.parent for name, path in _properties_files(project).items()}
    return made + renew_derived(project, homes)


def add_package(project: Project) -> list[Path]:
    """Unless the project has tieout's dbt package from elsewhere, such as git."""
    path, packages = packages_of(project)
    if {"local": FORMER_LINK} in packages:
        text = path.read_bytes().replace(FORMER_LINK.encode(), COPY.encode())
        write_whole(path.resolve(), text, like=[path])
        return [path, *install_package(project)]
    return _list_package(project) + install_package(project)


def target_text(engine: str, target: str) -> str:
    """What stands for a new target under a profile's `outputs`."""
    head = f"    {_scalar(target)}:\n      type: {engine}\n"
    return f"{head}{_OUTPUTS[engine]}      schema: main\n      threads: 2\n"


def code_files(project: Project) -> dict[str, Path]:
    """By name, the project's models and snapshots."""
    folders = project.folders("model") + project.folders("snapshot")
    present = (path for folder in folders for path in folder.rglob("*"))
    return {path.stem: path for path in present if path.suffix in (".sql", ".py")}


def stale_descriptions(root: Path) -> dict[Path, list[str]]:
    """By properties file, the columns and tests that it lacks or describes otherwise."""
    described = _properties_files(Project(root))
    stale: dict[Path, list[str]] = {}
    for feed, source in feeds_of(root):
        if (path := described.get(feed.name)) and (names := undescribed(feed, source, path)):
            stale.setdefault(path, []).extend(names)
    return stale


def feeds_of(root: Path) -> list[tuple[Feed, Source]]:
    declarations = read_declarations(root)
    feeds = validate(declarations)
    paths = {declared["name"]: root / declared["path"] for declared in declarations}
    documents = {path: read_yaml(path) for path in set(paths.values())}
    return [(feed, Source.of(documents[paths[feed.name]], feed.name)) for feed in feeds]


def _shares_a_database(project: Project) -> bool:
    """Whether two targets differ in their schema, and not in where that is."""
    outputs = project.profile.get("outputs", {}).values()
    where = ("type", "host", "port", "dbname", "database", "path")
    places = {(str([*map(output.get, where)]), output.get("schema")) for output in outputs}
    return len({database for database, _ in places}) < len(places)


def _properties_files(project: Project) -> dict[str, Path]:
    """By feed, the file that describes its models."""
    folders = project.folders("model") + project.folders("snapshot")
    return {
        feed: path
        for folder in folders
        for path in folder.rglob("*")
        if path.suffix in (".yml", ".yaml")
        for feed in re.findall(r"""name: *["']?audit_(\w+)""", _text(path))
    }


def _add_project(root: Path, engine: str, target: str) -> list[Path]:
    name = re.sub(r"\W", "_", root.name, flags=re.ASCII).lower()
    name = name if name[:1].isalpha() and not _TAKEN_NAME.fullmatch(name) else f"feeds_{name}"
    made = _create(root / "dbt_project.yml", _PROJECT.format(name=name))
    project = Project(root)
    profile, profiles = project.profile_name or name, root / "profiles.yml"
    # A new project never borrows another's profile that happens to have its name.
    if (made or not project.profile) and profile not in read_yaml(profiles):
        output = target_text(engine, target)
        text = _PROFILE.format(name=profile, target=_scalar(target), output=output)
        made += _append(profiles, text)
    return made


def _scalar(text: str) -> str:
    return text if text.isalnum() and _reads_as(text, text) else json.dumps(text)


def _feed_files(project: Project, feeds: list[tuple[Feed, Source]]) -> dict[Path, str]:
    """Those that the project lacks. A model may have been moved, or written out by hand."""
    models, snapshots = project.folders("model"), project.folders("snapshot")
    code, described = code_files(project), _properties_files(project)
    lacking = {}
    _check_other_sides(feeds)
    for feed, source in feeds:
        own = model_files(feed, source.name) | {f"_{feed.name}.yml": properties(feed, source)}
        files = {models[0] / "feeds" / feed.name / n: text for n, text in own.items()}
        files |= {snapshots[0] / n: text for n, text in snapshot_files(feed).items()}
        for path, text in files.items():
            if path.suffix == ".yml":
                if feed.name not in described:
                    lacking[path.with_stem(f"{path.stem}_models") if path.exists() else path] = text
            elif path.stem not in code:
                lacking[path] = text
            elif "tieout" not in _text(code[path.stem]):
                raise TieoutError(
                    f"The feed {feed.name} needs a model named {path.stem}, and {code[path.stem]} "
                    "has that name already. Rename that model or the feed, and run this again."
                )
    return lacking


def _check_other_sides(feeds: list[tuple[Feed, Source]]) -> None:
    declaring = {(source.name, f.name): f for f, source in feeds if not f.reads_source}
    for one in (one for feed, _ in feeds for one in feed.reconcile.values() if one.reads_source):
        if other := declaring.get((one.other_names[0], one.other_names[1])):
            raise TieoutError(
                f"{one.other} declares a feed, and does not hold its rows. For {one.model}, write "
                f"`with: ref('{other.published_table}')`, and run this again."
            )


def _add_macro(project: Project, file_name: str, name: str, text: str) -> list[Path]:
    macros = project.folders("macro")
    if any(re.search(name, _text(path)) for folder in macros for path in folder.rglob("*.sql")):
        return []
    # dbt's saved parse would not show the package's models that the project has this macro now.
    saved = dbt_setting("TARGET_PATH") or project.settings.get("target-path", "target")
    (project.root / saved / "partial_parse.msgpack").unlink(missing_ok=True)
    return _append(macros[0] / file_name, text)


def _reads_as(text: str, wanted: object) -> bool:
    try:
        return bool(yaml.safe_load(text) == wanted)
    except yaml.YAMLError:
        return False


def _list_package(project: Project) -> list[Path]:
    path, packages = packages_of(project)
    installed = installed_path(project)
    if any("tieout" in str(entry) for entry in packages) or (
        installed.exists() and not installed.is_symlink()
    ):
        return []
    text = _text(path)
    indent = re.search(r"^( *)- ", text, re.MULTILINE)
    entry = f"{indent[1] if indent else '  '}- local: {COPY}\n"
    entry = entry if "packages" in read_yaml(path) else f"packages:\n{entry}"
    if not _reads_as(
        f"{text}\n{entry}", read_yaml(path) | {"packages": [*packages, {"local": COPY}]}
    ):
        raise TieoutError(f"Add `- local: {COPY}` to the packages in {path}, and run this again.")
    return _append(path, entry)


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace") if path.exists() else ""


def _create(path: Path, text: str) -> list[Path]:
    if path.exists():
        return []
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path.resolve(), text.encode())
    return [path]


def _append(path: Path, text: str) -> list[Path]:
    if not text:
        return []
    path.parent.mkdir(parents=True, exist_ok=True)
    ends_mid_line = _text(path)[-1:] not in ("", "\n")
    with path.open("a", encoding="utf-8") as file:
        file.write("\n" * ends_mid_line + text)
    return [path]
