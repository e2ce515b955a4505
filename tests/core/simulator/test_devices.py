import pytest
from hypothesis import given
from hypothesis import strategies as st

from irlens.core.records.device import Memory
from irlens.core.records.source import InputError
from irlens.core.simulator.allocator import FreeList
from irlens.core.simulator.device import device_names, load_device

SMALL = (
    "version = 1\n[grid]\ncolumns = 2\nrows = 3\n[l1]\nsize = 4096\n[dram]\nbanks = 2\nbank_size = 65536\n"
)


def test_shipped_devices_have_the_measured_capacities():
    found = {name: (load_device(name).core_count, load_device(name).l1.capacity) for name in device_names()}
    assert found == {"wormhole": (64, 1_395_424), "blackhole": (130, 1_461_760)}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding):
    path = tmp_path / "my chip.toml"
    path.write_bytes(SMALL.replace("\n", "\r\n").encode(encoding))
    device = load_device(str(path))
    assert (device.name, device.columns, device.rows, device.l1) == ("my chip", 2, 3, Memory(4096, 0, 1))


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("rows", "row", 4, "did you mean 'rows'"),
        ("[l1]", "[L1]", 5, "unknown key 'L1'"),
        ("version = 1", "version = 3", 1, "version 3"),
        ("size = 4096", "size = '4k'", 6, "whole number"),
        ("size = 4096", "size = 4096\nreserved_base = 4096", 7, "leaves nothing"),
        ("columns = 2", "columns = 0", 3, "from 1 to"),
        ("banks = 2\n", "", 7, "lacks 'banks'"),
        ("rows = 3", "rows = = 3", 4, "not valid TOML"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(tmp_path, old, new, line, words):
    path = tmp_path / "bad.toml"
    path.write_text(SMALL.replace(old, new))
    with pytest.raises(InputError, match=words) as caught:
        load_device(str(path))
    assert caught.value.diagnostic.line == line


def test_a_mistyped_name_suggests_the_nearest():
    with pytest.raises(InputError, match="did you mean 'blackhole'"):
        load_device("blackhol")


@given(st.lists(st.integers(-8, 12).filter(bool), max_size=60), st.booleans())
def test_the_free_list_agrees_with_a_map_of_bytes(actions, from_top):
    bank, taken, live = FreeList(Memory(48, 4, 1)), ["#"] * 4 + ["."] * 44, []
    for size in actions:
        if size > 0:
            expected = ("".join(taken).rfind if from_top else "".join(taken).find)("." * size)
            assert bank.take(size, from_top=from_top) == (expected if expected >= 0 else None)
            if expected >= 0:
                taken[expected : expected + size] = "#" * size
                live.append((expected, size))
        elif live:
            address, size = live.pop(size % len(live))
            bank.release(address, size)
            taken[address : address + size] = "." * size
        assert bank.largest_gap == max(map(len, "".join(taken).split("#")))
