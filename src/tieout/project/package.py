"""A project's copy of the dbt package. It is committed, so that a clone builds without the Python part."""

import os
from pathlib import Path

from tieout.caches import write_whole
from tieout.errors import TieoutError
from tieout.project.layout import Project, read_yaml

COPY = "tieout_package"
"""What packages.yml names."""
FORMER_LINK = ".tieout/package"
"""What it named under 0.1 and 0.2."""

_FOLDERS = ("macros", "models/ops", "tests/generic")
_IGNORE_NOTHING = b"""\
# tieout keeps this folder equal to its installed release. Commit all of it, and edit none.
!*
"""


def install_package(project: Project) -> list[Path]:
    """Make the copy equal to this release's, and link it as `dbt deps` would. Gives it if it changed."""
    packages = packages_of(project)[1]
    if {"local": FORMER_LINK} in packages:
        raise TieoutError(
            "An earlier tieout set up this project. Nothing was changed. Run: tieout upgrade"
        )
    if {"local": COPY} not in packages:
        return []
    copy, installed = project.root / COPY, installed_path(project)
    has_changed = not copy.is_symlink() and _renew(copy)
    if installed.resolve() != copy.resolve() and (installed.is_symlink() or not installed.exists()):
        installed.parent.mkdir(parents=True, exist_ok=True)
        installed.unlink(missing_ok=True)
        installed.symlink_to(os.path.relpath(copy.resolve(), installed.parent.resolve()), True)
    return [copy] if has_changed else []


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


def _renew(copy: Path) -> bool:
    """Only a file that differs is written, so that dbt's saved parse stays valid."""
    wanted, present = _files(package_folder()) | {".gitignore": _IGNORE_NOTHING}, _files(copy)
    for name in present.keys() - wanted.keys():
        (copy / name).unlink(missing_ok=True)
    for name, content in wanted.items() - present.items():
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        write_whole(copy / name, content)
    return wanted != present


def _files(package: Path) -> dict[str, bytes]:
    paths = [package / "dbt_project.yml", package / ".gitignore"]
    paths += [path for folder in _FOLDERS for path in (package / folder).rglob("[!.]*")]
    return {
        path.relative_to(package).as_posix(): path.read_bytes()
        for path in paths
        if path.is_file() and path.suffix != ".pyc"
    }
