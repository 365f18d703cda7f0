source("scripts/answers/common.R")

men <- load_data("schooling")
wages <- wage ~ educ + age + black + smsa + south
ordinary <- lm(wages, men)
instrumented <- AER::ivreg(wages, ~ nearc4 + age + black + smsa + south, data = men)
slope <- function(fit) coef(summary(fit))["educ", 1:2]
first_stage <- function(formula) transform(men, educ = fitted(lm(formula, men)))
by_hand <- lm(wages, first_stage(educ ~ nearc4 + age + black + smsa + south))
at_twelve <- function(rows) c(mean(predict(ordinary, rows)), mean(predict(instrumented, rows)))

mail <- load_data("spam")
# Some messages are so plainly spam that R warns of fitted probabilities of 1.
filter <- suppressWarnings(glm(spam ~ ., binomial, mail, control = glm.control(1e-12, 100)))
words <- coef(summary(filter))[2:49, ]
free <- function(multiplier) words["A.16", 1] + c(-1, 1) * multiplier * words["A.16", 2]
bonferroni <- function(count) qnorm(1 - 0.025 / count)
clear <- function(...) sapply(c(1.96, ...), function(multiplier) sum(abs(words[, 3]) > multiplier))

players <- load_data("baseball")
base <- lm(Weight ~ Height + Age, players)
by_team <- update(base, . ~ . + Team)
comparison <- anova(base, by_team)

# Our own exercises.
flowers <- load_data("iris")
sepal_slope <- function(formula) coef(lm(formula, flowers))["Sepal.Length"]

bodies <- load_data("bodyfat")
short <- coef(lm(siri ~ weight, bodies))["weight"]
long <- coef(lm(siri ~ weight + abdomen, bodies))
girth <- function(formula) long["abdomen"] * coef(lm(formula, bodies))[2]

marks <- subset(load_data("insteval"), dept == 1)
service <- function(fit) coef(summary(fit))["service", 1:2]
# statsmodels' standard error comes from the curvature in the coefficients and the variance together.
with_curvature <- function(reml) {
  fit <- lme4::lmer(y ~ service + (1 | d), marks, REML = reml)
  profile <- lme4::lmer(y ~ service + (1 | d), marks, REML = reml, devFunOnly = TRUE)
  deviance <- function(p) {
    least <- profile(p[3])
    parts <- environment(profile)
    excess <- sum((parts$pp$RX() %*% (p[1:2] - parts$pp$beta(1)))^2)
    least + (nrow(marks) - 2 * reml) * log1p(excess / (parts$resp$wrss() + parts$pp$sqrL(1)))
  }
  best <- c(lme4::fixef(fit), lme4::getME(fit, "theta"))
  c(best[2], sqrt(solve(optimHess(best, deviance) / 2)[2, 2]))
}
by_lecturer <- function(...) service(lme4::lmer(y ~ service + (1 | d), marks, ...))

write_answers(7, list(
  `7.1a` = answer("the coefficient and its standard error", slope(instrumented), relative = 2e-3, slips = list(
    "That is least squares. Use the instrument." = slope(ordinary),
    "The second stage's own standard error is wrong. Use rb.two_stage." = slope(by_hand)
  )),
  `7.1b` = answer("the two mean predictions, in cents", at_twelve(subset(men, educ == 12)), absolute = 0.5, slips = list(
    "Average over the men who have 12 years, not over everyone." = at_twelve(transform(men, educ = 12))
  )),
  # The tolerance admits t for the normal, and not a count of 57 for 48.
  `7.2a` = answer("the lower and upper ends of the interval", free(bonferroni(48)), absolute = 1e-3, slips = list(
    "That is the individual interval." = free(1.96),
    "Divide the 5% among the 48 words only." = free(bonferroni(57)),
    "Each interval has two tails." = free(bonferroni(24)),
    "That is Scheffé's interval." = free(sqrt(qchisq(0.95, 48)))
  )),
  `7.2b` = answer("three counts of words", clear(bonferroni(48), sqrt(qchisq(0.95, 48))), slips = list(
    "Count only the 48 words." = sapply(
      c(1.96, bonferroni(57), sqrt(qchisq(0.95, 57))), function(z) sum(abs(coef(summary(filter))[-1, 3]) > z)
    )
  )),
  `7.3a` = answer("the coefficient of Age", coef(by_team)["Age"], absolute = 1e-3, slips = list(
    "That is the slope without Team." = coef(base)["Age"],
    "Leave out the interaction here." = coef(update(by_team, . ~ . + Age:Team))["Age"]
  )),
  `7.3b` = answer("the F statistic", comparison$F[2], absolute = 2e-3, slips = list(
    "Thirty teams add 29 coefficients." = comparison$F[2] * 29 / 30,
    "Divide by the number of added coefficients." = comparison$F[2] * 29,
    "Use the larger model's s²." = comparison$F[2] * sigma(by_team)^2 / sigma(base)^2,
    "That is the p-value." = comparison$`Pr(>F)`[2]
  )),
  `7.6` = answer("the slope without Species, then with it", c(
    sepal_slope(Sepal.Width ~ Sepal.Length), sepal_slope(Sepal.Width ~ Sepal.Length + Species)
  )),
  `7.7a` = answer("the slope of weight alone, then beside abdomen", c(short, long["weight"])),
  `7.7b` = answer("the product of the two slopes", girth(abdomen ~ weight), slips = list(
    "Regress abdomen on weight, not weight on abdomen." = girth(weight ~ abdomen)
  )),
  `7.8` = answer("the coefficient of service, then its standard error", by_lecturer(), also = list(
    by_lecturer(REML = FALSE), with_curvature(TRUE), with_curvature(FALSE)
  ), slips = list(
    "That is least squares. Give each lecturer a random intercept." = service(lm(y ~ service, marks)),
    "Those are with a dummy for each lecturer. Use a random intercept." = service(lm(y ~ service + factor(d), marks))
  ))
))
