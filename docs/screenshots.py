"""Makes the manual's pictures anew from the examples, and from the tour's `resnet18.mlir` if it is given."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from irlens.core.records.examples import example

IMAGES = Path(__file__).resolve().parent / "images"
IRLENS = (sys.executable, "-m", "irlens.app")
# The picture, its view, the example that shows it, and the step if that is not the example's own.
PICTURES = (
    ("layers", "dataflow", "transformer", 0),
    ("schedule", "schedule", "transformer", None),
    ("roofline", "roofline", "transformer", None),
    ("loops", "loops", "matmul-l1", 2),
    ("fusion", "fusion", "convolution", None),
    ("buffers", "buffers", "shared-fill", None),
    ("layouts", "layouts", "layouts", None),
    ("devices", "devices", "executable-caches", None),
    ("dispatches", "dispatches", "dispatches", None),
    ("l1", "l1", "fragmentation", None),
)


def main(folder: Path, resnets: list[str]) -> None:
    def run(*command: str) -> None:
        """The status is not checked, since the run for `l1` is meant to fault."""
        no_display = {"HOME": str(folder), "PATH": str(Path(sys.executable).parent)}
        no_display["PYTHONPATH"] = os.environ.get("PYTHONPATH", "")
        subprocess.run(command, cwd=folder, env=no_display, check=False)

    def keep(picture: str) -> None:
        (IMAGES / f"{picture}.png").write_bytes((folder / f"{picture}.png").read_bytes())

    def export(picture: str, *words: str) -> None:
        (folder / f"{picture}.png").unlink(missing_ok=True)
        run(*IRLENS, "export", *words, "-o", f"{picture}.png")
        keep(picture)

    run(*IRLENS, "--example", "transformer", "--pictures-without-display", ".")
    keep("window")
    for picture, view, name, step in PICTURES:
        chosen = example(name)
        (folder / f"{name}.mlir").write_text(chosen.text)
        step = chosen.step if step is None else step
        at_step = () if step is None else ("--step", str(step))
        export(picture, view, f"{name}.mlir", "-p", chosen.pipeline, *at_step)
    for resnet in resnets:
        (folder / "resnet18.mlir").symlink_to(Path(resnet).resolve())
        export("resnet18", "dataflow", "resnet18.mlir")


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        main(Path(temporary), sys.argv[1:])
