# R's answers for tests/formula and tests/models/regression/test_linear.py. Run from the project's root.
d <- read.csv("data/bundle/lalonde.csv")
d$band <- c("apple", "Banana", "cherry")[1 + d$educ %% 3]
d$older <- d$age > 25
d$re74[seq(5, 600, by = 7)] <- NA
d$race[seq(3, 600, by = 50)] <- NA
new <- d[c(1, 2, 200, 300, 614), ]

formulas <- c(
  "re78 ~ 1", "re78 ~ age", "re78 ~ .", "re78 ~ . - re74", "log(re78 + 1) ~ .", "re78 ~ age - 1",
  "re78 ~ 0 + age + race", "re78 ~ race + band - 1", "re78 ~ band", "re78 ~ older * race",
  "re78 ~ age + I(age^2)", "re78 ~ I((age + educ)^2) + I(-age^2)", "re78 ~ I(re75^4)",
  "re78 ~ age:educ + educ + age", "re78 ~ race * band", "re78 ~ race:band", "re78 ~ race:age",
  "re78 ~ race:band - 1", "re78 ~ age + band:age", "re78 ~ race / age", "re78 ~ older - 1",
  "re78 ~ (age + educ + race)^2", "re78 ~ (age + educ + treat)^3 - age:educ", "re78 ~ (. - re74 - race - nodegree)^2",
  "re78 ~ age * race * treat", "re78 ~ factor(educ)", "re78 ~ as.factor(treat) * age",
  "re78 ~ poly(age, 3)", "re78 ~ poly(age, 8) + race", "re78 ~ poly(age, 2, raw = TRUE) * band",
  "re78 ~ scale(re74) + scale(age, center = FALSE)", "re78 ~ scale(age) + race",
  "re78 ~ sqrt(age) + log(age, 2) + exp(educ / 10)", "re78 ~ I(age > 30 & educ >= 12 | re74 > 0)",
  "re78 ~ I(!older) + I((age > 20) + (educ > 9))", "re78 ~ I(race == 'black') + I(age %% 5)",
  "re78 ~ ifelse(re75 > 0, log(re75), 0) + pmin(age, 30)", "re78 ~ age + offset(re75)",
  "re78 ~ relevel(factor(band), ref = 'cherry')", "re78 ~ age + I(2 * age) + educ",
  "re78 ~ treat + I(1 - treat) + age", "re78 ~ re74 + re75 + age + treat + I(re74^2)",
  "re78 / 1000 ~ re75 + age", "older ~ educ", "re78 ~ (educ + band) / age",
  "re78 ~ I(10 * age %/% 10) + I((3 * age) %% 7) + I(educ / 2 %% 3) + I(2 * age %% 7 %% 3 * educ)",
  "re78 ~ poly(age, 2, raw = T) + scale(educ, scale = F)", "re78 ~ relevel(factor(treat), ref = '1')",
  "re78 ~ relevel(factor(band), ref = 2)", "re78 ~ ifelse(age > 30, TRUE, FALSE) - 1",
  "re78 ~ 0 + age:race + race:older", "re78 ~ 0 + age:race + band:educ + band:older",
  "re78 ~ pmax(age, 2 * educ, 22) + pmin(age, 2 * educ, 22)"
)
describe <- function(fit) {
  s <- summary(fit)
  list(
    coef = unname(coef(fit)), se = unname(sqrt(diag(vcov(fit)))), n = nobs(fit),
    r2 = c(s$r.squared, s$adj.r.squared), aic = c(AIC(fit), BIC(fit)),
    p = unname(s$coefficients[, 4]), lower = unname(confint(fit, level = 0.9)[, 1]),
    predicted = unname(suppressWarnings(predict(fit, new)))
  )
}
answers <- lapply(setNames(formulas, formulas), function(f) describe(lm(as.formula(f), d)))
answers$weighted <- describe(lm(re78 ~ re74 + race, d, weights = 1 / age))
jsonlite::write_json(answers, "tests/r/formulas.json", digits = 11, na = "null")
