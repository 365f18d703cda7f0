# What the chapters' scripts share. Run each from the project's root, with regbook installed:
#   Rscript scripts/answers/ch01.R

Sys.unsetenv("LD_LIBRARY_PATH")  # R sets it, and Python would then load the wrong libraries.

load_data <- function(name) {
  path <- tempfile(fileext = ".csv")
  code <- "import sys, regbook; regbook.load(sys.argv[1]).to_csv(sys.argv[2], index=False)"
  stopifnot(system2("python", shQuote(c("-c", code, name, path))) == 0)
  read.csv(path, na.strings = "")
}

# The fields of a Trial (regbook/exercises/trials.py). `slips` is a list named by its advice,
# and `also` lists the results of other methods that the task allows.
answer <- function(wanted, expected, slips = list(), also = list(), ...) {
  plain <- function(x) unname(if (is.matrix(x)) c(t(x)) else c(x))
  fields <- list(wanted = wanted, expected = plain(expected), ...)
  if (length(slips)) fields$slips <- lapply(slips, plain)
  if (length(also)) fields$also <- unname(lapply(also, plain))
  fields
}

# An approximate 95% interval may use 2 standard errors, or t, in place of the 1.96 in `ends`.
other_multipliers <- function(ends, df = Inf) {
  lapply(c(2, qt(0.975, df)), function(multiplier) mean(ends) + (ends - mean(ends)) * multiplier / 1.96)
}

mae <- function(errors) mean(abs(errors))
rmse <- function(errors) sqrt(mean(errors^2))

# Python's table[::step], as a logical vector.
every <- function(step, table) seq_len(nrow(table)) %% step == 1

write_answers <- function(chapter, answers) {
  name <- if (is.numeric(chapter)) sprintf("ch%02d", chapter) else chapter
  path <- sprintf("data/answers/%s.json", name)
  jsonlite::write_json(answers, path, auto_unbox = TRUE, digits = I(9), na = "null", pretty = TRUE)
}
