"""Small TTNN programs as text, written without irlens's layout model."""

from math import prod

from support.tenstorrent import SCALARS


def tensor(shape, dtype="bf16", tile=True, mem="interleaved", buf="l1", shard=None, grid=(1, 1), **options):
    """A type, from the keys that `allocator-*.json` uses. `buf` may also be "host"."""
    is_old, columns = options.get("period") == "2024", options.get("columns", 8)
    unit, padded = 32 if tile else 1, [1, 1, *shape][-max(2, len(shape)) :]
    padded[-2:] = [-(-size // unit) * unit for size in padded[-2:]]
    rows, width = (size // unit for size in shard or (prod(padded[:-1]), padded[-1]))
    tile_type = f"!{'tt' if is_old else 'ttcore'}.tile<32x32, {dtype}>"
    scalar = tile_type if dtype.startswith("bfp") else SCALARS.get(dtype, dtype)
    dims = [f"d{axis}" for axis in range(len(shape))]
    folded = " + ".join(f"{dim} * {prod(padded[at + 1 : -1])}" for at, dim in enumerate(dims[:-1])) or "0"
    fields = [f"({', '.join(dims)}) -> ({folded}, {dims[-1]})", *["undef"] * is_old, f"<{grid[0]}x{grid[1]}>"]
    space = f"#tt.memory_space<{buf}>" if is_old else f"#ttnn.buffer_type<{buf}>"
    space = space.replace("host", "system" if is_old else "system_memory")
    fields.append(f"memref<{rows}x{width}x{tile_type if tile else scalar}, {space}>")
    kind = mem if mem == "interleaved" else f"{mem}_sharded"
    fields += [] if buf == "host" else [kind if is_old else f"<{kind}>"]
    if mem != "interleaved" and not is_old:
        full, rest = divmod(prod(grid), columns)
        corners = [(0, 0, columns - 1, full - 1)] * bool(full) + [(0, full, rest - 1, full)] * bool(rest)
        corners = options.get("corners") or (
            [(0, 0, grid[1] - 1, grid[0] - 1)] if mem == "block" else corners
        )
        ranges = ", ".join(f"#ttnn.core_range<({a},{b}), ({c},{d})>" for a, b, c, d in corners)
        fields.append(f"core_ranges = <[{ranges}]>")
    encoding = f"#{'tt.layout' if is_old else 'ttnn.ttnn_layout'}<{', '.join(fields)}>"
    return f"tensor<{'x'.join(map(str, shape))}x{scalar}, {encoding}>"


class Builder:
    """Writes `@main`, with one op a line from line 2 on."""

    def __init__(self, *parameters, dialect="ttnn"):
        self.types = {f"%arg{place}": each for place, each in enumerate(parameters)}
        self.arguments, self.lines, self.dialect = list(self.types), [], dialect

    @property
    def line(self):
        """That of the last op."""
        return len(self.lines) + 1

    def op(self, name, operands, result=None, properties=""):
        value = f"%{self.line + 1}"
        self.types[value] = result
        self.lines.append(
            f'{f"{value} = " if result else ""}"{self.dialect}.{name}"({", ".join(operands)}) '
            f"<{{{properties}}}> : ({', '.join(map(self.types.get, operands))}) -> {result or '()'}"
        )
        return value

    def free(self, value, force=False):
        self.op("deallocate", [value], None, f"force = {str(force).lower()}")

    def text(self, *returned):
        parameters = ", ".join(f"{name}: {self.types[name]}" for name in self.arguments)
        types = ", ".join(map(self.types.get, returned))
        end = f"return {', '.join(returned)} : {types}" if returned else "return"
        return "\n".join([f"func.func @main({parameters}) -> ({types}) {{", *self.lines, end, "}\n"])
