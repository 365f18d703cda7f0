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

write_answers(10, list(
  `10.2` = answer("the tree's R², then the linear model's", correlations(measured)^2, absolute = 6e-4, slips = list(
    "Square the correlations." = correlations(measured),
    "Leave out case, siri and density. The last two are the response in disguise." = correlations(men)^2
  )),
  `10.3` = answer("the mean absolute error on the even days, in minutes", mean(abs(errors(even))), absolute = 6e-3, slips = list(
    "That is the error on the rows that the tree was grown on." = mean(abs(errors(odd))),
    "That is the root of the mean square. Use absolute values." = sqrt(mean(errors(even)^2))
  ))
))
