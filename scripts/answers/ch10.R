source("scripts/answers/common.R")
library(rpart)

men <- load_data("bodyfat")
measured <- subset(men, select = -c(case, siri, density))
correlations <- function(data) {
  cor(data$brozek, cbind(predict(rpart(brozek ~ ., data)), fitted(lm(brozek ~ ., data))))
}

flights <- subset(load_data("flights"), !is.na(ActualElapsedTime))
odd <- subset(flights, DayofMonth %% 2 == 1)
even <- subset(flights, DayofMonth %% 2 == 0)
trip <- rpart(ActualElapsedTime ~ Distance + DepTime + Month + UniqueCarrier, odd, xval = 0)
errors <- function(rows) rows$ActualElapsedTime - predict(trip, rows)

# Our own exercises.
cars <- load_data("mtcars")
stump <- function(least) {
  leaves <- rpart(mpg ~ wt, cars, maxdepth = 1, minsplit = 2, minbucket = least, xval = 0)$frame[-1, ]
  leaves <- leaves[order(-leaves$yval), ]
  c(leaves$n[1], leaves$yval)
}

workers <- load_data("schooling")
held <- every(3, workers)
wage_trees <- lapply(c(0.05, 0.005, 0.0005), function(cp) {
  rpart(wage ~ educ + age + black + smsa + south, workers[!held, ], cp = cp, xval = 0)
})
wage_errors <- function(rows) sapply(wage_trees, function(tree) rmse(rows$wage - predict(tree, rows)))
three_errors <- "three errors in cents, the smallest tree's first"

# Healthy and sick patients on each side of two splits.
gini <- function(counts) sum(counts) - sum(counts^2) / sum(counts)
gini_gain <- function(left, right, measure = gini) measure(left + right) - measure(left) - measure(right)
both_gains <- function(...) c(gini_gain(c(45, 15), c(15, 45), ...), gini_gain(c(30, 60), c(30, 0), ...))

boosted <- function(rate, start = mean(cars$mpg)) {
  prediction <- rep(start, nrow(cars))
  sapply(1:3, function(round) {
    rows <- data.frame(residual = cars$mpg - prediction, wt = cars$wt, hp = cars$hp)
    step <- rpart(residual ~ ., rows, maxdepth = 1, minsplit = 2, minbucket = 1, cp = 0, xval = 0)
    prediction <<- prediction + rate * predict(step)
    rmse(cars$mpg - prediction)
  })
}

write_answers(10, list(
  `10.2` = answer("the tree's R², then the linear model's", correlations(measured)^2, absolute = 6e-4, slips = list(
    "Square the correlations." = correlations(measured),
    "Leave out case, siri and density. The last two are the response in disguise." = correlations(men)^2
  )),
  `10.3` = answer("the mean absolute error on the even days, in minutes", mean(abs(errors(even))), absolute = 6e-3, slips = list(
    "That is the error on the rows that the tree was grown on." = mean(abs(errors(odd))),
    "That is the root of the mean square. Use absolute values." = sqrt(mean(errors(even)^2))
  )),
  `10.7` = answer("the number of lighter cars, their mean and the others' mean", stump(1), slips = list(
    "rb.tree keeps at least 7 rows in a leaf. Here a group may be of any size." = stump(7)
  )),
  `10.8a` = answer(three_errors, wage_errors(workers[!held, ]), slips = list(
    "Part (a) is about the rows that the trees were grown on." = wage_errors(workers[held, ])
  )),
  `10.8b` = answer(three_errors, wage_errors(workers[held, ]), slips = list(
    "Part (b) is about the held-out rows." = wage_errors(workers[!held, ])
  )),
  `10.9` = answer("the gain of split A, then that of split B", both_gains(), slips = list(
    "Multiply each node's impurity by its number of patients." = both_gains(function(counts) gini(counts) / sum(counts)),
    "That is the fall in the number of wrong guesses. Use the Gini impurity." = both_gains(min),
    "The gain is the fall in n times G. Do not divide it by n." = both_gains() / 120
  )),
  `10.10` = answer("the training RMSE after each of the three rounds", boosted(0.5), slips = list(
    "Add only half of each tree." = boosted(1),
    "Start from the mean of mpg." = boosted(0.5, 0),
    "Take the square root of each mean square." = boosted(0.5)^2
  ))
))
