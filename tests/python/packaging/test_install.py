"""The ways to install tieout, each used away from this checkout."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile

import pytest
import yaml
from harness import REPOSITORY, Project
from marks import long_after_first
from payments import PAYMENTS, SNAPSHOTS, payments

from tieout import __version__

pytestmark = pytest.mark.long

ENV = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
ENV |= {"DO_NOT_TRACK": "1", "DBT_USE_COLORS": "0"}
PIP = [sys.executable, "-m", "pip"]


def run(*words, cwd, exit=0):
    done = subprocess.run(words, cwd=cwd, env=ENV, capture_output=True, text=True)
    assert done.returncode == exit, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


class Environment:
    """A Python with this one's libraries but without its tieout, which a .pth file provides."""

    def __init__(self, root):
        venv.create(root, symlinks=True)
        self.root, self.python = root, root / "bin/python"
        (self.libraries,) = root.glob("lib/python*/site-packages")
        for library in os.scandir(sysconfig.get_path("purelib")):
            if "tieout" not in library.name and library.name != "__pycache__":
                (self.libraries / library.name).symlink_to(library.path)

    def install(self, what):
        run(self.python, "-m", "pip", "install", "--no-deps", "--no-compile", what, cwd=self.root)
        return self

    def tieout(self, project, *words):
        return run(self.root / "bin/tieout", *words, cwd=project.root)

    def dbt(self, project, *words, exit=0):
        start = "import gc; gc.disable(); from dbt.cli.main import cli; cli()"
        return run(self.python, "-c", start, *words, cwd=project.root, exit=exit)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """This checkout as it stands, committed to a scratch repository."""
    root = tmp_path_factory.mktemp("source") / "repository"
    names = run(
        "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=REPOSITORY
    )
    for name in names.split("\0"):
        if (REPOSITORY / name).is_file():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(REPOSITORY / name, root / name)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    run(*git, "init", "--initial-branch", "main", cwd=root)
    run(*git, "add", "--all", cwd=root)
    run(*git, "-c", "commit.gpgsign=false", "commit", "--message", "Copy the checkout", cwd=root)
    run(*git, "-c", "tag.gpgsign=false", "tag", "release", cwd=root)
    return root


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(*PIP, "wheel", "--no-deps", "--wheel-dir", folder, repository, cwd=folder)
    return next(folder.glob("*.whl"))


@pytest.fixture
def customer(tmp_path):
    (tmp_path / "customer/models").mkdir(parents=True)
    return Project(tmp_path / "customer").drop({"t_2026-03-01.csv": payments(2)})


def test_the_three_version_numbers_agree():
    step = (REPOSITORY / "macros/feeds/landing.sql").read_text()
    assert re.findall(r"version\(\) %}{{ return\('(.*?)'", step) == [__version__]
    assert yaml.safe_load((REPOSITORY / "dbt_project.yml").read_text())["version"] == __version__


def test_the_wheel_has_both_halves_and_none_of_the_example(wheel, repository):
    with zipfile.ZipFile(wheel) as archive:
        names = set(archive.namelist())

    def files(root, *folders):
        paths = [path for folder in folders for path in (root / folder).rglob("*")]
        return {str(path.relative_to(root)) for path in paths if path.is_file()}

    package = files(repository, "macros", "models/ops", "tests/generic") | {"dbt_project.yml"}
    assert {f"tieout/dbt_package/{name}" for name in package} < names
    assert files(repository / "src", "tieout") < names
    assert not [name for name in names if "work_orders" in name or "technicians" in name]


@pytest.mark.parametrize("source", long_after_first(["wheel", "git"]))
def test_an_install_gives_a_working_project(source, wheel, repository, customer, tmp_path):
    installed = Environment(tmp_path / "env")
    installed.install(wheel if source == "wheel" else f"git+{repository.as_uri()}")
    customer.declare(init=False, t=SNAPSHOTS | {"publish": "history"})
    installed.tieout(customer, "init")
    assert (customer.root / "dbt_packages/tieout").resolve() == customer.root / "tieout_package"
    assert "deprecat" not in installed.dbt(customer, "build").lower()
    assert customer.values("select count(*) from dim_t where is_current") == [2]


def test_the_dbt_package_installs_from_git_and_needs_its_python_part(
    wheel, repository, customer, tmp_path
):
    packages = yaml.safe_dump({"packages": [{"git": repository.as_uri(), "revision": "release"}]})
    (customer.root / "packages.yml").write_text(packages)
    (customer.root / "dbt_project.yml").write_text("name: customer\nprofile: customer\n")
    customer.dbt("deps")
    customer.declare(t=PAYMENTS)
    assert (customer.root / "packages.yml").read_text() == packages
    assert not (customer.root / "dbt_packages/tieout").is_symlink()

    bare = Environment(tmp_path / "env")
    output = bare.dbt(customer, "build", exit=1)
    assert "Python part is not installed" in output
    assert "Traceback" not in output

    bare.install(wheel)
    module = bare.libraries / "tieout/__init__.py"
    module.write_text(module.read_text().replace(__version__, "0.0.1.dev0"))
    output = bare.dbt(customer, "build", exit=1)
    assert f"version {__version__}, but its Python part is 0.0.1.dev0" in output
    assert not (customer.root / "archive").exists()

    output = customer.build()
    assert "deprecat" not in output.lower()
    assert "work_orders" not in output
    assert customer.values("select count(*) from fct_t") == [2]
