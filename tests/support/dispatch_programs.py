"""One small program at each stage of IREE's forming of dispatches, and kernels to build others from."""

import numpy as np

IDENTITY = "affine_map<(i, j) -> (i, j)>"


def bound(access, shape):
    return f"!iree_tensor_ext.dispatch.tensor<{access}:tensor<{shape}xf32>>"


def whole(shape):
    sizes = shape.split("x")
    return f"offsets = {[0] * len(sizes)}, sizes = [{', '.join(sizes)}], strides = {[1] * len(sizes)}"


def load(result, source, shape, access="readonly"):
    types = f"{bound(access, shape)} -> tensor<{shape}xf32>"
    return f"{result} = iree_tensor_ext.dispatch.tensor.load {source}, {whole(shape)} : {types}"


def store(value, target, shape, access="writeonly"):
    types = f"tensor<{shape}xf32> -> {bound(access, shape)}"
    return f"iree_tensor_ext.dispatch.tensor.store {value}, {target}, {whole(shape)} : {types}"


def negation(source, shape="4x8", result_shape="4x8", read=IDENTITY, attributes=""):
    """Defines `%n`."""
    return f"""%e = tensor.empty() : tensor<{result_shape}xf32>
      %n = linalg.generic {{indexing_maps = [{read}, {IDENTITY}], iterator_types = ["parallel", "parallel"]}}
          ins({source} : tensor<{shape}xf32>) outs(%e : tensor<{result_shape}xf32>) {attributes} {{
      ^bb0(%in: f32, %out: f32):
        %v = arith.negf %in : f32
        linalg.yield %v : f32
      }} -> tensor<{result_shape}xf32>"""


def product(left, right, attributes=""):
    """Defines `%p`, of 4×2, from 4×8 and 8×2."""
    return f"""%zero = arith.constant 0.0 : f32
      %e = tensor.empty() : tensor<4x2xf32>
      %f = linalg.fill ins(%zero : f32) outs(%e : tensor<4x2xf32>) -> tensor<4x2xf32>
      %p = linalg.matmul {attributes} ins({left}, {right} : tensor<4x8xf32>, tensor<8x2xf32>)
          outs(%f : tensor<4x2xf32>) -> tensor<4x2xf32>"""


def region(result, shape, body, value):
    return f"""{result} = flow.dispatch.region -> (tensor<{shape}xf32>) {{
      {body}
      flow.return {value} : tensor<{shape}xf32>
    }}"""


def main(body, result="4x2", before=""):
    return f"""module {{
  {before}
  util.func public @main(%a: tensor<4x8xf32>, %b: tensor<8x2xf32>) -> tensor<{result}xf32> {{
    {body}
    util.return %r : tensor<{result}xf32>
  }}
}}
"""


def executable(number, kind, parameters, body, dialect="flow"):
    name = f"main_dispatch_{number}"
    return f"""{dialect}.executable private @{name} {{
    {dialect}.executable.export public @{name}_{kind} workgroups() -> (index, index, index) {{
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      {dialect}.return %x, %y, %z : index, index, index
    }}
    builtin.module {{
      func.func @{name}_{kind}({parameters}) {{
      {body}
      return
      }}
    }}
  }}
  """


NEGATE, MULTIPLY = (
    f"@main_dispatch_{n}::@main_dispatch_{n}_{kind}" for n, kind in enumerate(["neg", "matmul"])
)
TILES = "{lowering_config = #iree_cpu.lowering_config<cache_parallel = [4, 2, 0], distribution = [2, 2, 0]>}"
_TYPES = "(tensor<4x8xf32>) -> tensor<4x8xf32>", "(tensor<4x8xf32>, tensor<8x2xf32>) -> tensor<4x2xf32>"
_PARAMETERS = (
    f"%i: {bound('readonly', '4x8')}, %o: {bound('writeonly', '4x8')}",
    f"%i: {bound('readonly', '4x8')}, %j: {bound('readonly', '8x2')}, %o: {bound('writeonly', '4x2')}",
)
_BODIES = (
    "\n".join([load("%l", "%i", "4x8"), negation("%l"), store("%n", "%o", "4x8")]),
    "\n".join(
        [
            load("%l", "%i", "4x8"),
            load("%m", "%j", "8x2"),
            product("%l", "%m", TILES),
            store("%p", "%o", "4x2"),
        ]
    ),
)
_COUNT = """count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }"""

# Each computes -a @ b.
REGIONS = main(
    region("%t", "4x8", negation("%a"), "%n") + "\n" + region("%r", "4x2", product("%t", "%b", TILES), "%p")
)
WORKGROUPS = main(f"""%t = flow.dispatch.workgroups(%a) : {_TYPES[0]} = ({_PARAMETERS[0]}) {{
      {_BODIES[0]}
      flow.return
    }} {_COUNT}
    %flat = flow.tensor.reshape %t : tensor<4x8xf32> -> tensor<32xf32>
    %u = flow.tensor.reshape %flat : tensor<32xf32> -> tensor<4x8xf32>
    %r = flow.dispatch.workgroups(%u, %b) : {_TYPES[1]} = ({_PARAMETERS[1]}) {{
      {_BODIES[1]}
      flow.return
    }} {_COUNT}""")
EXECUTABLES = main(
    f"""%t = flow.dispatch {NEGATE}(%a) : {_TYPES[0]}
    %r = flow.dispatch {MULTIPLY}(%t, %b) : {_TYPES[1]}""",
    before=executable(0, "neg", _PARAMETERS[0], _BODIES[0])
    + executable(1, "matmul", _PARAMETERS[1], _BODIES[1]),
)
STAGES = {"regions": REGIONS, "workgroups": WORKGROUPS, "executables": EXECUTABLES}


def _subspans(*ports):
    return "".join(
        f"{name} = stream.binding.subspan %binding{number}[{offset}] : !stream.binding -> {bound(*type)}\n"
        for number, (name, offset, *type) in enumerate(ports)
    )


def commands(*launches):
    """Negations from one offset of a resource to another, and then the product of what is at offset 0."""
    constants = "%c0 = arith.constant 0 : index\n"
    casts = "%from = arith.index_castui %k0 : i32 to index\n%to = arith.index_castui %k1 : i32 to index\n"
    bindings = [f"%binding{n}: !stream.binding" for n in range(3)]
    first = casts + _subspans(("%i", "%from", "readonly", "4x8"), ("%o", "%to", "writeonly", "4x8"))
    second = constants + _subspans(
        ("%i", "%c0", "readonly", "4x8"), ("%j", "%c0", "readonly", "8x2"), ("%o", "%c0", "writeonly", "4x2")
    )
    kernels = executable(
        0, "neg", ", ".join([*bindings[:2], "%k0: i32, %k1: i32"]), first + _BODIES[0], "stream"
    )
    kernels += executable(1, "matmul", ", ".join(bindings), second + _BODIES[1], "stream")
    numbers = "".join(
        f"%n{n} = arith.constant {n} : i32\n" for n in sorted({n for each in launches for n in each})
    )
    pool, other = (f"{name}[%c0 for %size] : !stream.resource<transient>{{%size}}" for name in ("%p", "%q"))
    body = "".join(
        f"stream.cmd.dispatch {NEGATE}(%n{source}, %n{target} : i32, i32) {{\nro {pool},\nwo {pool}\n}}\n"
        for source, target in launches
    )
    return f"""{kernels}
    util.func public @main(%pool: !stream.resource<transient>, %rest: !stream.resource<transient>) {{
      {constants}{numbers}%size = arith.constant 1024 : index
      %done = stream.cmd.execute with(%pool as %p: !stream.resource<transient>{{%size}},
                                      %rest as %q: !stream.resource<transient>{{%size}}) {{
        {body}stream.cmd.dispatch {MULTIPLY} {{\nro {pool},\nro {other},\nwo {other}\n}}
      }} => !stream.timepoint
      util.return
    }}
"""


def inputs():
    draw = np.random.default_rng(0)
    return [draw.integers(-4, 5, shape).astype(np.float32) for shape in ((4, 8), (8, 2))]


def log_of(*dumps):
    """Each is a pass's name and a text, which is indented here as a printer would."""
    log = ""
    for name, text in dumps:
        lines, depth = [], 0
        for line in filter(None, map(str.strip, text.splitlines())):
            depth -= line.startswith("}")
            lines.append("  " * (depth - line.startswith("^")) + line)
            depth += line.endswith("{")
        log += f"// -----// IR Dump After P: {name} //----- //\n" + "\n".join(lines) + "\n\n"
        log += "\n" * text.startswith("module")
    return log
