"""k-NN beside its peers. Every callable starts from the same DataFrame."""

from functools import partial

import numpy as np
import pandas as pd
from pykdtree.kdtree import KDTree
from r_peer import in_r
from scipy.spatial import cKDTree
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsRegressor, NearestNeighbors

import regbook as rb

K = 50


def knn_repeated_rows():
    """Fitted values for the 223,874 complete flights, of which 82,648 are distinct."""
    return _regression(_flights())


def knn_distinct_rows():
    """The same flights, jittered so that no two are alike."""
    return _regression(_jittered(_flights()))


def knn_five_predictors():
    """Jittered flights with five predictors."""
    return _regression(_jittered(_flights("TaxiIn", "DepTime")))


def knn_twenty_neighbours():
    """Jittered flights with the default k."""
    return _regression(_jittered(_flights()), k=20)


def knn_ten_neighbours():
    """Jittered flights with few neighbours."""
    return _regression(_jittered(_flights()), k=10)


def knn_two_neighbours():
    """Jittered flights with so few that the search itself is the lesser cost."""
    return _regression(_jittered(_flights()), k=2)


def knn_many_predictors():
    """The 4,601 emails, by their 57 measurements."""
    emails = rb.load("spam")
    is_spam = pd.factorize(emails.pop("spam"))[0]
    return _regression(emails.assign(y=is_spam.astype(float)), 20)


def knn_letters():
    """The class voted for at each of the 20,000 letters, from 16 predictors."""
    letters = rb.load("letters").rename(columns={"lettr": "y"})
    codes = letters.y.astype("category").cat.codes.to_numpy()

    def vote(near):
        cells = codes[near] + 26 * np.arange(len(codes))[:, None]
        return np.bincount(cells.ravel(), minlength=26 * len(codes)).reshape(-1, 26).argmax(axis=1)

    def ours():
        return rb.knn("y ~ .", letters, K).fittedvalues.cat.codes.to_numpy()

    return _contest(ours, letters, K, vote)


def choose_k():
    """The leave-one-out error for k up to 50, on 20,000 jittered flights.

    `GridSearchCV` is spared a fold for each row: `predict(None)` leaves each out in one search.
    """
    data = _jittered(_flights().sample(20_000, random_state=0))
    everything = [(np.arange(len(data)),) * 2]

    def grid_search():
        grid = {"n_neighbors": range(1, K + 1)}
        search = GridSearchCV(
            KNeighborsRegressor(),
            grid,
            scoring=lambda model, _, y: np.mean((y - model.predict(None)) ** 2),
            cv=everything,
            n_jobs=-1,
            refit=False,
        )
        return search.fit(_standardised(data), data.y.to_numpy()).cv_results_["mean_test_score"]

    return lambda: rb.choose_k("y ~ .", data, K).errors.to_numpy(), {"GridSearchCV": grid_search}


def local_linear():
    """Local-linear fitted values for 100,000 jittered flights, the search included."""
    flights = _jittered(_flights().head(100_000))

    def loop():
        x = _standardised(flights)
        return _least_squares_loop(x, flights.y.to_numpy(), _scipy(x, K))

    def ours():
        return rb.knn("y ~ .", flights, K, smoother="linear").fittedvalues.to_numpy()

    return ours, {"lstsq for each point": loop}


def _least_squares_loop(x, y, neighbours):
    ones = np.ones((K, 1))
    return np.array(
        [
            np.linalg.lstsq(np.hstack([ones, x[near] - point]), y[near])[0][0]
            for point, near in zip(x, neighbours, strict=True)
        ]
    )


def untied(tree, k, first=None):
    """The rows with no tie for kth neighbour. Each library breaks ties in its own way."""
    kth, next_one = tree.query(tree.data[:first], [k, k + 1], workers=-1)[0].T
    return np.flatnonzero(next_one - kth > 1e-9)


def _flights(*more):
    flights = rb.load("flights")[["ArrDelay", "DepDelay", "Distance", "TaxiOut", *more]]
    return flights.dropna().astype(float).rename(columns={"ArrDelay": "y"})


def _jittered(data):
    return data + np.random.default_rng(0).uniform(-0.5, 0.5, data.shape)


def _standardised(data: pd.DataFrame):
    x = data.drop(columns="y").to_numpy(float)
    return np.ascontiguousarray((x - x.mean(axis=0)) / x.std(axis=0, ddof=1))


def _regression(data, k=K):
    def ours():
        return rb.knn("y ~ .", data, k).fittedvalues.to_numpy()

    y = data.y.to_numpy()
    return _contest(ours, data, k, lambda near: y[near].mean(axis=1))


def _contest(ours, data, k, estimate):
    """Each peer finds the neighbours' row numbers, and `estimate` makes the answer from them."""

    def peer(search):
        return estimate(search(_standardised(data), k))

    def fnn(ask):
        return estimate(ask().astype(int).reshape(k, -1).T - 1)

    searches = {"cKDTree": _scipy, "pykdtree": _pykdtree, "scikit-learn": _scikit_learn}
    peers = {name: partial(peer, search) for name, search in searches.items()}
    search = f"{{x <- scale(data); FNN::get.knnx(x, x, {k})$nn.index}}"
    r = in_r("R's FNN", data.drop(columns="y"), search)
    peers |= {name: partial(fnn, ask) for name, ask in r.items()}
    return ours, peers, untied(cKDTree(_standardised(data)), k)


def _scipy(x, k):
    return cKDTree(x).query(x, k, workers=-1)[1]


def _pykdtree(x, k):
    return KDTree(x).query(x, k)[1]


def _scikit_learn(x, k):
    return NearestNeighbors(n_neighbors=k, n_jobs=-1).fit(x).kneighbors(x, return_distance=False)
