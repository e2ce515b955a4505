import re
import subprocess
from xml.etree import ElementTree

import pytest
from PySide6.QtGui import QGuiApplication, QImage

from irlens.core.diagrams.layout import lay_out
from irlens.core.records.diagram import Diagram, Edge, Line, Node, Role
from irlens.core.records.source import InputError
from irlens.views.export.output import copy_picture, save_picture, svg_text
from irlens.views.export.picture import Page, Picture
from irlens.views.graph.scene import GraphScene
from support.tools import tool

ODD = '</text><script>x</script> & font-family="'


@pytest.fixture
def picture(qapp):
    nodes = (Node("a", "linalg.matmul", (Line(ODD), Line("bell\a")), Role.COMPUTE), Node("b", "return"))
    scene = GraphScene(
        lay_out(Diagram(ODD, nodes, (), (Edge("a", "b", "8×8 f32"),), ((Role.COMPUTE, "computes"),)))
    )
    scene.show_text(False)  # as when zoomed far out
    return scene.picture()


def test_svg_has_real_text_and_the_users_text_stays_text(picture):
    root = ElementTree.fromstring(svg_text(picture, "a.mlir · step 2: cse"))
    texts = {element.text: element.get("font-family") for element in root.findall(".//{*}text")}
    assert {"linalg.matmul", ODD, "8×8 f32", "computes", "a.mlir · step 2: cse"} <= texts.keys()
    assert all(family.endswith("monospace") for family in texts.values())
    assert root.findall(".//{*}script") == []


def test_two_svgs_can_share_a_page(picture):
    first, second = (set(re.findall(r' id="(.*?)"', svg_text(picture, caption))) for caption in "ab")
    assert not first & second
    assert set(re.findall(r"url\(#(.*?)\)", svg_text(picture, "a"))) <= first


def test_png_and_clipboard_are_twice_the_size(picture, tmp_path):
    save_picture(picture, tmp_path / "a.PNG", "caption")
    copy_picture(picture, "caption")
    page, image = Page(picture, "caption"), QImage(str(tmp_path / "a.PNG"))
    assert (image.width(), image.height()) == (2 * page.width, 2 * page.height)
    assert QGuiApplication.clipboard().image().convertToFormat(image.format()) == image
    QGuiApplication.clipboard().clear()


def test_pdf_is_one_page_of_text(picture, tmp_path):
    save_picture(picture, tmp_path / "a.pdf", "caption")
    text = subprocess.run([tool("pdftotext"), tmp_path / "a.pdf", "-"], capture_output=True, text=True).stdout
    assert "linalg.matmul" in text and "caption" in text and text.count("\f") == 1


def test_a_huge_png_is_scaled_down_and_says_so(qapp, tmp_path):
    remark = save_picture(Picture("Tall", 100, 500_000, lambda painter: None), tmp_path / "a.png")
    assert "SVG" in remark and 30_000 < QImage(str(tmp_path / "a.png")).height() <= 32_000


@pytest.mark.parametrize(
    ("name", "cause"), [("a.jpg", "use .png"), ("a", "no extension"), ("no/a.png", "cannot write")]
)
def test_a_bad_path_is_an_error_and_leaves_nothing(picture, tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        save_picture(picture, tmp_path / name)
    assert list(tmp_path.iterdir()) == []
