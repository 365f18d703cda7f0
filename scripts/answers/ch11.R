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

write_answers(11, list(
  `11.1` = answer("the mean gap for the local mean, then for the local plane", gaps(scale(predictors)), absolute = 6e-3, slips = list(
    "Standardise the predictors before finding the neighbours." = gaps(predictors),
    "As in Figure 6.1, leave each row out of its own neighbourhood." = gaps(scale(predictors), 0)
  ))
))
