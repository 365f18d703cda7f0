source("scripts/answers/common.R")

players <- load_data("baseball")
has_na <- function(degree) anyNA(coef(lm(Weight ~ poly(Height, degree, raw = TRUE), players)))
first <- Position(has_na, 1:16)

write_answers(8, list(
  `8.1` = answer("the lowest degree that gives a NaN", first, slips = list(
    "At that degree every coefficient is still a number." = first - 1,
    "A lower degree already gives one. Is the intercept in your count?" = first + 1
  ))
))
