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
  `5.5a` = answer("the error rate of one vs all, then of all vs all", errors, absolute = 1e-4, slips = list(
    "Those are the accuracies." = 1 - errors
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
  ))
))
