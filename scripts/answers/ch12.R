source("scripts/answers/common.R")

quizzes <- load_data("quizzes")
training <- quizzes[seq(1, nrow(quizzes), by = 2), ]
words_of <- function(text) regmatches(tolower(text), gregexpr("[a-z]{3,}", tolower(text), perl = TRUE))
spread <- table(unlist(lapply(words_of(training$text), unique)))
vocabulary <- names(spread)[spread >= 5]
chosen_words <- function(rows, family = "binomial") {
  x <- t(sapply(words_of(rows$text), function(words) as.numeric(vocabulary %in% words)))
  fit <- glmnet::glmnet(x, as.numeric(rows$course == "ECS132"), family, lambda = 0.2, thresh = 1e-14)
  sort(vocabulary[as.vector(fit$beta != 0)], method = "radix")
}

flights <- subset(load_data("flights"), !is.na(ArrDelay))
without <- lm(ArrDelay ~ DepDelay + TaxiOut + UniqueCarrier, flights)
with_dest <- update(without, . ~ . + Dest)
busy <- c(table(flights$Dest)) >= 1000
effects <- setNames(c(0, coef(with_dest)[paste0("Dest", names(busy)[-1])]), names(busy))
extremes <- function(x) names(x)[c(which.min(x), which.max(x))]
raw_means <- c(tapply(flights$ArrDelay, flights$Dest, mean))

trip <- ActualElapsedTime ~ Distance + Origin

# Our own exercises.
ratings <- load_data("insteval")
marking <- y ~ studage + service

men <- load_data("schooling")
slope <- function(rows) coef(lm(wage ~ educ + exper, rows))["educ"]
by_wage <- men[order(men$wage), ]
averaged <- function(chunk) mean(sapply(split(by_wage, chunk), slope))
place <- seq_len(nrow(men)) - 1

mpg <- load_data("mtcars")$mpg
set.seed(1)
junk <- matrix(runif(32000), 32, byrow = TRUE)
held_out_error <- function(leak, strength = abs) {
  fold <- (0:31) %% 4
  rmse(unlist(lapply(0:3, function(j) {
    seen <- leak | fold != j
    x <- cbind(1, junk[, order(-strength(cor(junk[seen, ], mpg[seen])))[1:5]])
    mpg[fold == j] - x[fold == j, ] %*% coef(lm.fit(x[fold != j, ], mpg[fold != j]))
  })))
}

timing <- lm(log(seconds) ~ log(n), data.frame(n = c(5000, 20000), seconds = c(2, 24)))
minutes <- function(n) exp(predict(timing, data.frame(n = n))) / 60
budget <- function(turns) c(coef(timing)[2], minutes(1e6), turns * minutes(1e6 / 50))

word_facts <- function(words) {
  uses <- table(unlist(words))
  c(sum(uses == 1), sum(uses >= 5), max(lengths(words)))
}

write_answers(12, list(
  `12.1` = answer("the words that the LASSO keeps, in alphabetical order", chosen_words(training), slips = list(
    "Fit to the training quizzes only." = chosen_words(quizzes)
  )),
  `12.2a` = answer("the F statistic", anova(without, with_dest)$F[2], relative = 1e-3, slips = list(
    "Keep the other predictors in both models." = anova(lm(ArrDelay ~ Dest, flights))$F[1],
    "That is the overall F. Compare the models with and without Dest." = summary(with_dest)$fstatistic[1]
  )),
  `12.2b` = answer("the best destination and then the worst", extremes(effects[busy]), slips = list(
    "Keep to destinations with at least 1,000 flights." = extremes(effects),
    "Those are by plain means. Use the model's coefficients." = extremes(raw_means[busy])
  )),
  `12.3` = answer("the three coefficients", coef(quantreg::rq(trip, data = flights, method = "fn")), relative = 1e-3, slips = list(
    "That is least squares. Model the median." = coef(lm(trip, flights))
  )),
  `12.6` = answer("the intercept and the slopes of studage and service", coef(lm(marking, ratings)), slips = list(
    "That is the last part alone. Add up the parts." = coef(lm(marking, ratings[-(1:70000), ]))
  )),
  `12.7` = answer("the slope from all the rows, from dealt chunks and from blocks", c(
    slope(men), averaged(place %% 10), averaged(place %/% 301)
  )),
  `12.8` = answer("the leaky error and then the honest one", c(held_out_error(TRUE), held_out_error(FALSE)), slips = list(
    "Rank the columns by the size of the correlation, whatever its sign." = c(held_out_error(TRUE, c), held_out_error(FALSE, c))
  )),
  `12.9` = answer("the power, the minutes at once and the minutes in chunks", budget(10), slips = list(
    "Five cores cannot fit all 50 chunks at once." = budget(1),
    "That is for one core. Share the chunks among five." = budget(50)
  )),
  `12.10` = answer("the three counts", word_facts(lapply(words_of(quizzes$text), unique)), slips = list(
    "Count a word once in each quiz, however often the quiz uses it." = word_facts(words_of(quizzes$text))
  ))
))
