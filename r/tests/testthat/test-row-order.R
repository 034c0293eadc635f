make_daily_data <- function() {
  set.seed(1)
  data.frame(day = as.Date("2021-01-01") + 0:59, y = rnorm(60))
}

test_that("Newey-West errors reject an unsorted date column", {
  data <- make_daily_data()
  expect_equal(vcov(skewfit(y ~ 1, data, se = "newey-west")),
               vcov(skewfit(y ~ 1, data["y"], se = "newey-west")))
  shuffled <- data[sample(60), ]
  for (convert in list(identity, as.POSIXct, as.POSIXlt, format)) {
    shuffled$day <- convert(data$day[as.integer(row.names(shuffled))])
    expect_error(skewfit(y ~ 1, shuffled, se = "newey-west"), "dates in 'day' are not sorted")
  }
})

test_that("row names that are dates are checked as an index", {
  data <- make_daily_data()
  labelled <- data.frame(y = data$y, row.names = format(data$day))
  expect_s3_class(ar_regression(y ~ 1, labelled), "skewfit")
  reversed <- labelled[60:1, , drop = FALSE]
  expect_error(ar_regression(y ~ 1, reversed), "must increase")
  expect_error(skewfit(y ~ 1, reversed, se = "newey-west"), "must increase")
  expect_error(with_errors(skewfit(y ~ 1, reversed), "newey-west"), "must increase")
})

test_that("invalid text that the model does not use is no error", {
  data <- data.frame(y = make_daily_data()$y, note = "a\xff", row.names = c("a\xff", 2:60))
  expect_s3_class(skewfit(y ~ 1, data, se = "newey-west"), "skewfit")
})
