# R's answers for glm, nls and their sandwiches. From the project's root: Rscript tests/r/generalized.R
library(sandwich)
read <- function(name) read.csv(file.path("data", "bundle", paste0(name, ".csv")))
pima <- read("pima")
cars <- read("mtcars")
cars$share <- cars$carb / 8
cars$trials <- 8
tight <- glm.control(epsilon = 1e-15, maxit = 1000)

case <- function(data, formula, family, link, weights = NULL, start = NULL) {
  table <- get(data)
  table$w <- if (is.null(weights)) 1 else table[[weights]]
  fit <- if (family == "negative_binomial") {
    MASS::glm.nb(as.formula(formula), table, weights = w, control = glm.control(1e-13, 1000))
  } else {
    chosen <- get(sub("gamma", "Gamma", family))(link)
    glm(as.formula(formula), chosen, table, weights = w, start = start, control = tight)
  }
  list(
    data = data, formula = formula, family = family, link = link, weights = weights,
    params = unname(coef(fit)), bse = unname(sqrt(diag(vcov(fit)))),
    pvalues = unname(coef(summary(fit))[, 4]), deviance = deviance(fit),
    null_deviance = fit$null.deviance, aic = AIC(fit), bic = BIC(fit), theta = fit$theta,
    scale = summary(fit)$dispersion, linear = unname(head(predict(fit))),
    resid_pearson = unname(head(resid(fit, "pearson"))),
    resid_working = unname(head(resid(fit, "working"))),
    resid_deviance = unname(head(resid(fit, "deviance"))),
    HC3 = unname(vcovHC(fit)), HC0 = unname(vcovHC(fit, "HC0"))
  )
}

glms <- list(
  case("pima", "Diab ~ Gluc + BMI + Age", "binomial", "logit"),
  case("pima", "Diab ~ Gluc + BMI - 1", "binomial", "probit"),
  case("pima", "Diab ~ Gluc + offset(Genet / 4)", "binomial", "cloglog", "Age", c(-4, 0.02)),
  case("cars", "share ~ hp", "binomial", "logit", "trials"),
  case("cars", "share ~ hp + factor(am)", "quasibinomial", "logit"),
  case("pima", "NPreg ~ Gluc + Diab + offset(log(Age))", "poisson", "log"),
  case("pima", "NPreg ~ Age", "poisson", "sqrt", "Genet"),
  case("pima", "NPreg ~ Age + Diab", "quasipoisson", "identity", start = c(1, 0.1, 0)),
  case("pima", "NPreg ~ Age + Diab", "negative_binomial", "log"),
  case("pima", "NPreg ~ Diab + offset(log(Age))", "negative_binomial", "log", "Genet"),
  case("cars", "mpg ~ wt + hp", "gaussian", "identity", "gear"),
  case("cars", "mpg ~ wt + hp", "gaussian", "log"),
  case("cars", "mpg ~ wt + hp", "gamma", "inverse"),
  case("cars", "mpg ~ wt + hp", "gamma", "log", "gear")
)

curve <- function(weights) {
  cars$w <- if (is.null(weights)) 1 else cars[[weights]]
  fit <- nls(mpg ~ a * exp(b * wt) + c / hp, cars, list(a = 40, b = -0.3, c = 100), weights = w,
             control = nls.control(tol = 1e-7, nDcentral = TRUE))
  slopes <- fit$m$gradient()
  list(weights = weights, params = unname(coef(fit)), cov = unname(vcov(fit)), ssr = deviance(fit),
       predict = c(predict(fit, data.frame(wt = 3, hp = 110))),
       HC3 = unname(vcovHC(lm(fit$m$resid() ~ slopes - 1))))
}

weighted <- lm(mpg ~ wt + hp, cars, weights = gear)
answers <- list(
  glm = glms, nls = list(curve(NULL), curve("gear")),
  lm = list(HC3 = unname(vcovHC(lm(mpg ~ wt + hp, cars))), weighted_HC3 = unname(vcovHC(weighted)),
            weighted_HC0 = unname(vcovHC(weighted, "HC0")))
)
jsonlite::write_json(answers, "tests/r/generalized.json", digits = 12, auto_unbox = TRUE,
                     null = "null", na = "null")
