round_trip <- function(fit, save, load) {
  path <- tempfile()
  on.exit(unlink(path))
  save(fit, path)
  load(path)
}

list_stored_fits <- function(fit) {
  list(fit, round_trip(fit, saveRDS, readRDS), round_trip(fit, save_model, load_model))
}

test_that("permuted rows give the same errors and residuals, and other rows are an error", {
  rows <- simulated_rows()
  rows$x[c(3, 50)] <- NA
  models <- list(
    function(...) skewfit(y ~ x + group, rows, ...),
    function(...) skewfit(cost ~ x, rows, "tweedie", exposure = "years", ...),
    function(...) binary(I(cost > 0) ~ x, rows, ...)
  )
  for (fit_model in models) {
    expected <- fit_model(cluster = "firm")
    for (fit in c(list_stored_fits(fit_model()), list(fit_model(keep_data = FALSE)))) {
      permuted <- rows[sample(nrow(rows)), ]
      unnamed <- data.frame(permuted, row.names = NULL)
      for (given in list(permuted, unnamed)) {
        actual <- with_errors(fit, cluster = firm, data = given)
        expect_equal(vcov(actual), vcov(expected), tolerance = 1e-5)
      }
      actual <- residuals(with_data(fit, permuted))
      expect_identical(names(actual), row.names(na.omit(permuted)))
      expect_equal(actual[names(residuals(expected))], residuals(expected))

      mispaired <- transform(rows, x = rev(x))
      expect_input_error(with_data(fit, mispaired), "not the rows")
      expect_input_error(with_errors(fit, cluster = firm, data = mispaired), "not the rows")
    }
  }
})

test_that("rows with dates and times are recognised after they are stored", {
  rows <- simulated_rows()
  rows$day <- as.Date("2021-01-01") + rows$firm
  rows$time <- as.POSIXct("2021-03-27 10:00:00", tz = "Europe/Paris") + 1e5 * rows$years
  rows$text <- format(rows$day)
  original <- skewfit(y ~ day + time, rows, cluster = text)
  for (fit in list_stored_fits(original)) {
    expect_equal(rev(residuals(with_data(fit, rows[200:1, ]))), residuals(original))
  }
})

test_that("tied rows are paired by row name, and never guessed", {
  rows <- transform(simulated_rows(), claimed = cost > 0)
  fit <- binary(claimed ~ group, rows)
  expected <- vcov(binary(claimed ~ group, rows, cluster = firm))
  sorted <- rows[order(rows$firm), ]
  expect_equal(vcov(with_errors(fit, cluster = firm, data = sorted)), expected)
  expect_equal(vcov(with_errors(fit, cluster = firm, data = sorted["firm"])), expected)
  row.names(sorted) <- NULL
  expect_input_error(with_errors(fit, cluster = firm, data = sorted), "a different 'firm'")
})

test_that("balance totals a holdout", {
  rows <- simulated_rows(400)
  holdout <- rows[201:400, ]
  fit <- skewfit(cost ~ x, rows[1:200, ], "tweedie", exposure = 2 * years)
  totals <- tail(balance(fit, "group", data = holdout), 1)
  expect_equal(totals$actual, sum(2 * holdout$years * holdout$cost))
  expect_equal(totals$expected, sum(2 * holdout$years * predict(fit, holdout)))
  loaded <- round_trip(fit, save_model, load_model)
  expect_equal(tail(balance(loaded, "group", holdout, exposure = 2 * years), 1), totals)
})

test_that("a series forecasts from a later window, and row names restore its order", {
  rows <- simulated_rows(300)
  original <- ar_regression(y ~ 1, rows[1:200, ])
  loc <- coef(original)[["loc"]]
  expected <- loc + coef(original)[["phi"]] * (rows$y[300] - loc)
  for (fit in list_stored_fits(original)) {
    window <- round_trip(with_data(fit, rows[201:300, ]), saveRDS, readRDS)
    expect_equal(unname(predict(window)), expected)
    expect_identical(names(residuals(window)), as.character(202:300))
    expect_equal(residuals(with_data(fit, rows[sample(200), ])), residuals(original))
    expect_input_error(with_data(fit, data.frame(y = rows$y[200:1])), "another order")
  }
})

test_that("missing values are judged after evaluation, as lm() does", {
  rows <- simulated_rows()
  rows$x[seq(1, 200, 4)] <- NA
  expect_like_lm(skewfit(y ~ is.na(x) + ifelse(is.na(x), 0, x), rows))
  expect_like_lm(skewfit(y ~ I(x > 0 | years > 1), rows, na.action = na.exclude))
  expect_like_lm(skewfit(y ~ ifelse(years > 1.5, NA, years), rows))
})
