import re
import shlex

import pytest

from tieout.cli import COMMANDS, build_parser, main

REPORTS = [name for name in COMMANDS if name not in ("init", "release", "discard", "adopt")]


def help_of(command, capsys):
    with pytest.raises(SystemExit) as stop:
        main([command, "--help"])
    assert stop.value.code == 0
    return capsys.readouterr().out


@pytest.mark.parametrize("command", COMMANDS)
def test_the_help_has_examples_that_the_command_accepts(command, capsys):
    examples = re.findall(rf"^ +tieout ({command}\b[^>&|\n]*)", help_of(command, capsys), re.M)
    assert examples
    for example in examples:
        args, unknown = build_parser().parse_known_args(shlex.split(example, comments=True))
        assert not unknown or "dbt_options" in args


@pytest.mark.parametrize("command", REPORTS)
def test_a_command_that_reports_takes_json(command, capsys):
    assert "--json" in help_of(command, capsys)


def test_outside_a_project_a_command_says_how_to_make_one(tmp_path, capsys):
    assert main(["status", "--project-dir", str(tmp_path)]) == 2
    assert "tieout init" in capsys.readouterr().err


def test_tieout_alone_lists_its_commands(capsys):
    assert main([]) == 2
    assert set(COMMANDS) < set(capsys.readouterr().err.split())
