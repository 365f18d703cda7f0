source("scripts/answers/common.R")

interval <- function(estimate, se) estimate + c(-1.96, 1.96) * se
combination <- function(fit, a) interval(sum(a * coef(fit)), sqrt(c(a %*% vcov(fit) %*% a)))

census <- transform(load_data("census"), ms = educ == 14, phd = educ == 16, fem = sex - 1)
graduates <- subset(census, educ >= 13)
additive <- wageinc ~ age + I(age^2) + wkswrkd + ms + phd + fem
crossed <- update(additive, . ~ . + ms:fem + phd:fem)
fem <- c(0, 0, 0, 0, 0, 0, 1)
masters <- c(fem, 1, 0)
pay <- lm(crossed, graduates)
se <- sqrt(diag(vcov(pay)))
gap <- sum(masters * coef(pay))

days <- transform(load_data("bikeshare"), clearday = weathersit == 1)
riders <- lm(registered ~ temp + I(temp^2) + workingday + clearday + yr, days)
pooled <- lm(registered ~ yr, days)

at_50 <- function(sex) {
  predict(lm(wageinc ~ age, census[census$sex == sex, ]), data.frame(age = 50), se.fit = TRUE)
}
men <- at_50(1)
women <- at_50(2)
difference <- men$fit - women$fit

# Our own exercises.
cars <- load_data("mtcars")
fat <- lm(siri ~ abdomen + weight, load_data("bodyfat"))
range_of <- function(kind) predict(fat, data.frame(abdomen = 100, weight = 190), interval = kind)[2:3]
at_1.96 <- function(t_ends) mean(t_ends) + (t_ends - mean(t_ends)) * 1.96 / qt(0.975, fat$df.residual)
by_weight <- lm(mpg ~ wt, cars)
cylinders <- lm(mpg ~ wt + factor(cyl), cars)
f_test <- anova(by_weight, cylinders)
eight_less_six <- c(0, 0, -1, 1)
known <- every(2, census)
unseen <- census[!known, ]
missed <- function(kind) {
  ends <- predict(lm(wageinc ~ age + wkswrkd, census[known, ]), unseen, interval = kind)
  c(mean(unseen$wageinc < ends[, "lwr"]), mean(unseen$wageinc > ends[, "upr"]))
}

all_rows <- "That is the interval from all the rows. Keep only the degree holders."
ends <- "the lower and upper ends of the interval"
approximate <- function(interval, df, slips) {
  answer(ends, interval, slips, also = other_multipliers(interval, df), relative = 5e-4)
}
write_answers(2, list(
  `2.1a` = approximate(combination(lm(additive, graduates), fem), nrow(graduates) - 7, slips = setNames(
    list(combination(lm(additive, census), fem)), all_rows
  )),
  `2.1b` = approximate(combination(pay, masters), pay$df.residual, slips = setNames(
    list(combination(lm(crossed, census), masters), interval(gap, sqrt(sum(se[7:8]^2))), interval(gap, sum(se[7:8]))),
    c(all_rows, "The two estimates are correlated: include their covariance.", "Standard errors do not add.")
  )),
  `2.2` = approximate(combination(riders, c(0, 0, 0, 0, 0, 1)), riders$df.residual, slips = list(
    "Keep the other predictors in the model." = combination(pooled, c(0, 1))
  )),
  `2.5` = approximate(interval(difference, sqrt(men$se.fit^2 + women$se.fit^2)), women$df, slips = list(
    "Variances add, and standard errors do not." = interval(difference, men$se.fit + women$se.fit),
    "The variance of a difference is the sum of the variances." = interval(difference, sqrt(women$se.fit^2 - men$se.fit^2))
  )),
  `2.7` = answer("the intercept and the slopes of wt and hp", coef(lm(mpg ~ wt + hp, cars)), slips = list(
    "The design matrix needs a first column of ones." = coef(lm(mpg ~ wt + hp - 1, cars))
  )),
  `2.8a` = approximate(at_1.96(range_of("confidence")), fat$df.residual, slips = list(
    "That is the interval for one man. Part (a) is about the mean." = range_of("prediction")
  )),
  `2.8b` = approximate(at_1.96(range_of("prediction")), fat$df.residual, slips = list(
    "That is the interval for the mean. One man also varies about it." = range_of("confidence")
  )),
  `2.9a` = answer("the F statistic for cylinders", f_test$F[2], slips = list(
    "Make cyl a factor, so that it has dummies and not one slope." = anova(by_weight, lm(mpg ~ wt + cyl, cars))$F[2],
    "Divide the fall in RSS by q, the number of dummies." = 2 * f_test$F[2],
    "Three levels have only two dummies." = 2 / 3 * f_test$F[2],
    "Use the big model's estimate of the variance." = f_test$F[2] * (sigma(cylinders) / sigma(by_weight))^2
  )),
  `2.9b` = approximate(combination(cylinders, eight_less_six), cylinders$df.residual, slips = list(
    "That compares eight cylinders with the reference level, four." = confint(cylinders)[4, ]
  )),
  `2.10` = answer("the shares below and above their intervals", missed("prediction"), slips = list(
    "Those are intervals for the mean. Use prediction intervals." = missed("confidence")
  ))
))
