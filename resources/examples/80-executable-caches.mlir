// Title: Executables on optional devices
// Summary: IREE loads each executable once for each device, in the first variant that fits. Open Platform
//   and set the GPU's "present" to false: @gpu falls back to @host and shares what that has created.
// Pipeline: iree-hal-materialize-resource-caches
// View: devices
#spirv = #hal.executable.target<"vulkan-spirv", "vulkan-spirv-fb">
#x86 = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64">
#layout = #hal.pipeline.layout<bindings = [#hal.pipeline.binding<storage_buffer>]>
module {
  hal.executable private @attention {
    hal.executable.variant public @gpu_f16 target(#spirv) {
      hal.executable.condition(%device: !hal.device) -> i1 {
        %ok, %f16 = hal.device.query<%device : !hal.device> key("hal.dispatch" :: "f16") : i1, i1 = false
        hal.return %f16 : i1
      }
      hal.executable.constant.block(%device: !hal.device) -> i32 as "lanes" {
        %ok, %lanes = hal.device.query<%device : !hal.device> key("hal.dispatch" :: "subgroup_size") : i1, i32 = 32 : i32
        hal.return %lanes : i32
      }
      hal.executable.export public @attention ordinal(0) layout(#layout)
    }
    hal.executable.variant public @avx512 target(#x86) {
      hal.executable.condition(%device: !hal.device) -> i1 {
        %ok, %avx512 = hal.device.query<%device : !hal.device> key("hal.cpu" :: "avx512f") : i1, i1 = false
        hal.return %avx512 : i1
      }
      hal.executable.export public @attention ordinal(0) layout(#layout)
    }
    hal.executable.variant public @any_x86 target(#x86) {
      hal.executable.export public @attention ordinal(0) layout(#layout)
    }
  }
  hal.executable private @tokenize {
    hal.executable.variant public @any_x86 target(#x86) {
      hal.executable.export public @tokenize ordinal(0) layout(#layout)
    }
  }

  util.global private @host = #hal.device.target<"local", [#x86]> : !hal.device
  // A GPU if there is one, else the host.
  util.global private @gpu = #hal.device.select<[
    #hal.device.target<"vulkan", [#spirv]> : !hal.device,
    #hal.device.fallback<@host> : !hal.device
  ]> : !hal.device
  // Another name for the host.
  util.global private @frontend = #hal.device.fallback<@host> : !hal.device

  // The pass follows this argument back to @gpu.
  util.func private @layer(%device: !hal.device) -> !hal.executable {
    %attention = hal.executable.lookup device(%device : !hal.device) executable(@attention) : !hal.executable
    util.return %attention : !hal.executable
  }

  util.func public @main() -> (!hal.executable, !hal.executable) {
    %frontend = util.global.load @frontend : !hal.device
    %tokenize = hal.executable.lookup device(%frontend : !hal.device) executable(@tokenize) : !hal.executable
    %gpu = util.global.load @gpu : !hal.device
    %none = util.null : !hal.executable
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c1000 = arith.constant 1000 : index
    %attention = scf.for %token = %c0 to %c1000 step %c1 iter_args(%last = %none) -> (!hal.executable) {
      %used = util.call @layer(%gpu) : (!hal.device) -> !hal.executable
      scf.yield %used : !hal.executable
    }
    util.return %tokenize, %attention : !hal.executable, !hal.executable
  }
}
