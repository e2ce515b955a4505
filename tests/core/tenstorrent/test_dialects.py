from irlens.core.ir.assembly.loader import load
from irlens.core.ir.assembly.printer import print_program
from irlens.core.ir.opaque import is_opaque
from irlens.core.ir.semantics.effects import is_pure
from support.effects import effects_of

CUSTOM_FORMS = """\
#mesh = #ttnn<mesh_offset 0x0>
module {
  ttcore.device_module {
    builtin.module {
      ttcore.device @default_device = <workerGrid = #ttcore.grid<8x8, (d0, d1) -> (0, d0, d1)>, meshShape = , chipIds = [0]>
      func.func @f(%x: tensor<4xf32>) -> tensor<4xf32> {
        %a:2 = ttcore.load_cached(@g, [%x, %x]) : (tensor<4xf32>, tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>)
        %d = ttir.empty() : tensor<4xf32>
        %b = ttir.to_layout %a#1, %d : tensor<4xf32> into tensor<4xf32> -> tensor<4xf32>
        %c = "ttir.to_layout"(%b, %d) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
        %e = "ttnn.unheard_of"(%c) <{at = #mesh, coord = #ttcore.coord<0x0x0x0>}> : (tensor<4xf32>) -> tensor<4xf32>
        return %e : tensor<4xf32>
      }
    }
  }
}
"""  # noqa: E501


def test_each_form_is_printed_as_it_came():
    program = load(CUSTOM_FORMS)
    assert not any(map(is_opaque, program.module.walk()))
    assert print_program(program) == CUSTOM_FORMS


def test_ttnn_tensors_are_buffers_and_ttir_tensors_are_values():
    text = """func.func @f(%x: tensor<4xf32>) {
      %a = "ttir.exp"(%x) : (tensor<4xf32>) -> tensor<4xf32>
      %b = "ttnn.exp"(%a) : (tensor<4xf32>) -> tensor<4xf32>
      %c = "ttnn.exp"(%a, %b) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
      "ttnn.deallocate"(%b) : (tensor<4xf32>) -> ()
      "ttnn.fill_cache"(%x, %a) : (tensor<4xf32>, tensor<4xf32>) -> ()
      return
    }"""
    value, fresh, into, free, unknown = map(load(text).op_at, range(1, 6))
    assert is_pure(value)
    assert effects_of(fresh).allocates == effects_of(into).writes == effects_of(free).frees == fresh.results
    assert effects_of(unknown).unknown
