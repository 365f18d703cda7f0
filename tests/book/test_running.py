import json
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from regbook.book.running import execute, outputs_of, read_cleared


def gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_the_kernel_is_this_interpreter_in_a_folder_of_its_own(
    write_notebook, tmp_path, monkeypatch
):
    spec = tmp_path / "kernels" / "python3" / "kernel.json"
    spec.parent.mkdir(parents=True)
    spec.write_text(json.dumps({"argv": ["no-such-python"], "language": "python"}), "utf-8")
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    monkeypatch.setenv("REGBOOK_DATA", "kernels")
    monkeypatch.chdir(tmp_path)
    source = """import json, os, sys
print(json.dumps([sys.prefix, os.getcwd(), os.getpid(), os.environ["REGBOOK_DATA"]]))"""
    run = read_cleared(write_notebook("a.ipynb", source))
    execute([run])
    prefix, folder, pid, data = json.loads(next(outputs_of(run.notebook)).text)
    assert prefix == sys.prefix and data == str(tmp_path.resolve() / "kernels")
    assert not (tmp_path / folder).exists() and gone(pid)


def test_each_notebook_stops_at_its_own_failure(write_notebook):
    sources = ["1 / 0", "import os; os._exit(1)"]
    runs = [read_cleared(write_notebook("a.ipynb", "x = 1", s, "print(x)")) for s in sources]
    execute(runs)
    error, death = (run.failure for run in runs)
    assert (error.cell, error.reason) == (2, "ZeroDivisionError: division by zero")
    assert "1 / 0" in error.traceback and "\x1b" not in error.traceback
    assert death.cell == 2 and "kernel died" in death.reason
    assert not any(run.notebook.cells[2].outputs for run in runs)


def test_a_cell_has_a_time_limit(write_notebook):
    run = read_cleared(write_notebook("a.ipynb", "import time; time.sleep(600)"))
    execute([run], cell_seconds=1)
    assert run.failure.reason == "still running after 1 s"


@pytest.mark.parametrize("text", ["", "not JSON", "[]", "{}"])
def test_a_damaged_notebook_is_named(tmp_path, text):
    (tmp_path / "a.ipynb").write_text(text, encoding="utf-8")
    with pytest.raises(ValueError, match=r"a\.ipynb is not a readable notebook"):
        read_cleared(tmp_path / "a.ipynb")


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl-C to one process")
def test_ctrl_c_leaves_no_kernel(write_notebook, tmp_path):
    started = tmp_path / "started"
    for number in range(1, 7):
        write_notebook(f"0{number}-a.ipynb", f"open({str(started)!r}, 'w')\nwhile True: pass")
    command = [sys.executable, "-m", "regbook", "verify", "--notebooks", tmp_path, "--timeout=60"]
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while not started.exists() and process.poll() is None:
            time.sleep(0.05)
        kernels = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(signal.SIGINT)
        errors = process.communicate()[1]
    assert process.returncode == 130
    assert errors.endswith("regbook: interrupted\n") and "Traceback" not in errors
    assert kernels and all(gone(kernel.pid) for kernel in kernels)
