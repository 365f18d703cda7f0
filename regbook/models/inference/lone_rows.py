"""Saying why a row has leverage 1."""

import numpy as np

from regbook.formula import Design


def describe_lone_row(rows: Design, position: int) -> str:
    """Name a row, and the level or pair of levels that is too rare for its coefficients.

    A number with two values counts as a factor. If no level is to blame, only the row is named.
    """
    label, found = rows.index[position], []
    for term in rows.formula.terms:
        alike, levels = np.ones(len(rows), bool), []
        for variable in term:
            value = rows.values[variable]
            is_factor = not isinstance(value, np.ndarray)
            if is_factor or (value.ndim == 1 and np.unique(value).size == 2):
                alike &= np.asarray(value == value[position])
                level = value[position]
                written = f"{level:g}" if isinstance(level, float) else str(level)
                levels.append(f"{variable.label} is {written!r}")
        count = int(alike.sum())
        if levels and count <= rows.x.shape[1] and _is_fitted_exactly(rows, alike):
            found.append((count, len(levels), " and ".join(levels)))
    if not found:
        return str(label)
    count, _, where = min(found)
    which = "the only row" if count == 1 else f"one of only {count} rows"
    return f"{label} ({which} where {where})"


def _is_fitted_exactly(rows: Design, marked: np.ndarray) -> bool:
    """Tell whether leaving the marked rows out loses one coefficient for each of them."""
    x = rows.x.to_numpy()
    x = x / (np.linalg.norm(x, axis=0) + 1e-300)
    return bool(np.linalg.matrix_rank(x) - np.linalg.matrix_rank(x[~marked]) == marked.sum())
