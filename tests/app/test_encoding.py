import pytest

from irlens.app.jobs.opening import Encoding
from irlens.core.reading.files import decode

TEXT = "// é\nmodule {\n}\n"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "latin-1", "utf-16"])
def test_an_edit_is_written_as_the_file_was(codec, newline):
    data = TEXT.replace("\n", newline).encode(codec)
    assert Encoding.of(data).encode(decode(data) + "//") == (TEXT.replace("\n", newline) + "//").encode(codec)


@pytest.mark.parametrize(
    "data",
    [
        b"\x1b[1mmodule\x1b[0m {\n}\n",
        b"module {\r\n}\n",
        "module\xa0{\n}\n".encode(),
        "// é".encode() + "é\nmodule {\n}\n".encode("latin-1"),
    ],
)
def test_what_reading_tidies_cannot_be_written_back(data):
    assert Encoding.of(data) is None
