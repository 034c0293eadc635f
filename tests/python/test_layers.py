"""Includes follow the layer order of docs/architecture.md."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
CORE = ROOT / "core/src"
SHARED_WITH_INTERFACES = "base/input_error.hpp"


def layers():
    """The rows of the manual's table, lowest first. The folders of one row are siblings."""
    table = (ROOT / "docs/architecture.md").read_text().split("## Layers")[1].split("\n## ")[0]
    cells = re.findall(r"^\| (`.+?`) \|", table, re.MULTILINE)
    return [re.findall(r"`(\w+)`", cell) for cell in cells]


def includes(directory):
    """Each file under `directory`, with each header it includes. r/src holds a link to the core."""
    files = directory.glob("*.?pp") if directory == ROOT / "r/src" else directory.rglob("*.?pp")
    found = [
        (path, header)
        for path in files
        for header in re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', path.read_text(), re.MULTILINE)
    ]
    assert found
    return found


def get_directory(header):
    return header.split("/")[0] if "/" in header else None


def test_the_manual_lists_every_layer():
    listed = [name for row in layers() for name in row]
    assert sorted(listed) == sorted(path.name for path in CORE.iterdir() if path.is_dir())


def test_a_layer_includes_only_those_before_it():
    rows = layers()
    faults = []
    for i, row in enumerate(rows):
        forbidden = {name for later in rows[i:] for name in later} | {"io", "cli", ".."}
        faults += [
            f"{path.relative_to(ROOT)} includes {header}"
            for name in row
            for path, header in includes(CORE / name)
            if get_directory(header) in forbidden - {name}
        ]
    assert faults == []


def test_public_headers_need_only_the_standard_library():
    for path, header in includes(ROOT / "core/include"):
        assert re.fullmatch(r"\w+|skewfit/\w+\.hpp", header), f"{path} includes {header}"


@pytest.mark.parametrize(
    ("directory", "also_forbidden"),
    [
        ("io", {"cli"}),
        ("cli", set()),
        ("python/binding", {"io", "cli"}),
        ("r/src", {"io", "cli"}),
        ("examples/cmake", {"io", "cli"}),
    ],
)
def test_an_interface_needs_only_the_public_headers(directory, also_forbidden):
    forbidden = {name for row in layers() for name in row} | also_forbidden | {".."}
    faults = [
        f"{path.relative_to(ROOT)} includes {header}"
        for path, header in includes(ROOT / directory)
        if get_directory(header) in forbidden and header != SHARED_WITH_INTERFACES
    ]
    assert faults == []
