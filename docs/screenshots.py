"""Makes the manual's pictures anew from the examples, and from the tour's `resnet18.mlir` if it is given."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from irlens.core.records.examples import example

IMAGES = Path(__file__).resolve().parent / "images"
# The view, the example that shows it, and the step if that is not the example's own.
PICTURES = (
    ("loops", "matmul-l1", 2),
    ("fusion", "convolution", None),
    ("buffers", "shared-fill", None),
    ("layouts", "layouts", None),
    ("devices", "executable-caches", None),
    ("l1", "fragmentation", None),
    ("schedule", "transformer", None),
)


def _irlens(folder: str, *words: str) -> None:
    no_display = {"HOME": folder, "PATH": str(Path(sys.executable).parent)}
    subprocess.run([sys.executable, "-m", "irlens.app", *words], cwd=folder, env=no_display, check=False)


def main() -> None:
    with TemporaryDirectory() as folder:
        _irlens(folder, "--example", "perceptron", "--pictures-without-display", ".")
        for view, name, step in PICTURES:
            chosen = example(name)
            Path(folder, f"{name}.mlir").write_text(chosen.text)
            step = chosen.step if step is None else step
            at_step = () if step is None else ("--step", str(step))
            _irlens(
                folder, "export", view, f"{name}.mlir", "-p", chosen.pipeline, *at_step, "-o", f"{view}.png"
            )
        _irlens(folder, "export", "dataflow", "transformer.mlir", "-o", "layers.png")
        for resnet in sys.argv[1:]:
            Path(folder, "resnet18.mlir").symlink_to(Path(resnet).resolve())
            _irlens(folder, "export", "dataflow", "resnet18.mlir", "-o", str(IMAGES / "resnet18.png"))
        for view in ("window", "layers", *(picture[0] for picture in PICTURES)):
            (IMAGES / f"{view}.png").write_bytes(Path(folder, f"{view}.png").read_bytes())


if __name__ == "__main__":
    main()
