"""Ten-fold cross-validation of an elastic net beside `cv.glmnet`, on the same folds and λ.

The table is 2,944 men by 270 correlated columns, many of them dummies. glmnet stops short of the
minimum, so the two agree to about three digits.
"""

import numpy as np
from r_peer import in_r
from sklearn.model_selection import PredefinedSplit
from tables import interactions

import regbook as rb


def lasso_cross_validation():
    """The held-out error at each λ."""
    return _comparison(1)


def elastic_net_cross_validation():
    """The same, halfway to ridge."""
    return _comparison(0.5)


def _comparison(ratio):
    data = interactions()
    folds = PredefinedSplit(np.arange(len(data)) % 10)

    def ours():
        return rb.elastic_net("y ~ .", data, l1_ratio=ratio).cross_validate(folds=folds).errors

    lambdas = ", ".join(map(str, ours().index))
    prepare = f'x <- as.matrix(data[names(data) != "y"]); lambdas <- c({lambdas})'
    options = f"alpha = {ratio}, lambda = lambdas, foldid = (seq_len(nrow(x)) - 1) %% 10 + 1"
    work = f"rev(glmnet::cv.glmnet(x, data$y, {options})$cvm)"
    return ours, in_r("R's `cv.glmnet`", data, work, prepare)
