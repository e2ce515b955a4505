"""An ONNX model as MLIR text. IREE's importer runs in a process of its own, whose memory then comes back."""

import sys
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from irlens.core.reading.files import check_size, read_text, unreadable
from irlens.core.records.source import InputError
from irlens.passes.external.process import run_tool
from irlens.passes.importing.iree import TIMEOUT, missing_extra

_OLDEST_OPSET = 17  # IREE lowers few ops of an older one, so ONNX converts those first


def is_onnx(name: str) -> bool:
    return name.lower().endswith(".onnx") and not Path(name).is_dir()


def read_onnx(name: str) -> str:
    try:
        check_size(2 * Path(name).stat().st_size, name)  # two digits for each byte
    except OSError as error:
        raise unreadable(error, name) from None
    if not (find_spec("onnx") and find_spec("iree")):
        raise InputError(missing_extra("opening an ONNX file").diagnostic.message, file=name)
    with TemporaryDirectory(prefix="irlens-") as folder:
        text = str(Path(folder, "model.mlir"))
        # With -P, a module in the folder that the model came in is never imported.
        run = run_tool(sys.executable, ["-P", "-m", __name__, name, text], b"", TIMEOUT)
        if run.failure:
            cause = run.output.strip()[:400] or f"IREE's importer {run.failure}"
            raise InputError(f"cannot import it as an ONNX model: {cause}", file=name)
        check_size(Path(text).stat().st_size, name)
        return read_text(text)


def _convert(source: str, target: str) -> None:
    import onnx
    from iree.compiler.extras import onnx_importer
    from iree.compiler.ir import Context

    model = onnx.load(source)
    if not model.graph.output:
        raise ValueError("it holds no graph")
    if any(each.domain in ("", "ai.onnx") and each.version < _OLDEST_OPSET for each in model.opset_import):
        model = onnx.version_converter.convert_version(model, _OLDEST_OPSET)
    model = onnx.shape_inference.infer_shapes(model, data_prop=True)
    info = onnx_importer.ModelInfo(model)
    module = info.create_module(context=Context()).operation
    onnx_importer.NodeImporter.define_function(info.main_graph, module).import_all()
    with Path(target).open("wb") as file:
        module.print(file=file, binary=True, enable_debug_info=True, assume_verified=True)


if __name__ == "__main__":
    try:
        _convert(*sys.argv[1:])
    except Exception as error:
        print(" ".join(str(error).split()) or type(error).__name__)
        sys.exit(1)
