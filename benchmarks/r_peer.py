"""A peer written in R. R is started and given its data beforehand, so only the work is timed."""

import atexit
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np

ON_REQUEST = """
files <- commandArgs(TRUE)
data <- read.csv(files[1], stringsAsFactors = TRUE)
{prepare}
requests <- file("stdin", "r")
cat("ready\\n")
while (length(readLines(requests, 1))) {{
  writeBin(as.double({work}), files[2])
  cat("done\\n")
  flush(stdout())
}}
"""


def in_r(name, data, work, prepare=""):
    """Return `{name: a callable}` for the R expression `work` in `data`, or without R, `{}`."""
    if not shutil.which("Rscript"):
        return {}
    folder = tempfile.TemporaryDirectory()
    script, table, answer = (Path(folder.name, file) for file in ("work.R", "data.csv", "answer"))
    data.to_csv(table, index=False)
    script.write_text(ON_REQUEST.format(prepare=prepare, work=work), encoding="utf-8")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    r = subprocess.Popen(["Rscript", script, table, answer], **pipes)
    atexit.register(folder.cleanup)
    atexit.register(r.communicate)

    def wait():
        if not r.stdout.readline():
            raise RuntimeError(f"R stopped in {name}. Is its package installed?")

    def ask():
        print(file=r.stdin, flush=True)
        wait()
        return np.fromfile(answer)

    wait()
    return {name: ask}
