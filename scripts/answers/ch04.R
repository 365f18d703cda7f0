source("scripts/answers/common.R")

interval <- function(estimate, se) estimate + c(-1.96, 1.96) * se
of_term <- function(fit, term) interval(coef(fit)[term], sqrt(vcov(fit)[term, term]))
ends <- "the lower and upper ends of the interval"

pima <- load_data("pima")
births <- MASS::glm.nb(NPreg ~ ., pima)
mixture <- of_term(births, "Diab")
# statsmodels' NegativeBinomial takes its errors from the curvature in the coefficients and theta.
loss <- function(p) -sum(dnbinom(pima$NPreg, p[10], mu = exp(model.matrix(births) %*% p[1:9]), log = TRUE))
steps <- list(ndeps = c(sqrt(diag(vcov(births))), births$SE.theta) / 100)
jointly <- interval(coef(births)["Diab"], sqrt(solve(optimHess(c(coef(births), births$theta), loss, control = steps))[9, 9]))
other_mixtures <- c(
  other_multipliers(mixture), other_multipliers(jointly), list(suppressMessages(confint(births, "Diab")))
)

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
effect <- function(from, to) answer(ends, delta(gap(from, to)), absolute = 1e-4, also = other_multipliers(delta(gap(from, to))), slips = list(
  "That is the effect on the log odds. Give the effect on the probability." = delta(sprintf("%s - (%s)", to, from)),
  "That is one probability. The effect is the difference of two." = delta(risk(to)),
  "The coefficients are correlated: use their whole covariance matrix." = delta(gap(from, to), diag(diag(V)))
))

held <- seq_len(nrow(mail)) %% 3 == 1
fits <- list(logit(mail[!held, ]), lm(spam ~ ., mail[!held, ]))
accuracy <- function(rows) {
  sapply(fits, function(fit) mean((predict(fit, rows, type = "response") > 0.5) == rows$spam))
}

# Our own exercises.
gearbox <- coef(glm(am ~ wt, binomial, load_data("mtcars")))
even_odds <- -gearbox[1] / gearbox[2]

men <- transform(load_data("schooling"), degree = as.numeric(educ >= 16))
college <- glm(degree ~ nearc4 + black + south, binomial, men)
chance <- function(near, rows = men) mean(predict(college, transform(rows, nearc4 = near), type = "response"))
average_man <- as.data.frame(t(colMeans(men[c("black", "south")])))

tally <- as.data.frame(table(load_data("forest_fires")[c("month", "day")]), responseName = "fires")
tally$weekend <- as.numeric(tally$day %in% c("sat", "sun"))
blazes <- lapply(c(fires ~ month + weekend, fires ~ weekend), glm, family = poisson, data = tally, epsilon = 1e-12)
pearson <- sapply(blazes, function(fit) sum(residuals(fit, "pearson")^2))
spare <- sapply(blazes, df.residual)

cars <- load_data("mtcars")
with_floor <- nls(mpg ~ b1 + b2 * exp(-hp / b3), cars, list(b1 = 10, b2 = 30, b3 = 100), list(tol = 1e-7))
at_most_power <- sapply(list(with_floor, lm(mpg ~ hp, cars)), predict, data.frame(hp = 335))

# Intervals allow for rounding to four decimals, and accuracies to three.
write_answers(4, list(
  `4.1` = answer(ends, exp(mixture), relative = 1e-3, also = lapply(other_mixtures, exp), slips = list(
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
  )),
  `4.4` = answer("the probability, then the weight", c(plogis(sum(gearbox * c(1, 3))), even_odds), slips = list(
    "The first is the log odds. Put it through the logistic function." = c(sum(gearbox * c(1, 3)), even_odds),
    "Give the weight in thousands of pounds, as wt is." = c(plogis(sum(gearbox * c(1, 3))), 1000 * even_odds)
  )),
  `4.5a` = answer("the odds ratio", exp(coef(college)["nearc4"]), slips = list(
    "That is the log of the odds ratio." = coef(college)["nearc4"],
    "That is the ratio of the probabilities, not of the odds." = chance(1) / chance(0)
  )),
  `4.5b` = answer("the two mean probabilities, far and then near", c(chance(0), chance(1)), slips = list(
    "Those are the two groups as they are. Predict for every man, twice." = tapply(men$degree, men$nearc4, mean),
    "Average the men's probabilities, not their predictors." = c(chance(0, average_man), chance(1, average_man))
  )),
  `4.6a` = answer("the rate ratio", exp(coef(blazes[[1]])["weekend"]), slips = list(
    "That is the coefficient. Under the log link, exponentiate it." = coef(blazes[[1]])["weekend"]
  )),
  `4.6b` = answer("the dispersions with and without the month", pearson / spare, slips = list(
    "Divide by the number of rows less the number of coefficients." = pearson / nrow(tally),
    "Those are the square roots of the dispersions." = sqrt(pearson / spare),
    "Use the squared Pearson residuals, not the deviance." = sapply(blazes, deviance) / spare
  )),
  `4.8` = answer("the curve's mean, then the line's", at_most_power, slips = list(
    "The first is the floor itself. Give the curve's height at that power." = c(coef(with_floor)["b1"], at_most_power[2])
  ))
))
