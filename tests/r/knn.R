# Writes knn.json. Run from the top of the repository.
library(FNN)
fat <- read.csv("data/bundle/bodyfat.csv")
x <- scale(fat[, c("age", "weight", "neck", "abdomen")])
y <- fat$brozek
others <- get.knn(x, 10)
near <- cbind(seq_along(y), others$nn.index[, 1:9])
plane <- function(i) predict(lm(y ~ ., data.frame(y = y, x)[near[i, ], ]), data.frame(x)[i, ])
answers <- list(
  mean = knn.reg(x, x, y, k = 10)$pred,
  median = apply(near, 1, function(rows) median(y[rows])),
  variance = apply(near, 1, function(rows) var(y[rows])),
  linear = unname(sapply(seq_along(y), plane)),
  left_out = knn.reg(x, y = y, k = 10)$pred,
  errors = sapply(1:15, function(k) knn.reg(x, y = y, k = k)$PRESS / length(y)),
  radii = others$nn.dist[, 10]
)
jsonlite::write_json(answers, "tests/r/knn.json", digits = 12)
