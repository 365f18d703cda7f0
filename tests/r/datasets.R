# What R reads from each shipped file, and one of each kind of R data file for the readers.
# Run from the top of the repository: Rscript tests/r/datasets.R
describe <- function(file) {
  table <- read.csv(file, na.strings = c("NA", ""))
  # Weighting by the row number makes the sum depend on the order.
  weighted <- function(x) {
    sum(seq_along(x) * as.numeric(if (is.character(x)) nchar(x) else x), na.rm = TRUE)
  }
  list(sums = unname(sapply(table, weighted)), missing = unname(colSums(is.na(table))))
}
saved <- function(object) {
  file <- tempfile()
  save(object, file = file, version = 2)
  jsonlite::base64_enc(readBin(file, "raw", file.size(file)))
}
files <- list.files("data/bundle", full.names = TRUE)
frame <- data.frame(
  whole = c(3L, 1L, 2L), gaps = c(1L, NA, 3L), real = c(0.5, NA, 2),
  text = c("NA", NA, ""), group = factor(c("b", NA, "a"), levels = c("b", "a")),
  code = factor(c(7, 2, 7)), row.names = c("x", "y", "z")
)
documents <- list(A = c("one", "two"), B = "three", A = c("", "four"))
jsonlite::write_json(
  list(bundle = setNames(lapply(files, describe), basename(files)),
       frame = saved(frame), documents = saved(documents)),
  "tests/r/datasets.json", digits = NA, auto_unbox = TRUE, pretty = TRUE
)
