"""The shared libraries that a wheel expects of Linux, and the command that installs them."""

import re
import shutil
import subprocess
from importlib.util import find_spec
from pathlib import Path

_DEBIAN_EXCEPTIONS = dict.fromkeys(
    ("libglib-2.0.so.0", "libgobject-2.0.so.0", "libgthread-2.0.so.0"), "libglib2.0-0"
)


def describe_missing(error: Exception, *binaries: Path) -> str:
    """Empty if that is not what the loader complains of.

    The loader stops at the first. ldd lists all that these binaries and Graphviz lack, for one install.
    """
    graphviz = find_spec("pygraphviz")
    binaries += tuple(
        Path(graphviz.origin).parent.glob("_graphviz*.so") if graphviz and graphviz.origin else ()
    )
    names = re.findall(r"^(lib\S+): cannot open", str(error))
    if shutil.which("ldd"):
        listing = subprocess.run(["ldd", *binaries], capture_output=True, text=True, check=False).stdout
        names += re.findall(r"(\S+) => not found", listing)
    if not (libraries := sorted(set(names))):
        return ""
    message = f"irlens needs {', '.join(libraries)}, which this system lacks"
    if shutil.which("apt-get"):
        packages = dict.fromkeys(map(_debian_package, libraries))
        return f"{message}; run: sudo apt-get install {' '.join(packages)}"
    if shutil.which("dnf"):
        return f"{message}; run: sudo dnf install " + " ".join(f"'{name}()(64bit)'" for name in libraries)
    return f"{message}; install what provides it with your package manager"


def _debian_package(library: str) -> str:
    stem, _, version = library.lower().partition(".so.")
    return _DEBIAN_EXCEPTIONS.get(library, f"{stem}-{version}" if stem[-1].isdigit() else stem + version)
