source("scripts/answers/common.R")
suppressWarnings(RNGkind(sample.kind = "Rounding"))

players <- load_data("baseball")
split_errors <- function(seed) {
  set.seed(seed)
  rows <- sample(nrow(players), 677)
  training <- players[rows, ]
  held <- players[-rows, ]
  fit <- lm(Weight ~ Height + Age, training)
  x <- scale(training[c("Height", "Age")])
  new <- scale(held[c("Height", "Age")], attr(x, "scaled:center"), attr(x, "scaled:scale"))
  near <- function(at) FNN::knn.reg(x, at, training$Weight, k = 25)$pred
  errors <- held$Weight - cbind(predict(fit, held), near(new))
  own <- training$Weight - cbind(fitted(fit), near(x))
  c(colMeans(abs(errors)), colMeans(errors^2), colMeans(abs(own)))
}
errors <- rowMeans(sapply(1:20, split_errors))

census <- transform(load_data("census"), ms = educ == 14, phd = educ == 16, fem = sex - 1)
graduates <- subset(census, educ >= 13)
by_age <- wageinc ~ (age + I(age^2)) * fem + wkswrkd + ms + phd
pair <- data.frame(age = 32, wkswrkd = 52, ms = TRUE, phd = FALSE, fem = 0:1)
gap <- function(formula, data) diff(predict(lm(formula, data), pair))
b <- coef(lm(by_age, graduates))

men <- load_data("bodyfat")
body <- summary(lm(density ~ ., men[-(1:3)]))
r_squared <- function(columns) summary(lm(density ~ ., men[columns]))$r.squared

clicks <- load_data("click_through")

# Our own exercises.
cars <- load_data("mtcars")
sixes <- subset(cars, cyl == 6)
on_the_line <- predict(lm(mpg ~ cyl, cars), sixes[1, ])

taped <- subset(men, select = -c(case, brozek, density))
few <- every(8, taped)
rivals <- list(lm(siri ~ abdomen, taped[few, ]), lm(siri ~ ., taped[few, ]))
misses <- function(rows, size = mae) sapply(rivals, function(fit) size(rows$siri - predict(fit, rows)))
squares <- "That is the root of the mean square. Use absolute values."

tape <- scale(men[c("abdomen", "weight", "wrist")])
left_out <- sapply(1:100, function(k) rmse(men$siri - FNN::knn.reg(tape, y = men$siri, k = k)$pred))
three <- left_out[c(1, which.min(left_out), 100)]

gears <- coef(lm(mpg ~ wt * am, cars))
sugar <- coef(glm(Diab ~ Gluc, binomial, subset(load_data("pima"), Gluc > 0)))

write_answers(1, list(
  # Ties among neighbours move one split's error by about 0.02, and a mean of 20 by less.
  `1.1` = answer("the linear model's mean error, then k-NN's", errors[1:2], absolute = 0.02, slips = list(
    "Average the errors' sizes, not their squares." = errors[3:4],
    "Measure the errors on the validation rows." = errors[5:6]
  )),
  `1.2` = answer("a woman's mean wage minus a man's", gap(by_age, graduates), slips = list(
    "That is the gap from all the rows. Keep only the degree holders." = gap(by_age, census),
    "The coefficient of female alone is the gap at age 0." = b["fem"],
    "Include the interaction with the square of age." = b["fem"] + 32 * b["age:fem"],
    "Extend the given model, which has no interactions with education." = gap(update(by_age, . ~ . + (ms + phd):fem), graduates)
  )),
  `1.3` = answer("R² of the fit", body$r.squared, slips = list(
    "That is the adjusted R²." = body$adj.r.squared,
    "brozek and siri are computed from the density. Leave them out." = r_squared(-1),
    "The case number is not a measurement. Leave it out." = r_squared(-(2:3))
  )),
  `1.6b` = answer("the coefficients a, b and c", coef(lm(CTR ~ College_Grad + I(College_Grad^2), clicks))),
  `1.7` = answer("the group's mean, then the line's estimate", c(mean(sixes$mpg), on_the_line), slips = list(
    "Average over the six-cylinder cars only." = c(mean(cars$mpg), on_the_line),
    "Fit the line to all the cars, with cyl as a number." = rep(mean(sixes$mpg), 2)
  )),
  `1.8a` = answer("the small model's error, then the large one's", misses(taped[few, ]), slips = setNames(
    list(misses(taped[few, ], rmse), misses(taped[!few, ])), c(squares, "Part (a) is about the men in few.")
  )),
  `1.8b` = answer("the small model's error, then the large one's", misses(taped[!few, ]), slips = setNames(
    list(misses(taped[!few, ], rmse), misses(taped)), c(squares, "Leave out the men who were fitted.")
  )),
  `1.9a` = answer("the best k", which.min(left_out), slips = list(
    "That k has the least training error. Use the leave-one-out error." = 1L
  )),
  `1.9b` = answer("the RMSE at k = 1, at the best k and at k = 100", three, slips = list(
    "Those are mean squared errors. Take their square roots." = three^2
  )),
  `1.10a` = answer("the automatics' slope, then the manuals'", gears["wt"] + c(0, gears["wt:am"]), slips = list(
    "The interaction's coefficient is the difference between the slopes." = gears[c("wt", "wt:am")]
  )),
  `1.10b` = answer("the manuals' mean minus the automatics'", gears["am"] + 3 * gears["wt:am"], slips = list(
    "The coefficient of am alone is the gap at a weight of 0." = gears["am"],
    "wt is in thousands of pounds." = gears["am"] + 3000 * gears["wt:am"]
  )),
  `1.11a` = answer("the probability at a glucose of 120", plogis(sum(sugar * c(1, 120))), slips = list(
    "That is the sum s. Pass it through the logistic function." = sum(sugar * c(1, 120))
  )),
  `1.11b` = answer("the glucose at which the guess changes", -sugar[1] / sugar[2], slips = list(
    "The probability is one half where the sum s is 0, and not where s is 0.5." = (0.5 - sugar[1]) / sugar[2]
  ))
))
