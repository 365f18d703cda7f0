"""Stepwise selection beside R's stepAIC.

Each public function returns `(ours, {peer name: callable})`. Every callable takes no arguments,
searches from a full model that is already fitted, and returns the AIC after each step. R is
started beforehand, so only its search is timed; it prints no tables, while we build ours.
"""

import atexit
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np

import regbook as rb

SEARCH_ON_REQUEST = """
data <- read.csv(commandArgs(TRUE), stringsAsFactors = TRUE)
fit <- {call}
requests <- file("stdin", "r")
while (length(readLines(requests, 1))) {{
  cat(format(MASS::stepAIC(fit, trace = 0)$anova$AIC, digits = 15), "\\n")
  flush(stdout())
}}
"""


def step_aic_bodyfat():
    """Backward selection for a linear model of 13 predictors and 252 rows."""
    fat = rb.load("bodyfat").drop(columns=["case", "siri", "density"])
    return _comparison(rb.lm("brozek ~ .", fat), "lm(brozek ~ ., data)", fat)


def step_aic_bank():
    """Backward selection for a logit of 16 terms, 43 coefficients and 4,521 rows."""
    bank = rb.load("bank")
    return _comparison(rb.glm("y ~ .", bank), "glm(y ~ ., binomial, data)", bank)


def _comparison(fit, call, data):
    def ours():
        return np.array([table.aic["<none>"] for table in rb.step_aic(fit).steps])

    return ours, {"stepAIC": _step_aic(call, data)} if shutil.which("Rscript") else {}


def _step_aic(call, data):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        script, table = Path(folder, "search.R"), Path(folder, "data.csv")
        data.to_csv(table, index=False)
        script.write_text(SEARCH_ON_REQUEST.format(call=call), encoding="utf-8")
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
        r = subprocess.Popen(["Rscript", script, table], **pipes)
        atexit.register(r.communicate)

        def search():
            print(file=r.stdin, flush=True)
            return np.array(r.stdout.readline().split(), float)

        search()  # R has now read its files, and compiled its functions.
    return search
