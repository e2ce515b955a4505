"""What tt-mlir's optimizer and its later passes leave in a model."""

import json

import pytest

from irlens.core.simulator.run import simulate
from support.ttnn import Builder, tensor

L1, DRAM, HOST = (tensor((1, 1, 64, 64), buf=buffer) for buffer in ("l1", "dram", "host"))


def names_of_buffers(irlens, tmp_path, text):
    (tmp_path / "model.mlir").write_text(text)
    done = irlens("run", tmp_path / "model.mlir", "--no-values", "--json")
    answer = json.loads(done.out)
    assert (done.status, [each for each in answer["findings"] if each["severity"] != "note"]) == (0, [])
    return [each["name"] for each in answer["buffers"] if not (each["circular"] or each["temporary"])]


def convolution(model, source, frees):
    config = f"conv2d_config = #ttnn.conv2d_config<weights_dtype = bf16, deallocate_activation = {frees}>"
    image = "batch_size = 1, input_height = 8, input_width = 8, kernel_size = [3, 3], padding = [1, 1]"
    return model.op("conv2d", [source, "%arg1"], L1, f"{config}, {image}")


@pytest.mark.parametrize("is_freed_again", [False, True])
def test_a_convolution_can_free_its_input(irlens, tmp_path, is_freed_again):
    model = Builder(DRAM, HOST)
    first = model.op("exp", ["%arg0"], L1)
    second = convolution(model, first, "true")
    if is_freed_again:
        model.free(first)
    assert names_of_buffers(irlens, tmp_path, model.text(second)) == ["%arg0", first, second]


@pytest.mark.parametrize(
    ("type", "frees", "fault"), [(L1, "true", "use after free"), (L1, "false", None), (DRAM, "true", None)]
)
def test_only_an_input_in_l1_is_gone_afterwards(type, frees, fault):
    model = Builder(type, HOST)
    result = model.op("add", [convolution(model, "%arg0", frees), "%arg0"], L1)
    run = simulate(model.text(result), values=False)
    assert (run.fault and run.fault.kind) == fault


def test_a_mesh_shard_that_only_retypes_takes_no_memory(irlens, tmp_path):
    model = Builder(DRAM)
    half = tensor((32, 64), buf="dram")
    shard = model.op("mesh_shard", ["%arg0"], half, "shard_type = #ttcore.shard_type<identity>")
    assert names_of_buffers(irlens, tmp_path, model.text(shard)) == ["%arg0"]


def test_a_trace_is_accounted_for_by_capturing_it(irlens, tmp_path):
    trace_id = "tensor<ui32, #ttnn.trace_id>"
    text = f"""
    func.func private @capture(%x: {HOST}) -> ({trace_id}, {DRAM}, {DRAM}) {{
      %device = "ttnn.get_device"() : () -> !ttnn.device
      %slot = "ttnn.empty"(%device) : (!ttnn.device) -> {DRAM}
      "ttnn.write_tensor"(%x, %slot) : ({HOST}, {DRAM}) -> ()
      %id = "ttnn.begin_trace_capture"(%device) : (!ttnn.device) -> {trace_id}
      %inner = "ttnn.exp"(%slot) : ({DRAM}) -> {L1}
      %out = "ttnn.neg"(%inner) : ({L1}) -> {DRAM}
      "ttnn.deallocate"(%inner) : ({L1}) -> ()
      return %id, %slot, %out : {trace_id}, {DRAM}, {DRAM}
    }}
    func.func @main(%x: {HOST}) -> {DRAM} {{
      %device = "ttnn.get_device"() : () -> !ttnn.device
      %y = "ttnn.capture_or_execute_trace"(%device, %x) <{{capture_callee = @capture}}>
        : (!ttnn.device, {HOST}) -> {DRAM}
      return %y : {DRAM}
    }}"""
    assert names_of_buffers(irlens, tmp_path, text) == ["%slot", "%inner", "%out"]
