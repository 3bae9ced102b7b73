"""These tests hold the engine against NumPy, SciPy, scikit-learn and statsmodels, through probe.c."""

import json
import subprocess
from types import SimpleNamespace

import numpy as np
import pytest

from harness import BUILD, clean_environment


def plain(array):
    return np.where(np.isnan(array), None, array).tolist() if array.dtype.kind == "f" else array.astype(int).tolist()


@pytest.fixture(scope="session")
def ask():
    probe = subprocess.Popen([BUILD / "probe"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True,
                             env=clean_environment())

    def send(**question):
        print(json.dumps(question, default=plain), file=probe.stdin, flush=True)
        return json.loads(probe.stdout.readline())

    yield send
    probe.stdin.close()
    assert probe.wait(30) == 0


@pytest.fixture(scope="session")
def run(ask):
    """Fits a method on the rows, and applies it to `new`, or to the same rows. A refusal is raised as ValueError."""
    def method(name, rows, layout=None, labels=None, new=None, **params):
        layout = layout if isinstance(layout, dict) else {"axis": np.arange(rows.shape[1] * 1.0) if layout is None else layout}
        reply = ask(method=name, params=params, rows=rows, labels=labels, new=rows if new is None else new, **layout)
        if "error" in reply:
            raise ValueError(reply["error"])
        return SimpleNamespace(**{**reply, "out": np.array(reply["out"], float)})
    return method
