# Influence, partial residuals and quantile regression.
# Run from the top of the repository: Rscript tests/r/diagnostics.R
library(quantreg)
cars <- read.csv("data/bundle/mtcars.csv")
pima <- read.csv("data/bundle/pima.csv", header = TRUE)[1:120, ]
names(pima) <- c("NPreg", "Gluc", "BP", "Thick", "Insul", "BMI", "Genet", "Age", "Diab")
pima$Diab <- as.integer(factor(pima$Diab)) - 1
fat <- read.csv("data/bundle/bodyfat.csv")
tight <- glm.control(epsilon = 1e-14)

describe <- function(fit) {
  list(
    leverage = unname(hatvalues(fit)), cook = unname(cooks.distance(fit)),
    dfbeta = unname(dfbeta(fit)), partial = unname(residuals(fit, "partial"))
  )
}
quantile_fit <- function(tau) {
  fit <- rq(siri ~ abdomen + wrist + weight, tau, fat)
  list(params = unname(coef(fit)), bse = unname(coef(summary(fit, se = "ker"))[, 2]), loss = fit$rho)
}
answers <- list(
  linear = describe(lm(mpg ~ wt + factor(cyl) + log(hp), cars)),
  weighted = describe(lm(mpg ~ wt + poly(hp, 2), cars, weights = gear)),
  logit = describe(glm(Diab ~ Gluc + BMI, binomial, pima, control = tight)),
  quasi = describe(glm(carb ~ wt + hp, quasipoisson, cars, control = tight)),
  quantiles = sapply(c("0.03", "0.5", "0.8"), function(t) quantile_fit(as.numeric(t)), simplify = FALSE)
)
jsonlite::write_json(answers, "tests/r/diagnostics.json", digits = I(10), auto_unbox = TRUE)
