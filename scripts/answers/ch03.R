source("scripts/answers/common.R")

ratings <- load_data("insteval")
students <- aggregate(cbind(y, studage) ~ s, ratings, mean)
slope <- function(data) coef(summary(lm(y ~ studage, data)))["studage", 1:2]

days <- transform(head(load_data("bikeshare"), 365), clearday = weathersit == 1)
x <- scale(days[c("temp", "workingday", "clearday")])
variances <- apply(as.matrix(dist(x)), 1, function(d) var(days$registered[order(d)[1:20]]))

# Our own exercises.
men <- load_data("schooling")
left_over <- resid(lm(wage ~ educ, men))
in_groups <- function(spread) c(spread(left_over[men$educ <= 12]), spread(left_over[men$educ >= 16]))

earnings <- lm(re78 ~ re75, load_data("lalonde"))
both_errors <- function(type) sqrt(c(vcov(earnings)[2, 2], sandwich::vcovHC(earnings, type)[2, 2]))

cars <- load_data("mtcars")
per_weight <- coef(lm(log(mpg) ~ wt, cars))[["wt"]]
percent <- function(change) 100 * (exp(change) - 1)

set.seed(1)
resampled <- function(statistic) sd(replicate(1e5, statistic(sample(32, replace = TRUE))))
correlation_error <- resampled(function(rows) cor(cars$mpg[rows], cars$wt[rows]))

riders <- lm(registered ~ temp + workingday, tail(load_data("bikeshare"), 366))
inflation <- function(cov) sqrt(diag(cov) / diag(vcov(riders)))[-1]
newey_west <- sandwich::NeweyWest(riders, lag = 14, prewhite = FALSE)

marking <- lm(y ~ studage, ratings)
three_errors <- function(cluster) {
  covs <- list(vcov(marking), sandwich::vcovHC(marking), sandwich::vcovCL(marking, cluster))
  sapply(covs, function(cov) sqrt(cov[2, 2]))
}

write_answers(3, list(
  `3.1` = answer("the slope of studage, then its standard error", slope(students), relative = 1e-3, slips = list(
    "One student's ratings are not independent. Collapse them to one row." = slope(ratings),
    "That is the variance of the slope. Take its square root." = slope(students)^c(1, 2)
  )),
  # Days of equal temperature may be taken in any order, which moves the mean by well under 1%.
  `3.3a` = answer("the mean of the 365 estimated variances", mean(variances), relative = 0.01, slips = list(
    "Those are standard deviations. Square them first." = mean(sqrt(variances)),
    "A sample variance divides by k - 1." = mean(variances) * 19 / 20
  )),
  `3.4` = answer("the two standard deviations, in cents", in_groups(sd),
    also = list(in_groups(function(x) rmse(x - mean(x)))),
    slips = list("Those are variances. Take their square roots." = in_groups(var))
  ),
  `3.5` = answer("the classical standard error of the slope, then the sandwich's", both_errors("HC3"), slips = list(
    "That is HC0. Ask for HC3." = both_errors("HC0"),
    "That is HC1. Ask for HC3." = both_errors("HC1"),
    "Those are variances. Take their square roots." = both_errors("HC3")^2
  )),
  `3.6` = answer("the percentages for 1,000 and for 2,000 pounds", percent(per_weight * 1:2), slips = list(
    "This coefficient is too large to read directly as a percentage." = 100 * per_weight * 1:2,
    "Double the coefficient, not the percentage." = percent(per_weight) * 1:2,
    "Those are the factors. Turn them into percentage differences." = exp(per_weight * 1:2),
    "Those are proportions. Multiply them by 100." = percent(per_weight * 1:2) / 100
  )),
  # From 5,000 resamples, the standard error itself varies by under 2%.
  `3.7` = answer("the bootstrap standard error of the correlation", correlation_error, relative = 0.06, slips = list(
    "Resample whole rows, so that each mileage stays with its weight." =
      resampled(function(rows) cor(cars$mpg[rows], sample(cars$wt, replace = TRUE))),
    "The SD of the resampled estimates is already the standard error." = correlation_error / sqrt(5000)
  )),
  `3.8` = answer("the ratio for temp, then for workingday", inflation(newey_west), slips = list(
    "That sandwich allows only for unequal variances. Give it lags." = inflation(sandwich::vcovHC(riders)),
    "Divide by the classical standard error, not the other way round." = 1 / inflation(newey_west)
  )),
  `3.9` = answer("the classical, the plain sandwich and the clustered standard error", three_errors(ratings$s), slips = list(
    "That clusters by lecturer. Cluster by student." = three_errors(ratings$d),
    "Those are variances. Take their square roots." = three_errors(ratings$s)^2
  ))
))
