"""The link from a project to the dbt package inside the installed distribution."""

import os
from pathlib import Path

from tieout.project.layout import Project, read_yaml

LINK = ".tieout/package"
"""What packages.yml names. It points into the installed distribution, so both halves agree."""


def link_package(project: Project) -> list[Path]:
    """Do for the local link what `dbt deps` would, and mend it after a move or a new environment."""
    if {"local": LINK} not in packages_of(project)[1]:
        return []
    package, installed = package_folder(), installed_path(project)
    link = project.root / LINK
    made = []
    for path, destination in (
        (link, package),
        (installed, Path(os.path.relpath(link, installed.parent))),
    ):
        if path.resolve() != package.resolve() and (path.is_symlink() or not path.exists()):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.unlink(missing_ok=True)
            path.symlink_to(destination, target_is_directory=True)
            made.append(path)
    return made


def package_folder() -> Path:
    shipped = Path(__file__).parents[1] / "dbt_package"
    return shipped if shipped.exists() else Path(__file__).parents[3]


def packages_of(project: Project) -> tuple[Path, list[dict[str, str]]]:
    dependencies = project.root / "dependencies.yml"
    path = dependencies if "packages" in read_yaml(dependencies) else project.root / "packages.yml"
    return path, read_yaml(path).get("packages") or []


def installed_path(project: Project) -> Path:
    folder: str = project.settings.get("packages-install-path", "dbt_packages")
    return project.root / folder / "tieout"
