from ._polynomial import polynomial as polynomial
