source("scripts/answers/common.R")

# A line for each row, holding the responses of its k nearest rows.
nearby <- function(x, y, k, self = TRUE) {
  others <- FNN::get.knn(scale(x), k - self)$nn.index
  cbind(if (self) y, matrix(y[others], nrow(x)))
}

fires <- load_data("forest_fires")
burnt <- lm(log1p(area) ~ FFMC + DMC + DC + ISI + temp + RH + wind + rain, fires)
label <- function(sizes) which.max(sizes) - 1
worst <- label(apply(abs(t(dfbeta(burnt)) / sqrt(diag(vcov(burnt)))), 2, max))

pima <- load_data("pima")
links <- list(
  glm(NPreg ~ ., poisson, pima),
  glm(NPreg ~ ., quasipoisson("identity"), pima, start = c(4, rep(0, 8)), epsilon = 1e-12, maxit = 500)
)
older <- function(type) sapply(links, function(fit) mean(residuals(fit, type)[pima$Age >= 55]))

days <- transform(load_data("bikeshare"), summer = as.numeric(season == 3))
mix_scores <- function(share) {
  # Least squares through a logistic curve is a Gaussian GLM with the logit link.
  fit <- glm(share ~ temp + I(temp^2) + workingday + summer, quasi("logit"), days, epsilon = 1e-12)
  misses <- residuals(fit, "response")
  c(cor(share, fitted(fit))^2, cor(head(misses, -1), tail(misses, -1)))
}
mix <- with(days, mix_scores(registered / cnt))

children <- na.omit(load_data("wordbank")[c("vocab", "age", "birth_order", "ethnicity", "sex", "mom_ed")])
children <- transform(children,
  birth_order = match(birth_order, c("First", "Second", "Third", "Fourth", "Fifth", "Sixth", "Seventh", "Eighth")),
  mom_ed = c(Primary = 4, `Some Secondary` = 10, Secondary = 12, `Some College` = 14, College = 16,
             `Some Graduate` = 18, Graduate = 20)[mom_ed]
)
slopes <- function(formula) tail(coef(lm(formula, children)), 2)
growth <- slopes(vocab ~ birth_order + mom_ed + ethnicity + sex + sex:age)

women <- subset(pima, BP > 0 & BMI > 0)
estimates <- cbind(fitted(glm(Diab ~ ., binomial, women)), rowMeans(nearby(women[1:8], women$Diab, 50)), women$Diab)

rates <- na.omit(load_data("currency"))
linear <- fitted(lm(Yen ~ ., rates))
knn <- rowMeans(nearby(rates[1:4], rates$Yen, 25, self = FALSE))
top <- function(values) mean((values - rates$Yen)[linear > 310])

counts <- nearby(pima[-1], pima$NPreg, 50)
variances <- apply(counts, 1, var)
ratio <- function(spread) mean(spread) / mean(counts)

# Our own exercises.
thirst <- lm(mpg ~ hp, load_data("mtcars"))
odd_car <- which.max(hatvalues(thirst))

bands <- cut(days$temp, c(0, 0.3, 0.75, 1))
by_band <- function(formula) tapply(resid(lm(formula, days)), bands, mean)
three_bands <- "the mean residuals on cold, mild and hot days"

pound_scores <- function(table) {
  fit <- lm(Pound ~ Canada, table)
  c(summary(fit)$r.squared, cor(head(resid(fit), -1), tail(resid(fit), -1)))
}
level_scores <- pound_scores(rates)
change_scores <- pound_scores(data.frame(diff(as.matrix(rates))))
two_scores <- "R², and the autocorrelation of the residuals"

# Each tolerance allows for rounding to three figures, or to three decimals.
write_answers(6, list(
  `6.1` = answer("the row's index label", worst, slips = list(
    "Give the table's own label; they start at 0." = worst + 1,
    "That row has the largest residual, which is not the same as influence." = label(abs(resid(burnt)))
  )),
  `6.2` = answer("the mean residuals under the log and the identity link", older("response"), absolute = 5e-3, slips = list(
    "Use plain residuals, the count minus its fitted mean, and not Pearson's." = older("pearson"),
    "Use plain residuals, the count minus its fitted mean, and not deviance residuals." = older("deviance")
  )),
  `6.3` = answer("R², and the correlation of successive residuals", mix, absolute = 1e-3, slips = list(
    "R² is the square of the correlation." = c(sqrt(mix[1]), mix[2]),
    "Divide by registered + casual: cnt is already the total." = with(days, mix_scores(registered / (registered + cnt)))
  )),
  `6.4` = answer("the words a month for girls and for boys", growth, absolute = 0.05, slips = list(
    "The interaction is the difference of the slopes. Add it to the girls' slope." = c(growth[1], diff(growth)),
    "Keep the other predictors in the model." = slopes(vocab ~ sex + sex:age)
  )),
  `6.5` = answer("the means of the logit, of k-NN and of the outcome", colMeans(estimates[estimates[, 1] < 0.1, ]), absolute = 5e-4, slips = list(
    "Choose the women by the logit's estimate, not by k-NN's." = colMeans(estimates[estimates[, 2] < 0.1, ])
  )),
  # k-NN is pulled towards the middle, so it can open a gap only where the model lies further out.
  `6.6a` = answer('"low" or "high"', c("low", "high")[1 + (mean((linear - knn)[knn > quantile(knn, 0.95)]) > 0)], slips = list(
    "Which way does averaging push k-NN there? Would that widen the gap, or narrow it?" = "low"
  )),
  `6.6b` = answer("the mean errors of the linear model and of k-NN", c(top(linear), top(knn)), absolute = 0.05),
  `6.8` = answer("the ratio of the mean variance to the mean", ratio(variances), absolute = 5e-3, slips = list(
    "Use variances, not standard deviations." = ratio(sqrt(variances)),
    "A sample variance divides by k - 1, not by k." = ratio(variances * 49 / 50),
    "Average first, and then divide." = mean(variances / rowMeans(counts))
  )),
  `6.11` = answer("the leverage, then Cook's distance", c(hatvalues(thirst)[odd_car], cooks.distance(thirst)[odd_car])),
  `6.12a` = answer(three_bands, by_band(cnt ~ temp + yr), slips = list(
    "Keep yr in the model." = by_band(cnt ~ temp)
  )),
  `6.12b` = answer(three_bands, by_band(cnt ~ poly(temp, 3) + yr), slips = list(
    "Add the cube as well as the square." = by_band(cnt ~ poly(temp, 2) + yr)
  )),
  `6.13a` = answer(two_scores, level_scores, slips = list(
    "R² is the square of the correlation." = c(sqrt(level_scores[1]), level_scores[2])
  )),
  `6.13b` = answer(two_scores, change_scores, slips = list(
    "Take the differences of both columns, and fit again." = level_scores
  ))
))
