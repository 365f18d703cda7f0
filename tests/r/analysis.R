# Writes analysis.json: splines, intervals, tests, sandwiches and random effects.
# Run from the top of the repository.
suppressMessages({library(car); library(sandwich); library(lme4); library(splines); library(MASS)})
people <- read.csv("data/bundle/lalonde.csv", stringsAsFactors = TRUE)
people$w <- 1 + people$educ %% 4
people$yes <- people$age %% 5
people$no <- people$educ %% 3
people$site <- people$age %% 7
new <- people[c(3, 200, 400), ]
far <- transform(new, age = c(10, 30, 70))

columns <- function(term) {
  fit <- lm(as.formula(paste("re78 ~", term)), people)
  x <- model.matrix(fit)
  list(
    term = term, x = unname(x[1:8, -1, drop = FALSE]), params = unname(coef(fit)),
    levels = if (length(fit$xlevels)) gsub(" ", "", fit$xlevels[[1]]),
    far = if (!startsWith(term, "cut")) unname(suppressWarnings(predict(fit, far)))
  )
}

fit_of <- function(formula, family, link = NULL, weights = NULL) {
  arguments <- list(as.formula(formula), data = people, weights = if (length(weights)) people$w)
  if (family == "lm") return(do.call(lm, arguments))
  if (family == "negative_binomial") return(do.call(glm.nb, c(arguments, epsilon = 1e-12)))
  made <- do.call(sub("gamma", "Gamma", family), as.list(link))
  do.call(glm, c(arguments, list(family = made, epsilon = 1e-14, maxit = 100)))
}

model <- function(formula, smaller, family = "lm", link = NULL, weights = NULL) {
  fit <- fit_of(formula, family, link, weights)
  small <- fit_of(smaller, family, link, weights)
  is_lm <- family == "lm"
  terms <- Anova(fit)
  terms <- terms[rownames(terms) != "Residuals", ]
  has_scale <- !family %in% c("binomial", "poisson", "negative_binomial")
  both <- anova(small, fit, test = if (has_scale) "F" else "Chisq")
  linear <- suppressWarnings(predict(fit, new, se.fit = TRUE))
  reach <- linear$se.fit * if (has_scale) qt(0.95, fit$df.residual) else qnorm(0.95)
  ends <- family(fit)$linkinv(cbind(linear$fit, linear$fit - reach, linear$fit + reach))
  se <- function(v) unname(sqrt(diag(v)))
  list(
    formula = formula, smaller = smaller, family = family, link = link, weights = weights,
    params = unname(coef(fit)), aic = AIC(fit), terms = rownames(terms), df = terms$Df,
    statistic = terms[[if (is_lm) "F value" else "LR Chisq"]], p = terms[[ncol(terms)]],
    both = both[2, ncol(both)], confidence = unname(cbind(ends[, 1], t(apply(ends[, 2:3], 1, sort)))),
    prediction = if (is_lm) unname(suppressWarnings(predict(
      fit, new, interval = "prediction", level = 0.9, weights = if (length(weights)) new$w else 1
    ))),
    studentised = unname(head(rstudent(fit), 5)),
    errors = if (!anyNA(coef(fit)) && all(weights(fit) > 0)) list(
      HC0 = se(vcovHC(fit, "HC0")), HC1 = se(vcovHC(fit, "HC1")), HC2 = se(vcovHC(fit, "HC2")),
      HC3 = se(vcovHC(fit, "HC3")), cluster = se(vcovCL(fit, people$age)),
      lags = se(NeweyWest(fit, lag = 4, prewhite = FALSE))
    )
  )
}

wide <- lm(re78 ~ race * age + educ, people)
classes <- nnet::multinom(race ~ age * married + educ, people, reltol = 1e-14, maxit = 2000, trace = FALSE)
cars <- read.csv("data/bundle/mtcars.csv")
tight <- nls.control(tol = 1e-7)
curve <- nls(mpg ~ a * exp(b * wt) + d * hp, cars, list(a = 45, b = -0.2, d = 0), tight)
plain <- nls(mpg ~ a * exp(b * wt), cars, list(a = 45, b = -0.2), tight)
band <- deltaMethod(curve, "a * exp(b * 3) + d * 100")

ratings <- read.csv("data/bundle/insteval.csv.xz")
control <- lmerControl(optimizer = "bobyqa", optCtrl = list(rhoend = 1e-12))
# From its usual start, lmer can stick where an intercept's variance is 0. Keep the best of five.
best_lmer <- function(formula, rows, reml) {
  from <- function(start) suppressMessages(do.call(lmer, list(
    as.formula(formula), head(ratings, rows), REML = reml, control = control, start = start
  )))
  lower <- getME(from(NULL), "lower")
  fits <- c(from(NULL), lapply(c(-0.2, -0.05, 0.05, 0.2), function(s) from(ifelse(lower == 0, abs(s), s))))
  fits[[which.max(sapply(fits, logLik))]]
}
mixed <- function(formula, rows, reml = TRUE) {
  fit <- best_lmer(formula, rows, reml)
  parts <- as.data.frame(VarCorr(fit))
  list(
    formula = formula, rows = rows, reml = reml, params = unname(fixef(fit)), aic = AIC(fit),
    bse = unname(sqrt(diag(as.matrix(vcov(fit))))), variances = sort(parts$vcov[is.na(parts$var2)]),
    correlations = I(parts$sdcor[!is.na(parts$var2)]), fitted = unname(head(fitted(fit), 5)),
    llf = as.numeric(logLik(fit)), terms = I(Anova(fit)$Chisq)
  )
}
slopes <- lapply(c("y ~ service + (1 | dept)", "y ~ service + lectage + (service | dept)"), function(f) {
  best_lmer(f, 3000, FALSE)
})

answers <- list(
  columns = lapply(c(
    "ns(age, df = 3)", "ns(age, 1)", "ns(age, knots = c(20, 30))", "ns(age, df = 5)",
    "ns(age, df = 3, Boundary.knots = c(18, 45))", "bs(age, df = 5)", "bs(age)",
    "bs(age, df = 4, degree = 1)", "bs(age, knots = 25, degree = 2)", "cut(age, 3)",
    "cut(re75, 2)", "cut(age, c(-Inf, 20, 30.5, Inf))",
    "cut(age, breaks = c(16, 25, 55), include.lowest = TRUE)",
    "cut(age, c(16, 25, 55), right = FALSE, include.lowest = T)",
    "cut(age, 2, labels = c('young', 'old'))"
  ), columns),
  models = list(
    model("re78 ~ race * age + ns(educ, df = 3)", "re78 ~ race + educ"),
    model("re78 ~ race * married * age", "re78 ~ age", weights = "w"),
    model("re78 ~ 0 + race + age + offset(re75)", "re78 ~ age + offset(re75)"),
    model("re78 ~ race + age + I(2 * age) + educ", "re78 ~ race"),
    model("treat ~ race * married + age", "treat ~ age", "binomial"),
    model("cbind(yes + 1, no) ~ race + re75", "cbind(yes + 1, no) ~ 1", "binomial", "probit"),
    model("cbind(yes + 1, no) ~ race + re75", "cbind(yes + 1, no) ~ re75", "quasibinomial"),
    model("yes ~ race * married + offset(log(w))", "yes ~ race + offset(log(w))", "poisson"),
    model("floor(re78 / 1000) ~ race + educ", "floor(re78 / 1000) ~ educ", "negative_binomial"),
    model("age ~ race + educ", "age ~ educ", "gamma", weights = "w")
  ),
  no_trials = local({
    fit <- glm(cbind(yes, no) ~ race, binomial, people, epsilon = 1e-14)
    list(params = unname(coef(fit)), bse = unname(sqrt(diag(vcov(fit)))), nobs = nobs(fit), aic = AIC(fit))
  }),
  robust = list(
    terms = Anova(wide, white.adjust = "hc3")$F[1:4],
    both = lmtest::waldtest(lm(re78 ~ age, people), wide, vcov = vcovHC(wide))$F[2]
  ),
  multinomial = Anova(classes)[["LR Chisq"]],
  curve = list(
    aic = AIC(curve), bic = BIC(curve), both = anova(plain, curve)[2, "Pr(>F)"],
    estimate = band$Estimate, se = band$SE
  ),
  mixed = list(
    mixed("y ~ service + (service | d)", 3000),
    mixed("y ~ lectage + (lectage + service | dept)", 3000, FALSE),
    mixed("y ~ service + (lectage || dept)", 3000),
    mixed("y ~ service + (0 + lectage | dept)", 3000),
    mixed("y ~ service + (1 | dept/d)", 2000),
    mixed("y ~ service + (1 | dept:service)", 3000),
    mixed("y ~ service + (1 | s) + (1 | d)", 500),
    mixed("y ~ service + (1 | s) + (1 | d)", 300),
    mixed("y ~ service * lectage + (service | dept) + (1 | s)", 1500)
  ),
  mixed_test = anova(slopes[[1]], slopes[[2]])[2, c("Chisq", "Df", "Pr(>Chisq)")]
)
jsonlite::write_json(answers, "tests/r/analysis.json", digits = 12, auto_unbox = TRUE, null = "null", na = "null")
