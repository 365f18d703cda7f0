import nbformat
import pytest


@pytest.fixture
def write_notebook(tmp_path):
    """Give a function that writes a notebook of code cells, and returns its path."""

    def write(name, *sources):
        cells = [nbformat.v4.new_code_cell(source) for source in sources]
        nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / name)
        return tmp_path / name

    return write
