# Writes mixed.json: large crossed fits, and singular ones. Run from the top of the repository.
suppressMessages(library(lme4))
tables <- list(
  insteval = read.csv("data/bundle/insteval.csv.xz"), mtcars = read.csv("data/bundle/mtcars.csv")
)
tight <- lmerControl(optimizer = "bobyqa", optCtrl = list(rhoend = 1e-10), calc.derivs = FALSE)

mixed <- function(formula, data, group, reml = TRUE, rows = nrow(tables[[data]])) {
  fit <- suppressMessages(
    lmer(as.formula(formula), head(tables[[data]], rows), REML = reml, control = tight)
  )
  parts <- as.data.frame(VarCorr(fit))
  list(
    formula = formula, data = data, rows = rows, reml = reml, group = group,
    singular = isSingular(fit), llf = as.numeric(logLik(fit)), params = unname(fixef(fit)),
    bse = unname(sqrt(diag(as.matrix(vcov(fit))))), variances = sort(parts$vcov[is.na(parts$var2)]),
    correlations = I(parts$sdcor[!is.na(parts$var2)]),
    effects = unname(as.matrix(head(ranef(fit, condVar = FALSE)[[group]], 3)))
  )
}

answers <- list(
  mixed("y ~ service + (1 | s) + (1 | d)", "insteval", "d"),
  mixed("y ~ service + (1 | s) + (1 | d) + (1 | dept)", "insteval", "s", FALSE, 10000),
  mixed("y ~ service + (service | s) + (1 | d)", "insteval", "s", rows = 5000),
  mixed("y ~ lectage + (lectage | s)", "insteval", "s", FALSE),
  mixed("y ~ service + (1 | dept/d)", "insteval", "dept"),
  mixed("mpg ~ wt + (wt | cyl)", "mtcars", "cyl"),
  mixed("mpg ~ wt + (wt | gear)", "mtcars", "gear", FALSE),
  mixed("mpg ~ wt + (1 | cyl) + (1 | am)", "mtcars", "cyl")
)
jsonlite::write_json(answers, "tests/r/mixed.json", digits = 12, auto_unbox = TRUE)
