# Writes multiclass.json: MASS's lda, nnet's multinom and glm on three classes of unequal size.
# Run from the project's root: Rscript tests/r/multiclass.R
library(MASS)
library(nnet)

men <- read.csv(Sys.glob("data/bundle/lalonde.csv*"), stringsAsFactors = TRUE)
model <- race ~ age + educ + factor(married) + I(re74 / 1000)
shown <- seq(1, nrow(men), by = 20)
priors <- c(0.12, 0.18, 0.70)

discriminant <- function(...) list(
  means = lda(model, men, ...)$means,
  posterior = predict(lda(model, men, ...))$posterior[shown, ],
  left_out = lda(model, men, CV = TRUE, ...)$posterior[shown, ]
)
logit <- function(rows, class) {
  rows$race <- rows$race == class
  unname(coef(glm(model, binomial, rows, control = list(epsilon = 1e-14))))
}
softmax <- multinom(model, men, reltol = 1e-16, maxit = 2000, Hess = TRUE, trace = FALSE)

answers <- list(
  lda = discriminant(),
  lda_priors = discriminant(prior = priors),
  one_vs_all = sapply(levels(men$race), function(class) logit(men, class)),
  all_vs_all = combn(levels(men$race), 2, function(pair) logit(men[men$race %in% pair, ], pair[1])),
  multinom = list(
    coef = t(coef(softmax)), se = t(summary(softmax)$standard.errors), vcov = vcov(softmax),
    aic = AIC(softmax), bic = BIC(softmax), deviance = deviance(softmax),
    fitted = fitted(softmax)[shown, ],
    aic_without_age = AIC(update(softmax, . ~ . - age))
  )
)
jsonlite::write_json(answers, "tests/r/multiclass.json", digits = 12, auto_unbox = TRUE)
