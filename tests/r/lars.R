# Run from the project's root: Rscript tests/r/lars.R. Needs lars and jsonlite.
cars <- read.csv("data/bundle/mtcars.csv")[, -1]

path <- function(formula, data, ...) {
  fit <- lars::lars(model.matrix(formula, data)[, -1], data$mpg, ...)
  list(beta = unname(coef(fit)), lambda = fit$lambda, df = unname(fit$df), rss = unname(fit$RSS),
       cp = as.vector(fit$Cp), moves = unname(unlist(fit$actions)))
}

jsonlite::write_json(list(
  scaled = path(mpg ~ ., cars),
  unscaled = path(mpg ~ ., cars, normalize = FALSE),
  wide = path(mpg ~ ., cars[seq(1, 32, 4), ])
), "tests/r/lars.json", digits = I(12))
