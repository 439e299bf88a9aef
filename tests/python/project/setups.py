"""Profiles and project files as users write them."""

import json

import yaml
from payments import PAYMENTS

DATED = PAYMENTS | {
    "business_date": "day",
    "columns": {"id": "varchar", "amt": "decimal(18,2)", "day": "date"},
}


def one_payment(amount):
    return f"id,amt,day\n1,{amount},2026-03-01\n"


def edit(project, name, change):
    path = project.root / name
    content = yaml.safe_load(path.read_text())
    change(content)
    path.write_text(yaml.safe_dump(content))


def set_targets(project, **targets):
    usual = {"type": "duckdb", "path": "warehouse.duckdb", "schema": "main", "threads": 2}
    outputs = {name: usual | output for name, output in targets.items()}
    edit(project, "profiles.yml", lambda profiles: profiles["project"].update(outputs=outputs))


def as_json(output):
    return json.loads(output[output.index("{") :])


def files_under(folder):
    found = [path for path in folder.rglob("*") if path.is_file() and path.suffix != ".log"]
    return {path: (path.stat().st_mtime_ns, path.stat().st_size) for path in found}


def show_tracking():
    """Print what dbt resolved, in place of starting its tracker."""
    import dbt.cli.requires
    import dbt.tracking

    def initialize(sends, profiles_dir):
        print(f"sends: {bool(sends)}", flush=True)
        dbt.tracking.do_not_track()

    dbt.cli.requires.initialize_from_flags = initialize


def move():
    from tieout.project.dbt import manifest_of
    from tieout.project.layout import Project
    from tieout.upgrade.ledgers import move_ledgers

    project = Project.find(None)
    print("moved:", move_ledgers(project, manifest_of(project)))
