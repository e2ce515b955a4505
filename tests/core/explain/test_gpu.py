"""GPU IR: memory spaces, each kernel's workgroup memory, and Triton's layout conversions."""

import pytest

from irlens.core.explain.catalog import VIEWS
from irlens.core.records.diagram import Role
from irlens.core.records.explanation import ViewRequest

SHARED = "#gpu.address_space<workgroup>"


def explain(view, text):
    return VIEWS[view].load().explain(ViewRequest(text))


def gpu_module(target, rows):
    return f"""
    gpu.module @kernels {target} {{
      memref.global "private" @table : memref<16xi32, 3>
      gpu.func @k(%in: memref<8xf32, 1>) workgroup(%big: memref<{rows}x256xf32, {SHARED}>)
          private(%own: memref<2xf32, #gpu.address_space<private>>) kernel {{
        %small = memref.alloc() : memref<8xf16, {SHARED}>
        %once = memref.get_global @table : memref<16xi32, 3>
        %again = memref.get_global @table : memref<16xi32, 3>
        gpu.return
      }}
    }}"""


@pytest.mark.parametrize(
    ("target", "rows", "limit", "fits"),
    [
        ('[#rocdl.target<chip = "gfx942">]', 60, 65_536, True),
        ('[#rocdl.target<chip = "gfx942">]', 64, 65_536, False),
        ('[#nvvm.target<chip = "sm_80">]', 60, 49_152, False),  # the limit of static memory
        ("", 60, None, None),
    ],
)
def test_workgroup_memory_is_totalled_against_its_limit(target, rows, limit, fits):
    found = explain("buffers", text := gpu_module(target, rows))
    (kernel,) = found.data["kernels"]
    assert (kernel["bytes"], kernel["limit"], kernel["fits"]) == (rows * 1024 + 64 + 16, limit, fits)
    assert [each["name"] for each in kernel["buffers"]] == ["%big", "@table", "%small"]
    (finding,) = found.findings
    assert (finding.role is Role.BAD) == (fits is False) and ("not known" in finding.sentence) == (
        fits is None
    )
    (row,) = explain("dispatches", text).data["dispatches"]
    assert (row["name"], row["shared_bytes"], row["stack_bytes"]) == ("k", kernel["bytes"], 8)
    assert "Workgroup memory" in [
        node.title for node in VIEWS["buffers"].load().draw(ViewRequest(text)).nodes
    ]


def test_memory_spaces_are_named_and_a_kernel_s_own_buffers_are_no_arguments():
    memrefs = explain("buffers", gpu_module("", 1)).data["memrefs"]
    assert {each["value"]: (each["kind"], each["memory_space"]) for each in memrefs} == {
        "%in": ("argument", "global"),
        "%big": ("workgroup", "workgroup"),
        "%own": ("private", "private"),
        "%small": ("heap", "workgroup"),
        "%once": ("global", "workgroup"),
        "%again": ("global", "workgroup"),
    }
    on_host = explain("buffers", "func.func @f(%a: memref<4xf32, 3>) { return }").data
    assert on_host["memrefs"][0]["memory_space"] is None and on_host["kernels"] == []


def lowered(body, globals=""):
    return f"""
    hal.executable private @e {{
      hal.executable.variant public @v target(<"rocm", "hsaco", {{max_workgroup_memory_bytes = 1000}}>) {{
        hal.executable.export public @k ordinal(0)
        builtin.module {{
          {globals}
          {body}
        }}
      }}
    }}"""


def test_a_kernel_in_llvm_has_its_stack_and_shared_memory():
    body = """llvm.func @k() {
      %n = llvm.mlir.constant(6 : index) : i64
      %stack = llvm.alloca %n x f32 : (i64) -> !llvm.ptr
      %tile = llvm.mlir.addressof @tile : !llvm.ptr<3>
      llvm.return
    }"""
    tile = "llvm.mlir.global private @tile() {addr_space = 3 : i32} : !llvm.array<8 x array<64 x f16>>"
    (row,) = explain("dispatches", lowered(body, tile)).data["dispatches"]
    assert (row["stack_bytes"], row["shared_bytes"], row["shared"]["fits"]) == (24, 1024, False)


def test_a_dynamic_size_leaves_the_total_unknown():
    body = f"func.func @k(%n: index) {{\n%a = memref.alloc(%n) : memref<?xf32, {SHARED}>\nreturn\n}}"
    (row,) = explain("dispatches", lowered(body)).data["dispatches"]
    assert (row["shared_bytes"], row["shared"]["fits"]) == (None, None)


def triton(steps, attributes=""):
    aliases = "".join(
        f"#{name} = #ttg.blocked<{{sizePerThread = [{n + 1}]}}>\n" for n, name in enumerate("abc")
    )
    types = [f"tensor<64xf16, #{name}>" for name in steps]
    body = "".join(
        f"%v{n + 1} = ttg.convert_layout %v{n} : {types[n]} -> {types[n + 1]}\n"
        for n in range(len(steps) - 1)
    )
    last = f"%v{len(steps) - 1}"
    return f"""{aliases}module attributes {{ttg.target = "cuda:90"{attributes}}} {{
      tt.func public @k(%v0: {types[0]}) {{
        {body}%s = ttg.local_alloc {last} : ({types[-1]}) -> !ttg.memdesc<64xf16, #a, #ttg.shared_memory>
        tt.return
      }}
    }}"""


@pytest.mark.parametrize(
    ("steps", "verdict", "words"),
    [
        ("ab", "needed", "ttg.local_alloc"),
        ("aba", "removable", "started in"),
        ("abc", "removable", "one conversion"),
    ],
)
def test_triton_s_conversions_are_chains(steps, verdict, words):
    (chain,) = explain("layouts", text := triton(steps)).data["chains"]
    assert (chain["verdict"], chain["bytes_moved"]) == (verdict, 128 * (len(steps) - 1)) and words in chain[
        "reason"
    ]
    assert [each["layout"] for each in (chain["from"], *chain["steps"])] == [f"#{name}" for name in steps]
    assert len(VIEWS["layouts"].load().draw(ViewRequest(text)).nodes) == len(steps) + 1


def test_triton_s_shared_memory_is_known_once_it_is_laid_out():
    before, after = (
        explain("dispatches", triton("a", each)).data for each in ("", ", ttg.shared = 256 : i32")
    )
    assert before["dispatches"][0]["shared_bytes"] is None
    assert before["dispatches"][0]["shared"]["buffers"][0]["bytes"] == 128
    assert after["dispatches"][0]["shared"] | {"buffers": 0} == {
        "bytes": 256,
        "limit": 232_448,
        "fits": True,
        "buffers": 0,
    }


def test_a_kernel_keeps_its_workgroup_memory_in_spirv():
    tile = "!spirv.ptr<!spirv.struct<(!spirv.array<8 x vector<4xf32>>)>, Workgroup>"
    padded = "!spirv.ptr<!spirv.struct<(!spirv.array<4 x f16, stride=4> [0], i32 [16])>, Workgroup>"
    text = f"""spirv.module Logical GLSL450 {{
      spirv.func @k() "None" {{
        %a = spirv.mlir.addressof @tile : {tile}
        %again = spirv.mlir.addressof @tile : {tile}
        %b = spirv.mlir.addressof @padded : {padded}
        %id = spirv.mlir.addressof @id : !spirv.ptr<vector<3xi32>, Input>
        spirv.Return
      }}
    }}"""
    (kernel,) = explain("buffers", text).data["kernels"]
    assert [(each["name"], each["bytes"]) for each in kernel["buffers"]] == [("@tile", 128), ("@padded", 20)]


@pytest.mark.parametrize(("limit", "fits"), [(128, True), (127, False)])
def test_the_stack_is_judged_with_its_alignment(limit, fits):
    text = f"""func.func @k() attributes {{translation_info, max_stack_allocation_size = {limit}}} {{
      %a = memref.alloca() {{alignment = 64 : i64}} : memref<4xf32>
      %b = memref.alloca() alignment = 64 : memref<4xf32>
      return
    }}"""
    explained = explain("dispatches", text)
    (row,) = explained.data["dispatches"]
    assert (row["stack_bytes"], row["stack"]["fits"]) == (32, fits)
    assert "32 B (128 B once aligned)" in explained.findings[0].sentence
