"""R's limma, as the reference for expression."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np


def limma(script, **arrays):
    """Runs the script with each array as a matrix of that name, and returns the matrix that it ends with."""
    with tempfile.TemporaryDirectory() as folder:
        lines = ["suppressMessages(library(limma))"]
        for name, array in arrays.items():
            np.asarray(array, float).tofile(Path(folder) / name)
            lines.append(f'{name} <- matrix(readBin("{name}", "double", {np.size(array)}), {len(array)}, byrow = TRUE)')
        lines.append(f'out <- {{ {script} }}; writeBin(c(nrow(out), as.vector(t(out))), "out")')
        subprocess.run(["Rscript", "-e", "; ".join(lines)], cwd=folder, check=True)
        out = np.fromfile(Path(folder) / "out")
    return out[1:].reshape(int(out[0]), -1)
