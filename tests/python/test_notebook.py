"""The cell magic, in a real kernel of Jupyter's."""

from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOK = Path(__file__).parents[2] / "examples" / "mandelbrot.ipynb"


@pytest.fixture(scope="module")
def cells(tmp_path_factory):
    """The example's own, and then some with mistakes."""
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    extra = [
        "%%brook\nkernel void wrong(out int r<>) { r = y; }",
        "%%brook lossy -DN=2\nkernel void k(float4 v<>, out float r<>) { r = v * N; }",
        "print(float(lossy.k([3, 0, 0, 0])))",
    ]
    notebook.cells += map(nbformat.v4.new_code_cell, extra)
    with pytest.MonkeyPatch.context() as patch:
        for name in "IPYTHONDIR", "JUPYTER_RUNTIME_DIR", "MPLCONFIGDIR":
            patch.setenv(name, str(tmp_path_factory.mktemp("home")))
        NotebookClient(notebook, allow_errors=True, timeout=300).execute()
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def test_the_example_runs_and_draws(cells):
    outputs = [output for cell in cells[:-3] for output in cell.outputs]
    assert [each for each in outputs if each.output_type == "error"] == []
    assert any("image/png" in each.get("data", ()) for each in outputs)


def test_the_magic_shows_diagnostics(cells):
    (error,), (warning,), (printed,) = (cell.outputs for cell in cells[-3:])
    assert error.traceback[0].startswith("<cell>:2:38: error:")
    assert warning.text.startswith("<cell>:2:") and "warning:" in warning.text
    assert printed.text == "6.0\n"
