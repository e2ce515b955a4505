import os
import shlex
import subprocess
from html.parser import HTMLParser

import numpy as np
import pytest
from PySide6.QtGui import QImage

from irlens.core.records.examples import example
from irlens.views.theme import LIGHT
from support.tools import INPUTS, tool

MARKUP = "</pre></svg><script>document.title = 1</script><img src=x> & 'x'"
PIPELINE = example("shared-fill").pipeline


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.sections, self.section = [], [], {}, "header"
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for key, value in attributes if key.endswith(("href", "src"))]
        self.section = dict(attributes)["id"] if tag == "section" else self.section

    def handle_data(self, data):
        self.sections[self.section] = self.sections.get(self.section, "") + data


@pytest.fixture
def source(tmp_path, qapp):
    path = tmp_path / "<i>a b.mlir"
    path.write_text(example("shared-fill").text.replace("@main", f'@"{MARKUP}"'))
    return path


@pytest.fixture
def report(irlens, source, tmp_path):
    done = irlens("export", "report", source, "-p", PIPELINE, "--notes", MARKUP, "-o", tmp_path / "out.html")
    assert done.status == 0, done.err
    return tmp_path / "out.html"


def assert_whole_and_inert(page):
    assert list(page.sections)[1:] == [
        "summary",
        "notes",
        "steps",
        "costs",
        "dataflow",
        "buffers",
        "device",
        "changes",
        "reproduce",
    ]
    assert MARKUP in page.sections["notes"]
    assert "<script>" in page.sections["changes"]
    assert "conflict" in page.sections["buffers"]
    assert page.tags.count("svg") == 5
    assert not {"script", "img", "i", "link", "iframe"} & set(page.tags)
    assert all(link.startswith("#") for link in page.links)


def test_a_report_holds_everything_and_loads_nothing(report):
    assert_whole_and_inert(Page(report.read_text()))


def test_its_command_makes_it_again(irlens, report, monkeypatch):
    page = Page(report.read_text())
    monkeypatch.chdir(report.parent)
    assert irlens(*shlex.split(page.sections["reproduce"].removeprefix("Reproduce"))[1:]).status == 0
    assert Page((report.parent / "report.html").read_text()).sections["changes"] == page.sections["changes"]


def test_its_command_has_the_inputs_and_replays_a_reproducer(irlens, tmp_path, qapp):
    (source := tmp_path / "crash.mlir").write_text("""func.func @f(%x: tensor<2xf32>) -> tensor<2xf32> {
      return %x : tensor<2xf32>
    }
    {-# external_resources: {mlir_reproducer: {pipeline: "builtin.module(cse)"}} #-}""")
    np.save(x := tmp_path / "x.npy", np.ones(2, np.float32))
    done = irlens("export", "report", source, "--run-reproducer", "--input", x, "-o", tmp_path / "out.html")
    assert done.status == 0, done.err
    command = Page((tmp_path / "out.html").read_text()).sections["reproduce"]
    assert shlex.join([str(source), "--run-reproducer", "--input", str(x)]) in command


def test_chromium_shows_it(report, tmp_path):
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync window-size=1280,6000 dump-dom"
    flags += " no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    paths = [
        f"--user-data-dir={tmp_path / 'profile'}",
        f"--screenshot={tmp_path / 'page.png'}",
        report.as_uri(),
    ]
    command = [tool("chromium"), *(f"--{flag}" for flag in flags.split()), *paths]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True)
    assert_whole_and_inert(Page(done.stdout))
    image = QImage(str(tmp_path / "page.png"))
    colours = {image.pixelColor(640, y).name() for y in range(image.height())}
    assert {LIGHT.added.name(), LIGHT.removed.name()} <= colours


def test_a_failed_pipeline_still_gets_its_report(irlens, source, tmp_path):
    done = irlens(
        "export", "report", source, "-p", "cse,nonsense", "--view", "loops", "-o", tmp_path / "out.html"
    )
    page = Page((tmp_path / "out.html").read_text())
    assert done.status == 1
    assert "✕ failed" in page.sections["steps"]
    assert "At step 1" in page.sections["loops"]
    assert "dataflow" not in page.sections


def test_a_fitted_program_gets_its_schedule_and_its_roofline(irlens, source, tmp_path):
    assert irlens("export", "report", source, "-p", "fit-to-device", "-o", tmp_path / "out.html").status == 0
    sections = Page((tmp_path / "out.html").read_text()).sections
    assert "matmul1" in sections["schedule"]
    assert all(each in sections["device"] for each in ("over time", "Roofline", "the slowest first"))
    assert "at least" in sections["summary"]


def test_a_log_has_a_report(irlens, qapp, tmp_path):
    assert irlens("export", "report", INPUTS / "nested.log", "-o", tmp_path / "out.html").status == 0
    assert Page((tmp_path / "out.html").read_text()).tags.count("details") > 5


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["costs"], ["Bytes copied", "(+1)", "+128 KiB"]),
        (
            ["dataflow", "--before", 0],
            ["step 0: input", "step 2: one-shot-bufferize", "memref.copy"],
        ),
        (["check"], ["3 steps give the same result."]),
    ],
)
def test_pictures(irlens, source, tmp_path, arguments, expected):
    assert irlens("export", *arguments, source, "-p", PIPELINE, "-o", tmp_path / "out.svg").status == 0
    words = Page((tmp_path / "out.svg").read_text()).sections["header"]
    assert all(each in words for each in expected)


@pytest.mark.parametrize(
    ("view", "step", "status"), [("dataflow", 2, 1), ("dataflow", -1, 1), ("costs", 0, 2)]
)
def test_before_needs_an_earlier_step_of_a_view(irlens, source, tmp_path, view, step, status):
    done = irlens("export", view, source, "-p", PIPELINE, "--before", step, "-o", tmp_path / "out.png")
    assert done.status == status
    assert "--before" in done.err
