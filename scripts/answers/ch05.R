source("scripts/answers/common.R")
suppressWarnings(RNGkind(sample.kind = "Rounding"))

logit <- function(formula, data, new) {
  predict(suppressWarnings(glm(formula, binomial, data)), new, type = "response")
}

vertebrae <- load_data("vertebrae")
set.seed(9999)
seen <- sample(nrow(vertebrae), 225)
x <- scale(vertebrae[1:6], scale = apply(vertebrae[seen, 1:6], 2, sd))
area <- function(p, positive) mean((sign(outer(p[positive], p[!positive], "-")) + 1) / 2)
areas <- function(rows) sapply(c("DH", "NO", "SL"), function(class) {
  data <- data.frame(x, y = vertebrae$V7 == class)
  near <- FNN::knn.reg(x[seen, ], x[rows, ], as.numeric(data$y[seen]), k = 20)$pred
  c(area(logit(y ~ ., data[seen, ], data[rows, ]), data$y[rows]), area(round(near, 9), data$y[rows]))
})

images <- load_data("letters")
train <- 1:14000
accuracies <- function(x) {
  x <- prcomp(x, scale. = TRUE)$x  # The same model, in a form on which the search is quicker.
  data <- data.frame(scale(x), y = factor(images$lettr))
  fit <- nnet::multinom(y ~ ., data[train, ], maxit = 2000, reltol = 1e-10, trace = FALSE)
  stopifnot(fit$convergence == 0)
  right <- predict(fit, data) == data$y
  c(mean(right[-train]), mean(right[train]))
}
features <- as.matrix(images[-1])
scores <- cbind(accuracies(features), accuracies(cbind(features, features^2)))

cells <- as.data.frame(UCBAdmissions)
applicants <- cells[rep(seq_len(nrow(cells)), cells$Freq), ]
classes <- levels(cells$Dept)
chance <- function(class, among) {
  rows <- transform(applicants, y = Dept == class)[applicants$Dept %in% among, ]
  logit(y ~ Admit + Gender, rows, applicants)
}
against_rest <- sapply(classes, chance, among = classes)
votes <- sapply(classes, function(class) {
  rowSums(sapply(setdiff(classes, class), function(other) chance(class, c(class, other)) > 0.5))
})
error <- function(support) mean(classes[max.col(support, "first")] != applicants$Dept)
errors <- c(error(against_rest), error(votes))

vowels <- images[images$lettr %in% c("A", "E", "I", "O", "U"), ]
kinds <- sort(unique(vowels$lettr))
vowel_chance <- function(class, among) {
  logit(y ~ x2bar + y2bar, transform(vowels, y = lettr == class)[vowels$lettr %in% among, ], vowels)
}
vowel_votes <- sapply(kinds, function(class) {
  rowSums(sapply(setdiff(kinds, class), function(other) vowel_chance(class, c(class, other)) > 0.5))
})
vowel_error <- function(support) mean(kinds[max.col(support, "first")] != vowels$lettr)
vowel_errors <- c(vowel_error(sapply(kinds, vowel_chance, among = kinds)), vowel_error(vowel_votes))

# Our own exercises.
flowers <- load_data("iris")
guessed <- predict(MASS::lda(Species ~ Sepal.Length + Sepal.Width, flowers))$class
confusion <- unclass(table(flowers$Species, guessed))

players <- load_data("baseball")
position_scores <- function(method = "moment", ...) {
  fit <- MASS::lda(PosCategory ~ Height + Weight + Age, players, method = method)
  right <- predict(fit, players, ...)$class == players$PosCategory
  c(mean(right), mean(right[players$PosCategory == "Catcher"]))
}
equal <- rep(1 / 4, 4)
shares <- "the share right among all the players, then among the catchers"

positions <- nnet::multinom(PosCategory ~ I(Height - 73) + I(Weight - 200), players, reltol = 1e-14, trace = FALSE)
chances_at <- function(height) predict(positions, data.frame(Height = height, Weight = 215), "probs")
gain <- chances_at(72) / chances_at(71)
per_inch <- gain["Pitcher"] / gain["Infielder"]

women <- subset(load_data("pima"), Gluc > 0 & BMI > 0)
later <- women[-(1:500), ]
risk <- logit(Diab ~ Gluc + BMI + Age, women[1:500, ], later)
screening <- function(threshold) {
  counts <- table(later$Diab, risk > threshold)
  c(diag(prop.table(counts, 1))[2:1], prop.table(counts, 2)[2, 2])
}
in_town <- function(rates) plogis(qlogis(0.05) + log(rates[1] / (1 - rates[2])))

write_answers(5, list(
  `5.1` = answer("a row of three areas for the logits, then one for k-NN", areas(-seen), absolute = 5e-4, slips = list(
    "Those are the areas on the training rows. Use the other 85." = areas(seen),
    "Give a row for each method, and a column for each diagnosis." = t(areas(-seen))
  )),
  # Where a search stops decides a few of the 6,000 test images.
  `5.3` = answer("the accuracy without the squares, then with them", scores[1, ], absolute = 1e-3, slips = list(
    "Those are the accuracies on the training images." = scores[2, ],
    "Those are the error rates." = 1 - scores[1, ]
  )),
  `5.5a` = answer("the error rate of one against all, then of all pairs", errors, absolute = 1e-4, slips = list(
    "Those are the accuracies." = 1 - errors
  )),
  `5.5c` = answer("the error rate of one against all, then of all pairs", vowel_errors, absolute = 1e-4, slips = list(
    "Those are the accuracies." = 1 - vowel_errors
  )),
  `5.7` = answer("nine counts, with a row for each actual species", confusion, slips = list(
    "Put the actual species in the rows." = t(confusion)
  )),
  # scikit-learn's pooled covariance is the maximum-likelihood one.
  `5.8a` = answer(shares, position_scores(), also = list(position_scores("mle")), slips = list(
    "In part (a), keep the sample's own shares as the priors." = position_scores(prior = equal)
  )),
  `5.8b` = answer(shares, position_scores(prior = equal), also = list(position_scores("mle", prior = equal)), slips = list(
    "Those are with the sample's own shares. Give each position a prior of 1/4." = position_scores()
  )),
  `5.9a` = answer("the odds ratio of pitcher against infielder, for one inch", per_inch, slips = list(
    "That is against a catcher, the baseline." = gain["Pitcher"] / gain["Catcher"],
    "That is the change in the log odds. Take its exponential." = log(per_inch),
    "That is infielder against pitcher." = 1 / per_inch
  )),
  `5.9b` = answer("four probabilities, from Catcher to Pitcher", chances_at(71), slips = list(
    "Those are the odds against a catcher. Divide by their total." = chances_at(71) / chances_at(71)[1],
    "The baseline has odds of 1, and a probability too." = prop.table(chances_at(71)[-1])
  )),
  `5.10a` = answer("the sensitivity, the specificity and the precision", screening(1 / 4), slips = list(
    "Those are at a threshold of 0.5. Work it out from the costs." = screening(1 / 2),
    "The costs are the wrong way round. A needless test is the false positive." = screening(3 / 4),
    "Divide the cost of a false positive by the sum of the two costs." = screening(1 / 3)
  )),
  `5.10b` = answer("the precision where 5% have diabetes", in_town(screening(1 / 4)), slips = list(
    "That is the precision at the clinic, where diabetes is far more common." = screening(1 / 4)[3]
  ))
))
