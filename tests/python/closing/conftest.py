"""One month of jobs that is loaded, signed, and then moved."""

import json

import pytest
from closing.month import APRIL, FEEDS, MARCH


@pytest.fixture(scope="package")
def signed_once(template, tmp_path_factory):
    project = template.copy(tmp_path_factory.mktemp("signed") / "project").declare(**FEEDS)
    project.load(MARCH)
    expect = ["--expect", "revenue=447.50"]
    project.close = json.loads(
        project.tieout("close", "jobs", "2026-03", "--by", "controller", *expect, "--json")
    )
    return project


@pytest.fixture(scope="package")
def moved_once(signed_once, tmp_path_factory):
    project = signed_once.copy(tmp_path_factory.mktemp("moved") / "project")
    project.load(APRIL)
    project.bridge = json.loads(project.tieout("explain", "jobs", "2026-03", "--json"))
    return project


@pytest.fixture
def signed(signed_once, tmp_path):
    return signed_once.copy(tmp_path / "project")


@pytest.fixture
def moved(moved_once, tmp_path):
    return moved_once.copy(tmp_path / "project")
