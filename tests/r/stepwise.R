# Run from the project's root: Rscript tests/r/stepwise.R. Needs MASS, nnet and jsonlite.
read <- function(name) read.csv(file.path("data/bundle", name), stringsAsFactors = TRUE)
cars <- read("mtcars.csv")[, -1]
lalonde <- read("lalonde.csv")
fires <- read("forest_fires.csv")
pima <- read("pima.csv")

search <- function(fit, ...) {
  found <- MASS::stepAIC(fit, trace = 0, ...)
  list(moves = I(as.character(found$anova$Step)[-1]), aic = I(found$anova$AIC),
       deviance = I(found$anova$`Resid. Dev`))
}
first_table <- function(fit) {
  table <- MASS::dropterm(fit)
  list(terms = rownames(table)[-1], df = table$Df[-1], aic = table$AIC[-1])
}
multinom <- function(formula, data) {
  do.call(nnet::multinom, list(formula, data, trace = FALSE, maxit = 5000, reltol = 1e-14))
}

pairs <- lm(re78 ~ (treat + age + educ + race + married + re74)^2, lalonde)
logit <- glm(treat ~ (age + educ + race + married)^2 + re74 + re75, binomial, lalonde)
classes <- multinom(race ~ ., lalonde)
births <- NPreg ~ Gluc + BP + Thick + Insul + BMI + offset(log(Age))
spread <- MASS::glm.nb(births, pima, control = glm.control(1e-12, 100))
every_car <- ~ cyl + disp + hp + drat + wt + qsec + vs + am + gear + carb

jsonlite::write_json(list(
  searches = list(
    backward = search(lm(mpg ~ ., cars)),
    forward = search(lm(mpg ~ 1, cars), scope = every_car, direction = "forward"),
    both = search(lm(mpg ~ (wt + hp + qsec + am + drat)^2, cars), direction = "both"),
    scope = search(lm(mpg ~ disp + drat, cars), scope = ~ (disp + drat + wt + hp)^2,
                   direction = "both"),
    keep = search(lm(mpg ~ ., cars), scope = list(lower = ~ cyl + gear), direction = "backward"),
    bic = search(pairs, k = log(nrow(lalonde))),
    interactions = search(pairs),
    factors = search(lm(log(area + 1) ~ ., fires)),
    weights = search(lm(mpg ~ wt + hp + qsec + drat + offset(am), cars, weights = carb)),
    redundant = search(lm(mpg ~ wt + hp + I(wt + hp) + drat + qsec, cars)),
    logit = search(logit),
    logit_forward = search(glm(treat ~ 1, binomial, lalonde), scope = formula(logit),
                           direction = "forward"),
    logit_both = search(logit, direction = "both"),
    probit = search(glm(treat ~ ., binomial("probit"), lalonde)),
    poisson = search(glm(births, poisson, pima)),
    gamma = search(glm(mpg ~ wt + hp + qsec + drat + disp, Gamma("log"), cars)),
    multinomial = search(classes)
  ),
  negative_binomial = list(
    search = search(spread), table = first_table(spread),
    ratios = MASS::dropterm(spread, test = "Chisq")$LRT[-1],
    theta = MASS::stepAIC(spread, trace = 0)$theta
  ),
  tables = list(interactions = first_table(pairs), logit = first_table(logit),
                multinomial = first_table(classes))
), "tests/r/stepwise.json", digits = I(12))
