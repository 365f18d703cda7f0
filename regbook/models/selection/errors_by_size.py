"""The errors of least-squares fits that each add one column to the last."""

import numpy as np
import pandas as pd


def nested_errors(q: np.ndarray, y: np.ndarray) -> pd.DataFrame:
    """Return the training and leave-one-out mean squared errors, by the number of slopes.

    The columns of `q` are orthonormal, and the first is constant.
    """
    residuals = y[:, None] - np.cumsum(q * (q.T @ y), axis=1)
    leverage = np.cumsum(q**2, axis=1)
    left_out = residuals / np.maximum(1 - leverage, np.finfo(float).eps)
    errors = {
        "training": np.mean(residuals**2, axis=0),
        "leave-one-out": np.mean(left_out**2, axis=0),
    }
    return pd.DataFrame(errors).iloc[1:]
