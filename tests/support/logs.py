"""A short log in the shape of IREE's: phases, constant evaluation, and two dispatches on two threads."""

from textwrap import indent

REPORT = """===-------------------------------------------------------------------------===
                         ... Execution time report ...
===-------------------------------------------------------------------------===
  Total Execution Time: 9.0000 seconds

  ----User Time----  ----Wall Time----  ----Name----
    4.0000 ( 30.0%)    4.0000 ( 44.4%)  IreeConstevalJitGlobalsPass
    4.0000 ( 30.0%)    4.0000 ( 44.4%)    'builtin.module' Pipeline
    7.0000 ( 50.0%)    3.3000 ( 36.7%)  'func.func' Pipeline
    6.0000 ( 50.0%)    3.0000 ( 33.3%)    IreeCodegenTileAndDistributePass
    0.6000 (  5.0%)    0.3000 (  3.3%)    CsePass
    0.0000 (  0.0%)    0.0000 (  0.0%)      (A) DominanceInfo
    0.2000 (  2.0%)    0.2000 (  2.2%)  CsePass
   -1.5000 (-10.0%)    1.5000 ( 16.7%)  Rest
   12.0000 (100.0%)    9.0000 (100.0%)  Total
"""


def function(name, *ops):
    body = "".join(f"  %{n} = arith.{op} %a, %a : i32\n" for n, op in enumerate(ops))
    return f"func.func @{name}(%a: i32) {{\n{body}  return\n}}"


def module(*ops, head="module @top"):
    return f"{head} {{\n" + indent("\n".join(ops), "  ") + "\n}"


def dump(name, op):
    title = name.title().replace("-", "") + "Pass"
    return f"// -----// IR Dump After {title}: {name} //----- //\n{op}\n\n" + "\n" * op.startswith(
        "module @top"
    )


def iree_log():
    main, kernels = function("main", "addi"), ["main_dispatch_0_fill", "main_dispatch_1_matmul_4x4"]

    def outlined(*ops):
        inner = (module(function(name, *ops), head=f"hal.executable @{name[:15]}") for name in kernels)
        return module(*inner, main)

    return "".join(
        [
            dump("iree-import-public", module(main)),
            dump("iree-global-opt-raise-special-ops", main),
            dump("iree-auto-input-conversion", module(function("jit_eval"), head="module")),
            *(dump("iree-stream-conversion", function("jit_eval", *["xori"] * (n % 3))) for n in range(100)),
            dump("iree-consteval-jit-globals", module(main)),
            dump("iree-flow-outline-dispatch-regions", outlined("muli")),
            *(
                dump("iree-codegen-tile-and-distribute", function(x, "muli", "ori", "ori"))
                for x in kernels[::-1]
            ),
            *(dump("cse", function(name, "muli", "ori")) for name in kernels[::-1]),
            dump("cse", main),
            dump("cse", outlined("muli", "ori")),
        ]
    )
