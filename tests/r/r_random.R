# R's draws under the sampler of versions before 3.6. Run from the project's root.
suppressWarnings(RNGkind(sample.kind = "Rounding"))
draw <- function(seed, n, size, replace = FALSE, prob = NULL) {
  set.seed(seed)
  list(seed = seed, n = n, size = size, replace = replace, prob = if (!is.null(prob)) I(prob),
       draws = I(sample.int(n, size, replace, prob)), next_uniform = runif(1))
}
stream <- function(seed) {
  set.seed(seed)
  list(seed = seed, runif = runif(5), rnorm = rnorm(5), skipped = length(runif(1300)), later = runif(2))
}
tied <- c(3, 1, 3, 0, 2, 2, 5, 1, 1, 3, 2)
many <- (1:300 * 37) %% 11
answers <- list(
  streams = lapply(c(9999, 1, 0, -5, 2^31 - 1), stream),
  samples = list(
    split = draw(9999, 1015, 677), permutation = draw(1, 50, 50), one = draw(3, 1, 1),
    bootstrap = draw(-5, 40, 100, TRUE), few_of_many = draw(2, 5000000, 10),
    weighted = draw(9999, 26, 200, TRUE, (1:26 * 7) %% 27),
    tied_weights = draw(4, 11, 200, TRUE, tied), equal_weights = draw(4, 8, 50, TRUE, rep(1, 8)),
    weighted_once_each = draw(5, 11, 10, FALSE, tied), weighted_single = draw(8, 11, 1, FALSE, tied),
    alias = draw(6, 300, 400, TRUE, many), many_once_each = draw(7, 300, 100, FALSE, many),
    largest_inversion = draw(6, 200, 50, TRUE, 200 + 1:200),
    smallest_alias = draw(6, 201, 50, TRUE, 200 + 1:201)
  )
)
jsonlite::write_json(answers, "tests/r/r_random.json", auto_unbox = TRUE, digits = NA, null = "null")
