# Needs the package lars.
source("scripts/answers/common.R")

fat <- subset(load_data("bodyfat"), select = -c(case, siri, density))
path <- function(type) lars::lars(as.matrix(fat[-1]), fat$brozek, type = type)
entered <- function(type) names(unlist(path(type)$actions))
least_cp <- function(type) which.min(path(type)$Cp) - 1
by_rss <- step(lm(brozek ~ 1, fat), formula(lm(brozek ~ ., fat)), direction = "forward", k = 0, trace = 0)

# R warns of fitted probabilities of 0 or 1, which do no harm to a prediction.
logit <- function(y, x, new) {
  fit <- suppressWarnings(glm.fit(cbind(1, as.matrix(x)), y, family = binomial(), control = list(maxit = 100)))
  cbind(1, as.matrix(new)) %*% coef(fit)
}

images <- load_data("letters")
train <- images[1:14000, ]
test <- images[-(1:14000), ]
enough <- function(pca) sum(cumsum(pca$sdev^2) < 0.9 * sum(pca$sdev^2)) + 1
letter_accuracy <- function(pca, scores = predict(pca, test), truth = test$lettr) {
  q <- seq_len(enough(pca))
  odds <- sapply(LETTERS, function(letter) logit(train$lettr == letter, pca$x[, q], scores[, q]))
  mean(LETTERS[max.col(odds, "first")] == truth)
}
scaled <- prcomp(train[-1], scale. = TRUE)
centred <- prcomp(train[-1])

mail <- load_data("spam")
held_out <- seq(1, nrow(mail), 3)
yardsticks <- function(fitted, judged) {
  sapply(list(1:57, 49:57), function(columns) {
    mean((logit(mail$spam[fitted], mail[fitted, columns], mail[judged, columns]) > 0) == mail$spam[judged])
  })
}

every_student <- with(load_data("insteval"), split(y, s))
students <- every_student[lengths(every_student) >= 10]
unvarying <- function(students) sum(sapply(students, function(y) all(y == y[1])))
means <- sapply(students, mean)

# Our own exercises.
cars <- load_data("mtcars")[-1]
aic_change <- function(...) AIC(lm(mpg ~ wt + hp, cars), ...) - AIC(lm(mpg ~ wt, cars), ...)
search <- function(rows) step(do.call(lm, list(mpg ~ ., rows)), direction = "backward", trace = 0)
chosen <- formula(search(cars))
left_out <- function(method) rmse(sapply(seq_len(nrow(cars)), function(i) cars$mpg[i] - predict(method(cars[-i, ]), cars[i, ])))
chosen_once <- left_out(function(rows) lm(chosen, rows))

standardise <- "Standardise the features first."
ten_marks <- "Keep only the students with at least 10 marks."
# An accuracy may be out by a case or two that lies on the boundary.
write_answers(9, list(
  `9.1a` = answer("the 13 names in order of entry", entered("stepwise"), slips = list(
    "That is the LASSO's order." = entered("lasso"),
    "Choose by correlation with the residuals, not by the fall in RSS." = labels(terms(by_rss))
  )),
  `9.1b` = answer("the number of predictors", least_cp("stepwise"), slips = list(
    "Do not count the intercept." = least_cp("stepwise") + 1,
    "That is the LASSO's best size." = least_cp("lasso")
  )),
  `9.2a` = answer("the number of components", enough(scaled), slips = list(
    "Standardise the features, and count the component that passes 90%." = enough(scaled) - 1
  )),
  `9.2b` = answer("the share classified rightly", letter_accuracy(scaled), absolute = 3 / 6000, slips = setNames(
    list(letter_accuracy(centred), letter_accuracy(scaled, scaled$x, train$lettr)),
    c(standardise, "Judge on the test rows.")
  )),
  `9.3a` = answer("the two shares classified rightly", yardsticks(-held_out, held_out), absolute = 1e-3, slips = list(
    "Judge on the held-out rows." = yardsticks(-held_out, -held_out),
    "Fit to the known rows only." = yardsticks(TRUE, held_out)
  )),
  `9.4a` = answer("the number of students", unvarying(students), slips = setNames(
    list(unvarying(every_student)), ten_marks
  )),
  `9.4b` = answer("the standard deviation of the means", sd(means), absolute = 1e-3, slips = setNames(
    list(sd(sapply(every_student, mean)), var(means), mean(sapply(students, sd))),
    c(ten_marks, "That is their variance.", "That is the spread within a student, not between students.")
  )),
  `9.11` = answer("the change in AIC", aic_change(), slips = list(
    "That is the change in the fit alone. Add the price of a coefficient." = aic_change(k = 0),
    "That is the change in BIC." = aic_change(k = log(nrow(cars)))
  )),
  `9.12a` = answer("the chosen model's leave-one-out error", chosen_once, slips = list(
    "That is the error on the fitted rows." = rmse(resid(lm(chosen, cars))),
    "That is the mean square. Take its root." = chosen_once^2
  )),
  `9.12b` = answer("the leave-one-out error of the whole procedure", left_out(search), slips = list(
    "Search again each time that a car is left out." = chosen_once,
    "That is the full model's error, with no search." = left_out(function(rows) lm(mpg ~ ., rows))
  ))
))
