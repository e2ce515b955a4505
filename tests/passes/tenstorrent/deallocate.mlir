// RUN: irlens opt %s -p 'ttnn-deallocate,ttnn-deallocate' | FileCheck %s

#dram = #ttnn.buffer_type<dram>
#flat = #ttnn.ttnn_layout<(d0, d1) -> (d0, d1), <1x1>, memref<2x1x!ttcore.tile<32x32, bf16>, #dram>, <interleaved>>
#deep = #ttnn.ttnn_layout<(d0, d1, d2) -> (d0 * 32 + d1, d2), <1x1>, memref<2x1x!ttcore.tile<32x32, bf16>, #dram>, <interleaved>>
!flat = tensor<64x32xbf16, #flat>
!deep = tensor<2x32x32xbf16, #deep>

ttcore.device_module {
  builtin.module {
    // The view keeps %a's buffer alive.
    // CHECK-LABEL: @view
    // CHECK-NEXT: %a = "ttnn.exp"(%x)
    // CHECK-NEXT: "ttnn.deallocate"(%x) <{force = false}>
    // CHECK-NEXT: %b = "ttnn.reshape"(%a)
    // CHECK-NEXT: %c = "ttnn.unheard_of"(%b)
    // CHECK-NEXT: "ttnn.deallocate"(%b)
    // CHECK-NEXT: "ttnn.deallocate"(%a)
    // CHECK-NEXT: return
    func.func @view(%x: !flat) -> !deep {
      %a = "ttnn.exp"(%x) : (!flat) -> !flat
      %b = "ttnn.reshape"(%a) <{shape = [2 : i32, 32 : i32, 32 : i32]}> : (!flat) -> !deep
      %c = "ttnn.unheard_of"(%b) : (!deep) -> !deep
      return %c : !deep
    }

    // CHECK-LABEL: @returned_view
    // CHECK-NOT: "ttnn.deallocate"
    // CHECK: return
    func.func @returned_view(%x: !flat) -> !deep {
      %b = "ttnn.reshape"(%x) <{shape = [2 : i32, 32 : i32, 32 : i32]}> : (!flat) -> !deep
      return %b : !deep
    }

    // CHECK-LABEL: @destination
    // CHECK: %w = ttcore.load_cached(@prepare, [%x]) : (!flat) -> !flat
    // CHECK: %sum = "ttnn.add"
    // CHECK-NEXT: "ttnn.deallocate"(%w)
    // CHECK-NEXT: "ttnn.deallocate"(%x)
    // CHECK-NEXT: %y = "ttnn.neg"(%sum)
    // CHECK-NEXT: "ttnn.deallocate"(%room)
    // CHECK-NEXT: "ttnn.fill_cache"(%cache, %y)
    // CHECK-NEXT: return
    func.func @destination(%x: !flat, %cache: !flat) -> !flat {
      %w = ttcore.load_cached(@prepare, [%x]) : (!flat) -> !flat
      %room = "ttnn.empty"() <{shape = #ttnn.shape<64x32>}> : () -> !flat
      %sum = "ttnn.add"(%x, %w, %room) : (!flat, !flat, !flat) -> !flat
      %y = "ttnn.neg"(%sum) : (!flat) -> !flat
      "ttnn.fill_cache"(%cache, %y) : (!flat, !flat) -> ()
      return %y : !flat
    }

    // Its argument belongs to the caller.
    // CHECK-LABEL: func.func private @prepare
    // CHECK-NEXT: %unused = "ttnn.exp"(%x)
    // CHECK-NEXT: "ttnn.deallocate"(%unused)
    // CHECK-NEXT: %a = "ttnn.neg"(%x)
    // CHECK-NEXT: return
    func.func private @prepare(%x: !flat) -> !flat attributes {tt.function_type = "const_eval"} {
      %unused = "ttnn.exp"(%x) : (!flat) -> !flat
      %a = "ttnn.neg"(%x) : (!flat) -> !flat
      return %a : !flat
    }
  }
}
