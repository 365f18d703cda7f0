source("scripts/answers/common.R")

players <- load_data("baseball")
has_na <- function(degree) anyNA(coef(lm(Weight ~ poly(Height, degree, raw = TRUE), players)))
first <- Position(has_na, 1:16)

# Our own exercises.
taped <- subset(load_data("bodyfat"), select = -c(case, brozek, density))
inflation <- car::vif(lm(siri ~ ., taped))["weight"]

few <- taped[every(6, taped), ]
others <- taped[!every(6, taped), ]
# lm.ridge standardises with divisor n, so its lambda is scikit-learn's alpha after StandardScaler.
ridge_errors <- function(alpha, known, new) {
  new$siri - cbind(1, as.matrix(new[-1])) %*% coef(MASS::lm.ridge(siri ~ ., known, lambda = alpha))
}
alphas <- c(0.01, 0.1, 1, 10, 100)
left_out <- sapply(alphas, function(alpha) rmse(sapply(seq_len(nrow(few)), function(i) ridge_errors(alpha, few[-i, ], few[i, ]))))
best <- alphas[which.min(left_out)]
ridge_scores <- function(alpha, new) sapply(c(0, alpha), function(a) rmse(ridge_errors(a, few, new)))

lasso <- function(...) glmnet::glmnet(as.matrix(few[-1]), few$siri, lambda = 0.5, thresh = 1e-14, ...)
kept <- function(fit) sort(names(few)[-1][as.vector(fit$beta != 0)])
lasso_error <- function(fit, new) rmse(new$siri - predict(fit, as.matrix(new[-1])))
standardise <- "Standardise the predictors first."

write_answers(8, list(
  `8.1` = answer("the lowest degree that gives a NaN", first,
    if_low = "At that degree every coefficient is still a number.",
    if_high = "A lower degree already gives one. Is the intercept in your count?"
  ),
  `8.4` = answer("the variance inflation factor of weight", inflation, slips = list(
    "That is R². The factor is 1 / (1 - R²)." = 1 - 1 / inflation,
    "That is the factor for the standard error. Square it." = sqrt(inflation)
  )),
  `8.5a` = answer("the best of the five penalties", best,
    if_low = "The fitted rows always favour the least penalty. Is each man left out of his own fit?",
    if_high = "Is the penalty on the sum of squares, with standardised predictors?"
  ),
  `8.5b` = answer("the error of least squares, then of ridge", ridge_scores(best, others),
    also = list(ridge_scores(best * nrow(few) / (nrow(few) - 1), others)),
    slips = list("Judge on the other men." = ridge_scores(best, few))
  ),
  `8.6a` = answer("the predictors kept, in alphabetical order", kept(lasso()), slips = setNames(
    list(kept(lasso(standardize = FALSE))), standardise
  )),
  `8.6b` = answer("the LASSO's error on the other men", lasso_error(lasso(), others), slips = setNames(
    list(lasso_error(lasso(standardize = FALSE), others), lasso_error(lasso(), few)), c(standardise, "Judge on the other men.")
  ))
))
