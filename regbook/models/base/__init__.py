"""What every model shares: kinds of fit, summaries, and the way into statsmodels."""
