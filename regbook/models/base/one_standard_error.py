"""The one-standard-error rule: of the models that predict about as well, take the simplest."""

from typing import Any

import numpy as np
import pandas as pd


def standard_error(mean: Any, mean_square: Any, rows: int) -> Any:
    """The standard error of a mean loss over some rows."""
    return np.sqrt(np.maximum(mean_square - mean**2, 0) / (rows - 1))


def near_the_least(errors: pd.Series, se: pd.Series) -> pd.Index:
    """The labels of the errors that are within a standard error of the least."""
    place = errors.argmin()
    return errors.index[errors <= (errors.iloc[place] + se.iloc[place]) * (1 + 1e-12)]
