"""Upstream ops for those of its own that IREE's importers leave: attention, argmax, scan, sort, scatter."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from irlens.core.ir.opaque import OpaqueOp
from irlens.core.ir.program import Program
from irlens.core.reading.symbols import expand_aliases
from irlens.passes.importing.template import Indexed, Size, Template, Value

_MAP = re.compile(r"affine_map<\(([^()]*)\) -> \(([\w, ]*)\)>")
_LOWEST = {"f32": "-3.40282347E+38", "f64": "-1.7976931348623157E+308"}
_MINUS_INFINITY = {"f32": "0xFF800000", "f64": "0xFFF0000000000000"}


def expand_linalg_ext(program: Program) -> None:
    """A form that is not known here stays as it is."""
    for op in list(program.module.walk()):
        if not (isinstance(op, OpaqueOp) and op.results and op.form.pieces):
            continue  # only the custom form on tensors is read
        if expand := _EXPANSIONS.get(op.form.name):
            template = Template(op)
            if results := expand(template, expand_aliases(program.outline, op.text)):
                template.replace(*results)


def _numbers(text: str, clause: str) -> list[int]:
    found = re.search(rf"\b{clause}(?:\(| = \[)([\d, ]*)", text)
    return [int(each) for each in re.findall(r"\d+", found[1])] if found else []


def _attention(code: Template, text: str) -> Sequence[Value]:
    """softmax(scale * Q K^T + mask) V, in at least f32. A row that is all masked gives zeros."""
    maps = [
        [loops.split(", ").index(each) for each in dims.split(", ") if each]
        for loops, dims in _MAP.findall(text)
    ]
    if len(maps) != len(code.operands) or len(maps) not in (5, 6):
        return ()
    query, key, value, scale, *masks, output = zip(code.operands, maps, strict=True)
    sizes = {
        dim: size for each, dims in (query, key, value) for dim, size in zip(dims, each.shape, strict=True)
    }
    wide = "f64" if query[0].element == "f64" else "f32"
    rows = [dim for dim in output[1] if dim in query[1]]
    cells = [*rows, *(dim for dim in key[1] if dim not in query[1])]

    def new(dims: Sequence[int], fill: str = "") -> Indexed:
        return code.empty([sizes[dim] for dim in dims], wide, fill), dims

    def step(inputs: Sequence[Indexed], into: Indexed, *body: str) -> Indexed:
        """The body has its float inputs widened as `%0` on, and ends with `%r`."""
        names = [f"%{'in' if x.element in (wide, 'i1') else 'wide'}{n}" for n, (x, _) in enumerate(inputs)]
        lines = [line.format(*names) for line in body]
        widened = [
            f"%wide{n} = arith.extf %in{n} : {each.element} to {wide}"
            for n, (each, _) in enumerate(inputs)
            if each.element not in (wide, "i1")
        ]
        (made,) = code.generic(inputs, [into], *widened, *lines, f"linalg.yield %r : {into[0].element}")
        return made, into[1]

    product = f"%p = arith.mulf {{0}}, {{1}} : {wide}", f"%r = arith.addf %out0, %p : {wide}"
    scores = step([query, key], new(cells, "0.0"), *product)
    scores = step([scores, scale], new(cells), f"%r = arith.mulf {{0}}, {{1}} : {wide}")
    if len(code.op.regions[0].block.ops) > 1:
        if str(code.op.regions[0].block.arg_types[0]) != wide or len(code.op.regions[0].block.args) > 1:
            return ()
        scores = step([scores], new(cells), f"%r = {code.payload('{0}')}")
    hidden = f"%hidden = arith.constant {_MINUS_INFINITY[wide]} : {wide}"
    if re.search(r"is_causal(?! = false)", text):
        return ()
    for mask in masks:
        select = [hidden, f"%r = arith.select {{1}}, {{0}}, %hidden : {wide}"]
        add = [f"%r = arith.addf {{0}}, {{1}} : {wide}"]
        scores = step([scores, mask], new(cells), *(select if mask[0].element == "i1" else add))
    largest = step([scores], new(rows, _LOWEST[wide]), f"%r = arith.maximumf {{0}}, %out0 : {wide}")
    exponential = f"%d = arith.subf {{0}}, {{1}} : {wide}", f"%r = math.exp %d : {wide}"
    powers = step([scores, largest], new(cells), *exponential)
    total = step([powers], new(rows, "0.0"), f"%r = arith.addf {{0}}, %out0 : {wide}")
    mixed = step([powers, value], new(output[1], "0.0"), *product)
    narrow = output[0].element
    quotient = f"arith.divf {{0}}, %sum : {wide}"
    narrowing = [f"%q = {quotient}", f"%r = arith.truncf %q : {wide} to {narrow}"]
    last = [f"%r = {quotient}"] if narrow == wide else narrowing
    at_least_one = f"%one = arith.constant 1.0 : {wide}", f"%sum = arith.maximumf {{1}}, %one : {wide}"
    return [step([mixed, total], output, *at_least_one, *last)[0]]


def _arg_compare(code: Template, text: str) -> Sequence[Value]:
    if len(code.operands) != 3 or "index_base" in text:
        return ()
    (source, best, place), (axis,) = code.operands, _numbers(text, "dimension")
    dims = range(len(source.shape))
    kept = [dim for dim in dims if dim != axis]
    return code.generic(
        [(source, dims)],
        [(best, kept), (place, kept)],
        f"%wins = {code.payload('%in0', '%out0')}",
        f"%i = linalg.index {axis} : index",
        f"%here = arith.index_cast %i : index to {place.element}",
        f"%best = arith.select %wins, %in0, %out0 : {best.element}",
        f"%place = arith.select %wins, %here, %out1 : {place.element}",
        f"linalg.yield %best, %place : {best.element}, {place.element}",
    )


def _scan(code: Template, text: str) -> Sequence[Value]:
    """A loop along the axis, over whole slices."""
    if len(code.operands) != 3:
        return ()
    (source, output, initial), (axis,) = code.operands, _numbers(text, "dimension")
    is_inclusive, dims = "inclusive(true)" in text, range(len(initial.shape))

    def window(at: Size) -> str:
        lists = (
            [at if dim == axis else 0 for dim in range(len(source.shape))],
            [1 if dim == axis else size for dim, size in enumerate(source.shape)],
            [1] * len(source.shape),
        )
        return " ".join(f"[{', '.join(map(str, each))}]" for each in lists)

    part = replace(initial, sizes=tuple(size for dim, size in enumerate(source.shape) if dim != axis))
    if part.type != initial.type:
        return ()

    def row(at: Size) -> Value:
        name = code.add(f"tensor.extract_slice {source.name}{window(at)} : {source.type} to {part.type}")
        return replace(part, name=name)

    def put(new: Value, into: str, at: Size) -> str:
        return code.add(
            f"tensor.insert_slice {new.name} into {into}{window(at)} : {part.type} into {output.type}"
        )

    first = row(0) if is_inclusive else initial
    begun, one, end = put(first, output.name, 0), code.index(1), code.index(source.shape[axis])
    types = f"{output.type}, {part.type}"
    code.write(
        f"%all, %last = scf.for %i = {one} to {end} step {one}"
        f" iter_args(%so_far = {begun}, %sum = {first.name}) -> ({types}) {{"
    )
    term = row("%i" if is_inclusive else code.add(f"arith.subi %i, {one} : index"))
    combine = f"%r = {code.payload('%out0', '%in0')}", f"linalg.yield %r : {part.element}"
    (total,) = code.generic([(term, dims)], [(replace(part, name="%sum"), dims)], *combine)
    code.write(f"scf.yield {put(total, '%so_far', '%i')}, {total.name} : {types}", "}")
    return replace(output, name="%all"), replace(part, name="%last")


def _sort(code: Template, text: str) -> Sequence[Value]:
    sources, (axis,) = code.operands[: len(code.op.results)], _numbers(text, "dimension")
    return _in_order(code, axis, sources, sources)


def _top_k(code: Template, text: str) -> Sequence[Value]:
    (*sources, best, places), (axis,) = code.operands, _numbers(text, "dimension")
    if len(sources) == 1:
        dims = range(len(best.shape))
        sources += code.generic(
            [(sources[0], dims)],
            [(code.empty(sources[0].shape, places.element), dims)],
            f"%i = linalg.index {axis} : index",
            f"%r = arith.index_cast %i : index to {places.element}",
            f"linalg.yield %r : {places.element}",
        )
    return _in_order(code, axis, sources, [best, places])


def _in_order(code: Template, axis: int, sources: Sequence[Value], into: Sequence[Value]) -> Sequence[Value]:
    """Stable. Each element's place is the count of those that go before it, so there is no loop."""
    count, compared = len(sources), len(code.op.regions[0].block.args)
    mine = list(range(other := len(sources[0].shape)))
    theirs = [other if dim == axis else dim for dim in mine]
    pairs = [f"%in{n}" for n in range(compared)]
    swapped = [f"%in{n ^ 1}" for n in range(compared)]
    (places,) = code.generic(
        [(each, dims) for each in sources[: compared // 2] for dims in (theirs, mine)],
        [(code.empty(sources[0].shape, "i32", "0"), mine)],
        f"%before = {code.payload(*pairs)}",
        f"%after = {code.payload(*swapped)}",
        f"%i = linalg.index {axis} : index",
        f"%j = linalg.index {other} : index",
        "%earlier = arith.cmpi slt, %j, %i : index",
        "%tie = arith.cmpi eq, %before, %after : i1",
        "%first = arith.select %tie, %earlier, %before : i1",
        "%one = arith.extui %first : i1 to i32",
        "%r = arith.addi %out0, %one : i32",
        "linalg.yield %r : i32",
    )
    return code.generic(
        [(each, theirs) for each in (*sources, places)],
        [(each, mine) for each in into],
        f"%i = linalg.index {axis} : index",
        f"%place = arith.index_cast %in{count} : i32 to index",
        "%here = arith.cmpi eq, %place, %i : index",
        *(f"%r{n} = arith.select %here, %in{n}, %out{n} : {each.element}" for n, each in enumerate(sources)),
        f"linalg.yield {', '.join(f'%r{n}' for n in range(count))} : {', '.join(x.element for x in sources)}",
    )


def _scatter(code: Template, text: str) -> Sequence[Value]:
    """A loop for each dimension of the updates, since two of them may go to one place."""
    if len(code.operands) != 3:
        return ()
    (updates, indices, target), axes = code.operands, _numbers(text, "dimension_map")
    batch = len(updates.shape) - (len(target.shape) - len(axes))
    zero, one, ends = code.index(0), code.index(1), [code.index(size) for size in updates.shape]
    loops, results, carried = [f"%i{n}" for n in range(len(ends))], [], target.name
    for loop, end in zip(loops, ends, strict=True):
        results.append(code.name())
        header = f"scf.for {loop} = {zero} to {end} step {one} iter_args({loop}_into = {carried})"
        code.write(f"{results[-1]} = {header} -> ({target.type}) {{")
        carried = f"{loop}_into"
    place = [zero] * len(axes) + loops[batch:]
    for column, axis in enumerate(axes):
        at = loops[:batch] + [code.index(column)] * (len(indices.shape) > batch)
        start = code.add(f"tensor.extract {indices.name}[{', '.join(at)}] : {indices.type}")
        start = code.add(f"arith.index_cast {start} : {indices.element} to index")
        place[axis] = code.add(f"arith.addi {start}, {place[axis]} : index")
    element = f"{carried}[{', '.join(place)}] : {target.type}"
    new = code.add(f"tensor.extract {updates.name}[{', '.join(loops)}] : {updates.type}")
    new = code.add(code.payload(new, code.add(f"tensor.extract {element}")))
    done = code.add(f"tensor.insert {new} into {element}")
    for result in reversed(results):
        code.write(f"scf.yield {done} : {target.type}", "}")
        done = result
    return [replace(target, name=done)]


_EXPANSIONS: dict[str, Callable[[Template, str], Sequence[Value]]] = {
    "iree_linalg_ext.attention": _attention,
    "iree_linalg_ext.arg_compare": _arg_compare,
    "iree_linalg_ext.scan": _scan,
    "iree_linalg_ext.sort": _sort,
    "iree_linalg_ext.topk": _top_k,
    "iree_linalg_ext.scatter": _scatter,
}
