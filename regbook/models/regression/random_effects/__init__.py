"""How `mixed` is fitted: `search` minimises the deviance in `likelihood`, which `cholesky` solves.

The notation is that of Bates, Mächler, Bolker and Walker (2015), the paper behind lme4.
"""
