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
  ))
))
