source("scripts/answers/common.R")

M <- rbind(c(2, 1), c(0, 3))
N <- rbind(c(1, 4), c(5, 2))

receipts <- rbind(c(3, 2), c(1, 4))
bills <- c(12.3, 11.1)

cars <- load_data("mtcars")
engines <- with(cars, cbind(ones = 1, weight = wt, four = cyl == 4, six = cyl == 6, eight = cyl == 8, cylinders = cyl))

men <- load_data("bodyfat")
girths <- men[c("chest", "abdomen", "hip")]
gap <- men$abdomen - men$hip
axes <- prcomp(girths)
scaled <- prcomp(girths, scale. = TRUE)
share <- function(sizes) sizes[1] / sum(sizes)
upwards <- function(v) v * sign(v[1])

write_answers("appendix-a", list(
  A.1a = answer("the product MN", M %*% N, slips = list(
    "That multiplies entry by entry. Take each row of M with each column of N." = M * N,
    "That is NM. The rows come from the matrix on the left." = N %*% M
  )),
  A.1b = answer("the transpose of M times the transpose of N", t(M) %*% t(N), slips = list(
    "That is the transpose of MN. Transposing a product reverses its order." = t(M %*% N),
    "That is NM. One step remains." = N %*% M
  )),
  A.2a = answer("the determinant", det(receipts), slips = list(
    "Subtract the second product from the first." = 3 * 4 + 2 * 1
  )),
  A.2b = answer("the price of a coffee, then of a bun", solve(receipts, bills), slips = list(
    "Each receipt is a row of the matrix, not a column." = solve(t(receipts), bills),
    "Divide by the determinant." = det(receipts) * solve(receipts, bills),
    "Multiply the bills by the inverse, not by the matrix." = receipts %*% bills
  )),
  A.3 = answer("the rank of the six columns, then of the six without eight", c(qr(engines)$rank, qr(engines[, -5])$rank),
    slips = list(
      "There is a second redundancy. Can you build cylinders from other columns?" = c(5L, 5L),
      "Dropping a redundant column does not change the rank." = c(4L, 3L)
    )
  ),
  A.5a = answer("the standard deviation of abdomen minus hip", sd(gap), slips = list(
    "That is the variance. Take its square root." = var(gap),
    "That leaves out the covariance." = sqrt(var(men$abdomen) + var(men$hip)),
    "The hip's weight is -1." = sd(men$abdomen + men$hip)
  )),
  A.5b = answer("the standard deviation if the covariance were 0", sqrt(var(men$abdomen) + var(men$hip)), slips = list(
    "That is the variance. Take its square root." = var(men$abdomen) + var(men$hip),
    "The weight -1 is squared, so the variances add." = sqrt(var(men$abdomen) - var(men$hip))
  )),
  A.6a = answer("the largest eigenvalue's share of the total", share(axes$sdev^2), slips = list(
    "eigh lists the smallest eigenvalue first." = share(rev(axes$sdev^2)),
    "The eigenvalues are already variances. Take no square roots." = share(axes$sdev),
    "Use the covariance matrix, not the correlations." = share(scaled$sdev^2)
  )),
  A.6b = answer("the eigenvector's entries for chest, abdomen and hip", upwards(axes$rotation[, 1]),
    also = list(-upwards(axes$rotation[, 1])),
    slips = list(
      "eigh lists the smallest eigenvalue first." = upwards(axes$rotation[, 3]),
      "Use the covariance matrix, not the correlations." = upwards(scaled$rotation[, 1])
    )
  )
))
