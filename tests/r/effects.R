# Writes effects.json. Run from the top of the repository.
library(lme4)
library(AER)
ratings <- read.csv("data/bundle/insteval.csv.xz")[1:6000, ]
cars <- read.csv("data/bundle/mtcars.csv")
school <- read.csv("data/bundle/schooling.csv.xz")
people <- read.csv("data/bundle/lalonde.csv")

tight <- lmerControl(optimizer = "bobyqa", optCtrl = list(rhoend = 1e-12))
mixed <- function(formula, data, reml = TRUE) {
  fit <- lmer(as.formula(formula), data, REML = reml, control = tight)
  list(
    formula = formula, reml = reml, params = unname(fixef(fit)),
    bse = unname(sqrt(diag(as.matrix(vcov(fit))))), variances = as.data.frame(VarCorr(fit))$vcov,
    llf = as.numeric(logLik(fit)), effects = head(ranef(fit)[[1]][, 1], 5),
    fitted = unname(head(fitted(fit), 5))
  )
}
two_stage <- function(formula) {
  fit <- ivreg(as.formula(formula), data = school)
  tests <- summary(fit, diagnostics = TRUE)$diagnostics
  list(
    formula = formula, params = unname(coef(fit)), bse = unname(sqrt(diag(vcov(fit)))),
    pvalues = unname(coef(summary(fit))[, 4]), fitted = unname(head(fitted(fit), 3)),
    overall = with(summary(fit), c(r.squared, adj.r.squared, waldtest[1])),
    nobs = nobs(fit), f = unname(tests[startsWith(rownames(tests), "Weak"), "statistic"])
  )
}

trained <- lm(re78 ~ . - treat, people[people$treat == 1, ])
q <- model.matrix(re78 ~ . - treat, people[people$treat == 0, ])
answers <- list(
  insteval = list(
    mixed("y ~ service + factor(studage) + (1 | s)", ratings),
    mixed("y ~ (1 | d) + lectage", ratings, FALSE),
    mixed("y ~ (1 | dept)", ratings),
    mixed("y ~ factor(service) + (1 | d) - 1", ratings)
  ),
  mtcars = list(mixed("mpg ~ wt + (1 | cyl)", cars), mixed("mpg ~ wt + hp + (1 | vs)", cars)),
  two_stage = list(
    two_stage("wage ~ educ | nearc4"),
    two_stage("lwage ~ educ + black + south | nearc2 + nearc4 + black + south"),
    two_stage("lwage ~ educ + IQ | fatheduc + motheduc + KWW"),
    two_stage("lwage ~ educ + exper + I(exper^2) + black | nearc4 + age + I(age^2) + black")
  ),
  average = list(
    estimate = sum(colMeans(q) * coef(trained)),
    from_fit = sqrt(drop(colMeans(q) %*% vcov(trained) %*% colMeans(q))),
    from_rows = sqrt(drop(coef(trained) %*% cov(q) %*% coef(trained)) / nrow(q))
  ),
  bonferroni = unname(confint(lm(mpg ~ wt + hp + qsec, cars), 2:4, level = 1 - 0.05 / 3)),
  scheffe = sqrt(2 * qf(0.95, 2, 28))
)
jsonlite::write_json(answers, "tests/r/effects.json", digits = 12, auto_unbox = TRUE)
