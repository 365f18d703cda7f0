source("scripts/answers/common.R")

currency <- na.omit(load_data("currency"))
linear <- fitted(lm(Yen ~ ., currency))
predictors <- as.matrix(subset(currency, select = -Yen))

# The mean distance from the linear fit of the local mean and of the local plane, on 25 neighbours.
gaps <- function(x, leave_out = 1) {
  distances <- as.matrix(dist(x))
  estimates <- sapply(seq_len(nrow(x)), function(i) {
    near <- c(i, setdiff(order(distances[i, ]), i))[1:25 + leave_out]
    y <- currency$Yen[near]
    c(mean(y), coef(lm(y ~ sweep(x[near, ], 2, x[i, ])))[1])
  })
  colMeans(abs(t(estimates) - linear))
}

# Our own exercises.
cars <- load_data("mtcars")
lightest <- cars[order(abs(cars$wt - 1.5))[1:8], ]
at_the_edge <- function(rows) c(mean(lightest$mpg), predict(lm(mpg ~ wt, rows), data.frame(wt = 1.5)))

pima <- load_data("pima")
held <- every(3, pima)
# The false zeros, replaced by a summary of the training rows' true measurements.
filled <- function(summary) {
  pima[2:6] <- lapply(pima[2:6], function(x) replace(x, x == 0, summary(x[!held & x != 0])))
  pima
}
# `stretch` turns the divisor n - 1 of the standard deviations into scikit-learn's n.
svm_scores <- function(rows, data = filled(median), stretch = 1, scale = TRUE) sapply(c(0.01, 1, 100), function(cost) {
  fit <- e1071::svm(factor(Diab) ~ ., data[!held, ], cost = cost, gamma = stretch / 8, scale = scale)
  mean(predict(fit, data[rows, ]) == data$Diab[rows])
})
svm_answer <- function(rows, other_rows) answer("three accuracies, the smallest C's first", svm_scores(rows),
  also = list(svm_scores(rows, stretch = sum(!held) / (sum(!held) - 1))),
  slips = setNames(
    list(svm_scores(rows, scale = FALSE), svm_scores(!rows), svm_scores(rows, pima), svm_scores(rows, filled(mean))),
    c("Standardise the predictors.", other_rows, "The false zeros are not measurements.", "Fill the gaps with medians.")
  )
)

bend <- unname(coef(lm(mpg ~ hp + pmax(hp - 150, 0), cars))[-1])

days <- load_data("bikeshare")
unseen <- every(3, days)
line_error <- rmse(days$cnt[unseen] - predict(lm(cnt ~ temp + yr, days[!unseen, ]), days[unseen, ]))
standard <- as.data.frame(scale(days[c("cnt", "temp", "yr")]))
set.seed(1)
network_errors <- replicate(25, {
  fit <- nnet::nnet(cnt ~ ., standard[!unseen, ], size = 3, linout = TRUE, decay = 0.05, maxit = 2000, trace = FALSE)
  sd(days$cnt) * rmse(standard$cnt[unseen] - predict(fit, standard[unseen, ]))
})

write_answers(11, list(
  `11.1` = answer("the mean gap for the local mean, then for the local plane", gaps(scale(predictors)), absolute = 6e-3, slips = list(
    "Standardise the predictors before finding the neighbours." = gaps(predictors),
    "As in Figure 6.1, leave each row out of its own neighbourhood." = gaps(scale(predictors), 0)
  )),
  `11.4` = answer("the local mean, then the local line's height", at_the_edge(lightest), slips = list(
    "Fit the line to the eight neighbours only." = at_the_edge(cars)
  )),
  `11.5a` = svm_answer(!held, "Part (a) is about the training rows."),
  `11.5b` = svm_answer(held, "Part (b) is about the held-out rows."),
  `11.6a` = answer("the linear model's error on the held-out days", line_error),
  # The task leaves the start and the penalty open, and says that 5% is allowed for them.
  `11.6b` = answer("the network's error on the held-out days", median(network_errors), relative = 0.05,
    if_low = "Is the error in riders, and on the held-out days?",
    if_high = "Standardise the predictors and the response, and train until the fit stops improving."
  ),
  `11.7` = answer("the slope below the knot, then the slope above it", cumsum(bend), slips = list(
    "The knot's coefficient is the change of slope." = bend
  ))
))
