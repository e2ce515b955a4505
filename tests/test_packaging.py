"""What is installed is all that the checkout has."""

import subprocess
import zipfile

import pytest

from support.tools import ROOT, tool

FOLDERS = ("app", "core", "passes", "views", "resources")


def test_the_wheel_holds_every_tracked_module_and_resource(tmp_path):
    from hatchling.builders.wheel import WheelBuilder

    if not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    listed = subprocess.check_output([tool("git"), "ls-files", "-z", *FOLDERS], cwd=ROOT, encoding="utf-8")
    tracked = {f"irlens/{name}" for name in listed.split("\0") if (ROOT / name).is_file()}
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        held = set(archive.namelist())
    assert "irlens/resources/devices/wormhole.toml" in tracked
    assert tracked - held == set()
    assert [name for name in held if not name.startswith("irlens") or name.endswith(".pyc")] == []
