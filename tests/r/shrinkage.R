# Run from the project's root: Rscript tests/r/shrinkage.R. Needs car, glmnet, MASS and jsonlite.
read <- function(name) read.csv(file.path("data/bundle", paste0(name, ".csv")))
fires <- read("forest_fires")
lalonde <- read("lalonde")
cars <- read("mtcars")[, -1]
columns <- function(formula, data) model.matrix(formula, data)[, -1]

tall <- list(x = columns(~ month + FFMC + DMC + RH + wind, fires), y = fires$temp)
wide <- list(x = columns(mpg ~ .^2, cars), y = cars$mpg)
classes <- list(x = columns(~ age + educ + race + married + re74, lalonde), y = lalonde$treat)

ridge <- function(d) {
  n <- length(d$y)
  unname(coef(MASS::lm.ridge(d$y ~ d$x, lambda = c(0.001, 0.1, 10) * n^2 / (n - 1))))
}

net <- function(d, alpha, family = "gaussian") {
  fit <- glmnet::glmnet(d$x, d$y, family, alpha = alpha, thresh = 1e-20, maxit = 1e8)
  some <- c(2, 15, 40)
  list(lambda = fit$lambda[some], coef = unname(t(as.matrix(coef(fit)[, some]))))
}

validate <- function(d, lambda, family) {
  fit <- glmnet::cv.glmnet(d$x, d$y, family = family, alpha = 0.5, lambda = lambda,
                           foldid = (seq_along(d$y) - 1) %% 5 + 1, thresh = 1e-20, maxit = 1e8)
  list(lambda = fit$lambda, errors = fit$cvm, se = fit$cvsd, best = fit$lambda.min,
       within_one_se = fit$lambda.1se)
}

components <- function(x, scale) {
  fit <- prcomp(x, scale. = scale)
  list(sdev = fit$sdev, loadings = unname(fit$rotation), scores = unname(fit$x[1:3, ]))
}

jsonlite::write_json(list(
  vif = list(
    linear = unname(car::vif(lm(temp ~ month + FFMC + DMC + RH + wind, fires))[, 1]),
    weighted = unname(car::vif(lm(mpg ~ disp + hp + wt, cars, weights = carb))),
    logit = unname(car::vif(glm(treat ~ age + educ + race + married + re74, binomial, lalonde,
                                epsilon = 1e-14))[, 1])
  ),
  ridge = list(tall = ridge(tall), wide = ridge(wide)),
  net = list(
    tall_1 = net(tall, 1), tall_0.3 = net(tall, 0.3), tall_0 = net(tall, 0),
    wide_1 = net(wide, 1), wide_0.3 = net(wide, 0.3),
    classes_1 = net(classes, 1, "binomial"), classes_0.3 = net(classes, 0.3, "binomial"),
    classes_0 = net(classes, 0, "binomial")
  ),
  validate = list(
    tall = validate(tall, c(3, 1, 0.3, 0.1, 0.03, 0.01), "gaussian"),
    classes = validate(classes, c(0.3, 0.1, 0.03, 0.01, 0.003), "binomial")
  ),
  pca = list(
    centred = components(fires[, c("FFMC", "DMC", "DC", "temp")], FALSE),
    scaled = components(fires[, c("FFMC", "DMC", "DC", "temp")], TRUE)
  )
), "tests/r/shrinkage.json", digits = I(12), auto_unbox = TRUE)
