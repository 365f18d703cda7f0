source("scripts/answers/common.R")

interval <- function(estimate, se) estimate + c(-1.96, 1.96) * se
of_term <- function(fit, term) interval(coef(fit)[term], sqrt(vcov(fit)[term, term]))
ends <- "the lower and upper ends of the interval"

pima <- load_data("pima")
mixture <- of_term(MASS::glm.nb(NPreg ~ ., pima), "Diab")

# The delta method, with R's symbolic derivatives.
mail <- load_data("spam")
logit <- function(rows) suppressWarnings(glm(spam ~ ., binomial, rows, epsilon = 1e-12, maxit = 100))
filter <- logit(mail)
b <- setNames(coef(filter)[1:3], c("b0", "b1", "b2"))
V <- vcov(filter)[1:3, 1:3]
delta <- function(text, cov = V) {
  found <- car::deltaMethod(b, text, vcov. = cov)
  interval(found$Estimate, found$SE)
}
risk <- function(s) sprintf("1 / (1 + exp(-(%s)))", s)
gap <- function(from, to) paste(risk(to), "-", risk(from))
effect <- function(from, to) answer(ends, delta(gap(from, to)), absolute = 1e-4, slips = list(
  "That is the effect on the log odds. Give the effect on the probability." = delta(sprintf("%s - (%s)", to, from)),
  "That is one probability. The effect is the difference of two." = delta(risk(to)),
  "The coefficients are correlated: use their whole covariance matrix." = delta(gap(from, to), diag(diag(V)))
))

held <- seq_len(nrow(mail)) %% 3 == 1
fits <- list(logit(mail[!held, ]), lm(spam ~ ., mail[!held, ]))
accuracy <- function(rows) {
  sapply(fits, function(fit) mean((predict(fit, rows, type = "response") > 0.5) == rows$spam))
}

# Intervals allow for rounding to four decimals, and accuracies to three.
write_answers(4, list(
  `4.1` = answer(ends, exp(mixture), relative = 1e-3, slips = list(
    "That is the interval for the coefficient. Under the log link, exponentiate its ends." = mixture,
    "That is the Poisson model's interval." = exp(of_term(glm(NPreg ~ ., poisson, pima), "Diab")),
    "That is the quasi-Poisson interval." = exp(of_term(glm(NPreg ~ ., quasipoisson, pima), "Diab"))
  )),
  `4.2a` = effect("b0", "b0 + b1"),
  `4.2b` = effect("b0", "b0 + b2"),
  `4.2c` = effect("b0 + b2", "b0 + b1"),
  `4.3b` = answer("the accuracies of the logit and of the linear model", accuracy(mail[held, ]), absolute = 5e-4, slips = list(
    "Score the test rows, not the training rows." = accuracy(mail[!held, ]),
    "Those are the shares classified wrongly." = 1 - accuracy(mail[held, ])
  ))
))
