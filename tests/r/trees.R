# Writes trees.json: rpart's and partykit's trees on data for which the book grows none.
# Run from the project's root: Rscript tests/r/trees.R
library(rpart)
library(partykit)

read <- function(name) read.csv(Sys.glob(paste0("data/bundle/", name, ".csv*")), stringsAsFactors = TRUE)
case <- function(data, formula, cp = 0.01) list(data = data, formula = formula, cp = cp)
cases <- list(
  bodyfat = case("bodyfat", "brozek ~ age + weight + height + neck + abdomen + wrist", 0.002),
  fires_numbers = case("forest_fires", "temp ~ month + day + RH + wind", 0.003),
  fires_classes = case("forest_fires", "day ~ month + temp + RH + wind"),
  fires_months = case("forest_fires", "month ~ day + temp + DC"),
  iris = case("iris", "Species ~ ."),
  race = case("lalonde", "race ~ factor(educ) + age + treat + re75"),
  treated = case("lalonde", "factor(treat) ~ race + factor(educ) + age + re74"),
  pima = case("pima", "factor(Diab) ~ ."),
  spam = case("spam", "factor(spam) ~ .", 0.003),
  wage = case("schooling", "wage ~ factor(educ) + age + black + south + smsa", 0.002)
)

from_rpart <- function(formula, data, cp) {
  fit <- rpart(formula, data, cp = cp, xval = 0, maxcompete = 0, maxsurrogate = 0)
  frame <- fit$frame
  list(
    node = as.integer(rownames(frame)), n = frame$n, risk = frame$dev, value = frame$yval,
    predictor = I(frame$var[frame$var != "<leaf>"]),
    cut = I(unname(ifelse(abs(fit$splits[, "ncat"]) == 1, fit$splits[, "index"], NA))),
    table = as.data.frame(fit$cptable)
  )
}

from_ctree <- function(formula, data) {
  fit <- ctree(formula, data)
  splits <- nodeapply(fit, setdiff(nodeids(fit), nodeids(fit, terminal = TRUE)), split_node)
  list(
    leaf_sizes = I(sort(as.vector(table(predict(fit, type = "node"))))),
    predictors = I(unname(sapply(splits, function(s) names(fit$data)[s$varid]))),
    cuts = I(sort(unname(unlist(lapply(splits, breaks_split)))))
  )
}

answers <- lapply(cases, function(one) {
  data <- read(one$data)
  formula <- as.formula(one$formula)
  c(one, list(rpart = from_rpart(formula, data, one$cp), ctree = from_ctree(formula, data)))
})
jsonlite::write_json(answers, "tests/r/trees.json", auto_unbox = TRUE, digits = I(12), dataframe = "columns", na = "null")
