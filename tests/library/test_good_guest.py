"""The library runs in its user's process, and must leave it as it was."""

import os
import signal
import subprocess
import sys
import textwrap
from pathlib import Path

import nbformat
from nbclient import NotebookClient

SETUP = """
import sys, threading, warnings
import numpy as np, pandas as pd, pyarrow as pa
rng = np.random.default_rng(0)
"""


def python(code):
    return [sys.executable, "-c", SETUP + textwrap.dedent(code)]


def test_importing_and_analysing_change_nothing_in_the_process():
    code = """
        before = set(sys.modules)
        import pcascope
        assert set(sys.modules) - before == {"pcascope"}

        import scipy.linalg, scipy.stats, sklearn.cluster, sklearn.decomposition, sklearn.ensemble
        import threadpoolctl
        def state():
            blas = [pool["num_threads"] for pool in threadpoolctl.threadpool_info()]
            return blas, list(warnings.filters), np.geterr(), pa.default_memory_pool().backend_name
        threadpoolctl.threadpool_limits(2)
        found = state()
        values = rng.normal(size=(80, 1)) + rng.normal(size=(80, 6))
        result = pcascope.analyze(pd.DataFrame(values), target=0, predict_with="best")
        result.scores, result.loadings, result.to_dict(), repr(result)
        assert state() == found
        assert not {"dash", "flask", "huey", "plotly"} & set(sys.modules)
        result.biplot(), result.scree()
        assert not {"dash", "flask", "huey"} & set(sys.modules)
        for thread in set(threading.enumerate()) - {threading.current_thread()}:
            thread.join(20)
        assert threading.active_count() == 1
    """
    subprocess.run(python(code), check=True)


def test_long_work_shows_a_bar_and_stops_on_ctrl_c():
    code = """
        import signal
        import pcascope
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a test runner may have it ignored
        result = pcascope.analyze(rng.normal(size=(400, 140)), permutations=99_999)
        try:
            result.counts["permutation"]
        except KeyboardInterrupt:
            print("stopped with", result.changed(permutations=19).counts["variance"] > 0)
    """
    with subprocess.Popen(python(code), stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        shown = b""
        while b"Shuffling the table" not in shown or b"left" not in shown:
            more = os.read(process.stderr.fileno(), 1000)
            assert more, shown
            shown += more
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=60)[0] == b"stopped with True\n"


def test_the_example_notebook_runs(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    notebook = nbformat.read(Path(__file__).parents[2] / "docs" / "example.ipynb", as_version=4)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    shown = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])]
    assert "3 components stand out" in shown[0]["text/html"]
    assert "Plotly.newPlot" in shown[0]["text/html"]
    assert float(shown[1]["text/plain"]) > 0.9
