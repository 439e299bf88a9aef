"""Whether `tieout status` and the report are green, and following their advice until they are."""

import json
import shlex
import shutil


def emptied(project):
    """The files in a copy's inbox would count as waiting."""
    for path in project.root.glob("inbox/*"):
        path.unlink()
    return project


def as_json(output):
    return json.loads(output[output.index("{") :])


def items(project, *options, exit):
    status = as_json(project.tieout("status", "--json", *options, exit=exit))
    return [item for part in [status, *status["feeds"]] for item in part["open_items"]]


def tone(project, *options):
    return as_json(project.tieout("report", "--json", *options))["verdict"]["tone"]


def red(project, *options):
    """The blocking items."""
    assert tone(project, *options) == "bad"
    return [item for item in items(project, *options, exit=1) if item["is_blocking"]]


def kinds(found):
    return [item["kind"] for item in found]


def follow(project, found, *options):
    for command in dict.fromkeys(item["next_command"] for item in found):
        project.run(*shlex.split(command))
    assert project.tieout("status", *options).count(": ok\n") == len(project.feeds)
    # A run of one feed leaves the other's tests without a result.
    is_partial = any("--select" in item["next_command"] for item in found)
    assert tone(project, *options) in ("good", "caution" if is_partial else "good")


def forget(project):
    shutil.rmtree(project.root / ".tieout")


def append(project, name, text):
    with (project.root / name).open("a") as file:
        file.write(text)
