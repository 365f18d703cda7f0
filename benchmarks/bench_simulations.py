"""The coverage simulations of Tables 3.1 and 3.2, beside a loop over statsmodels."""

import numpy as np
import statsmodels.api as sm

import regbook as rb

POWERS, N, P, REPS = [0, 0.5, 1, 1.5, 2], 100, 5, 1000


def coverage_tables():
    """Both tables. The loop makes the same random draws, so it must count the same hits."""

    def loop():
        random, hits = np.random.default_rng(0), np.zeros((len(POWERS), 2))
        for _ in range(REPS):
            noise, *predictors = random.standard_normal((P + 1, N))
            x, mean = np.column_stack([np.ones(N), *predictors]), sum(predictors)
            for row, q in enumerate(POWERS):
                fit = sm.OLS(mean + abs(mean) ** q * noise, x).fit()
                hits[row] += abs(fit.params[1] - 1) < 1.96 * np.array([fit.bse[1], fit.HC3_se[1]])
        return hits / REPS

    def ours():
        return rb.simulate.coverage(POWERS, n=N, p=P, reps=REPS).to_numpy()

    return ours, {"a loop over statsmodels": loop}
