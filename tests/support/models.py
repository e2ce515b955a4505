"""Writes small models as IR, with as much or as little evidence of their layers as a test wants."""

T = "tensor<8x16xf32>"


class Writer:
    """`evidence` is "", "scopes", "weights" or "stacks"."""

    def __init__(self, evidence=""):
        self.evidence, self.lines, self.scope = evidence, [], []

    def op(self, name, *operands, scope=""):
        path, result = [*self.scope, *filter(None, [scope])], f"%{len(self.lines)}"
        frames = " at ".join(f'"{part}"("model.py":{sum(map(ord, part))}:1)' for part in ["op", *path[::-1]])
        location = {
            "scopes": f' loc("jit(f)/{"/".join([*path, name])}")',
            "stacks": f" loc(callsite({frames}))",
        }.get(self.evidence, "")
        types = ", ".join([T] * len(operands))
        self.lines.append(f'{result} = "nn.{name}"({", ".join(operands)}) : ({types}) -> {T}{location}')
        return result

    def weighted(self, name, x, scope):
        resource = ".".join([*self.scope, scope, "weight"]) if self.evidence == "weights" else "__elided__"
        weight = f"%{len(self.lines)}"
        self.lines.append(f"{weight} = arith.constant dense_resource<{resource}> : tensor<16x16xf32>")
        return self.op(name, x, weight, scope=scope)

    def attention(self, x, mask):
        self.scope.append("attn")
        q, k, v = (self.weighted("matmul", x, name) for name in ("q", "k", "v"))
        scores = self.op("add", self.op("matmul", q, self.op("transpose", k)), mask)
        out = self.weighted("matmul", self.op("matmul", self.op("softmax", scores), v), "o")
        self.scope.pop()
        return out

    def function(self, result, arguments=("%x",)):
        header = ", ".join(f"{name}: {T}" for name in arguments)
        body = "\n  ".join([*self.lines, f"return {result} : {T}"])
        return f"func.func @main({header}) -> {T} {{\n  {body}\n}}\n"


def transformer(layers=4, evidence="", odd=None):
    """Pre-norm, with a mask that all layers share. The layer numbered `odd` has another activation."""
    model = Writer(evidence)
    mask = model.op("neg", model.op("exp", "%mask"))
    x = model.weighted("embedding", "%x", "embed")
    for number in range(layers):
        model.scope = [f"blocks.{number}"]
        x = model.op("add", x, model.attention(model.weighted("layer_norm", x, "norm1"), mask))
        up = model.weighted("matmul", model.weighted("layer_norm", x, "norm2"), "mlp.up")
        hidden = model.op("tanh" if number == odd else "gelu", up, scope="mlp")
        x = model.op("add", x, model.weighted("matmul", hidden, "mlp.down"))
    model.scope = []
    x = model.weighted("matmul", model.weighted("layer_norm", x, "final"), "head")
    return model.function(x, ("%x", "%mask"))


def residual_chain(layers):
    """`x + relu(x · w)` again and again, in linalg on tensors."""
    t = "tensor<16x16xf32>"
    maps = ", ".join(["affine_map<(d0, d1) -> (d0, d1)>"] * 2)
    lines = ["%zero = arith.constant 0.0 : f32", f"%w = arith.constant dense<0.5> : {t}"]
    for n in range(layers):
        lines += [
            f"%e{n} = tensor.empty() : {t}",
            f"%f{n} = linalg.fill ins(%zero : f32) outs(%e{n} : {t}) -> {t}",
            f"%m{n} = linalg.matmul ins(%x{n}, %w : {t}, {t}) outs(%f{n} : {t}) -> {t}",
            f'%r{n} = linalg.generic {{indexing_maps = [{maps}], iterator_types = ["parallel", "parallel"]}}'
            f" ins(%m{n} : {t}) outs(%f{n} : {t}) {{",
            "^bb0(%in: f32, %out: f32):",
            "  %max = arith.maximumf %in, %zero : f32",
            "  linalg.yield %max : f32",
            f"}} -> {t}",
            f"%x{n + 1} = linalg.add ins(%x{n}, %r{n} : {t}, {t}) outs(%e{n} : {t}) -> {t}",
        ]
    body = "\n  ".join([*lines, f"return %x{layers} : {t}"])
    return f"func.func @main(%x0: {t}) -> {t} {{\n  {body}\n}}\n"
