# Where R's conventions are easy to miss: studentised residuals, and splines of a count with many zeros.
# Run from the top of the repository: Rscript tests/r/corners.R
library(MASS)
library(splines)
cars <- read.csv("data/bundle/mtcars.csv")
tight <- glm.control(epsilon = 1e-13, maxit = 100)
cars$extra <- pmax(cars$carb - 2, 0)

answers <- list(
  studentised = list(
    negative_binomial = unname(rstudent(glm.nb(hp ~ wt, cars, control = tight))),
    gamma = unname(rstudent(glm(hp ~ wt, Gamma("log"), cars, control = tight)))
  ),
  splines = sapply(
    c("ns(extra, df = 3)", "ns(extra, df = 4)", "bs(extra, df = 4)"),
    function(term) unname(fitted(lm(reformulate(term, "mpg"), cars))),
    simplify = FALSE
  )
)
jsonlite::write_json(answers, "tests/r/corners.json", digits = I(10), auto_unbox = TRUE)
