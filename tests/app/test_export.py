import builtins
import os
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from PySide6.QtGui import QImage

from irlens.app import qt
from irlens.core.diagrams import dot
from irlens.core.records.source import InputError
from irlens.views.style import apply_theme
from irlens.views.theme import DARK

PROGRAM = """\
func.func @main(%a: f32) -> f32 {
  %tile = memref.alloc() : memref<SIZExf32, 1>
  %c0 = arith.constant 0 : index
  memref.store %a, %tile[%c0] : memref<SIZExf32, 1>
  %unused = arith.mulf %a, %a : f32
  %read = memref.load %tile[%c0] : memref<SIZExf32, 1>
  memref.dealloc %tile : memref<SIZExf32, 1>
  return %read : f32
}
"""


@pytest.fixture
def source(tmp_path, qapp):
    (tmp_path / "in.mlir").write_text(PROGRAM.replace("SIZE", "1024"))
    yield tmp_path / "in.mlir"
    apply_theme("light")


def words(path):
    return " ".join(element.text for element in ElementTree.parse(path).findall(".//{*}text"))


@pytest.mark.parametrize(
    ("view", "expected"),
    [
        ("dataflow", "memref.alloc"),
        ("window", "memref.alloc"),
        ("l1", "4,096 B in 1 buffer"),
        ("diff", "%unused = arith.mulf"),
    ],
)
def test_each_kind_of_picture_has_its_subject_and_caption(irlens, source, view, expected):
    done = irlens("export", view, source, "-p", "dce", "-o", source.with_suffix(".svg"))
    assert (done.status, done.out, done.err) == (0, "", "")
    assert expected in words(source.with_suffix(".svg")) and "dce" in words(source.with_suffix(".svg"))


def test_a_run_that_stops_is_drawn_with_its_fault(irlens, source):
    source.write_text(PROGRAM.replace("SIZE", "1048576"))
    done = irlens("export", "l1", source, "-o", source.with_suffix(".svg"))
    assert done.status == 1 and f"{source}:2:" in done.err
    assert "4,194,304" in words(source.with_suffix(".svg"))


def test_each_module_gets_a_file(irlens, source):
    source.write_text("func.func @a() {\n return\n}\n// -----\n" + source.read_text())
    assert irlens("export", "dataflow", source, "-o", source.with_suffix(".svg")).status == 0
    assert "@main" not in words(source.with_suffix(".svg")) and "@main" in words(source.with_suffix(".1.svg"))


@pytest.mark.parametrize(
    ("view", "output", "status", "message"),
    [
        ("dataflow", "a.gif", 2, ".png or .svg"),
        ("dataflow", "no/a.png", 1, "cannot write"),
        ("diff", "a.png", 1, "-p"),
    ],
)
def test_mistakes_are_explained(irlens, source, view, output, status, message):
    done = irlens("export", view, source, "-o", source.parent / output)
    assert done.status == status and message in done.err


def test_it_needs_no_display(source):
    environment = {
        k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    }
    output = source.with_suffix(".png")
    command = [
        sys.executable,
        "-m",
        "irlens.app",
        "export",
        "dataflow",
        source,
        "-o",
        output,
        "--theme",
        "dark",
    ]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert QImage(str(output)).pixelColor(1, 1) == DARK.surface


@pytest.fixture
def lacking(tmp_path, monkeypatch):
    """A Debian whose ldd misses libraries of both Qt and Graphviz."""
    (tmp_path / "apt-get").touch(0o755)
    (tmp_path / "ldd").touch(0o755)
    (tmp_path / "ldd").write_text("""#!/bin/sh
    case "$*" in *libq*) echo "libEGL.so.1 => not found"; echo "libdbus-1.so.3 => not found";; esac
    case "$*" in *_graphviz*) echo "libXrender.so.1 => not found";; esac""")
    monkeypatch.setenv("PATH", str(tmp_path))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lacks libraries")
def test_all_that_qt_and_graphviz_lack_is_named_with_its_packages(irlens, source, lacking, monkeypatch):
    def refuse(path):
        raise OSError("libxcb-icccm.so.4: cannot open shared object file")

    monkeypatch.setattr(qt, "CDLL", refuse)
    done = irlens("export", "dataflow", source, "-o", source.with_suffix(".png"))
    assert done.status == 1
    assert "sudo apt-get install libegl1 libxrender1 libdbus-1-3 libxcb-icccm4\n" in done.err


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lacks libraries")
def test_what_graphviz_alone_lacks_is_named_too(lacking, monkeypatch):
    def refuse(name, *_):
        if name == "pygraphviz":
            raise ImportError("libXrender.so.1: cannot open shared object file")
        return real(name, *_)

    real = builtins.__import__
    monkeypatch.setattr(builtins, "__import__", refuse)
    with pytest.raises(InputError, match=r"sudo apt-get install libxrender1$"):
        dot._run_dot("digraph {}")
