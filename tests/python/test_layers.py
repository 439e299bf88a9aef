"""Imports run one way, from the commands down to the declaration."""

import ast
from graphlib import TopologicalSorter

from harness import REPOSITORY

SOURCE = REPOSITORY / "src/tieout"


def imports():
    """By folder, the others that it imports, also inside a function."""
    found = {}
    for path in SOURCE.rglob("*.py"):
        own = path.relative_to(SOURCE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("tieout."):
                found.setdefault(own, set()).update({node.module.split(".")[1]} - {own})
    return found


def test_no_two_folders_import_each_other_however_indirectly():
    order = list(TopologicalSorter(imports()).static_order())
    layers = ["declaration", "labelling", "judging", "landing", "operate", "commands"]
    assert [name for name in order if name in layers] == layers
