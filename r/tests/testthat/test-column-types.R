rows <- simulated_rows()
rows$day <- as.Date("2020-01-01") + seq_len(nrow(rows))
# Hourly across the end of daylight saving time, when one hour of the clock occurs twice.
rows$time <- as.POSIXct("2020-10-30", tz = "America/New_York") + 3600 * seq_len(nrow(rows))

make_labelled <- function(values, labels, ...) {
  classes <- c(if (...length() > 0) "haven_labelled_spss", "haven_labelled", "vctrs_vctr")
  structure(values, labels = labels, ..., class = c(classes, typeof(values)))
}

make_idate <- function(days) structure(as.integer(days), class = c("IDate", "Date"))

test_that("dates are terms as in lm()", {
  expect_like_lm(skewfit(y ~ day, rows))
  expect_like_lm(skewfit(y ~ time, rows))
  expect_like_lm(skewfit(y ~ as.numeric(day - as.Date("2020-03-01")) + months(day), rows))
  start <- rows$day[50]
  expect_like_lm(skewfit(y ~ I(day > start) + I(pmax(day - start, 0)), rows))
  delay <- as.difftime(2, units = "weeks")
  origin <- rows$time[1] - 1e6
  expect_like_lm(skewfit(y ~ I(day > start + delay) + I(day - start > 2 * delay), rows))
  expect_like_lm(skewfit(y ~ as.numeric(time - origin), rows))
})

test_that("dates compare with text and with dates from the environment", {
  count_rows <- function(subset, data = rows) nobs(skewfit(y ~ 1, data, subset = subset))
  day_limit <- rows$day[50]
  time_limit <- rows$time[70]
  holidays <- rows$day[c(3, 9)]
  expect_equal(count_rows(~ day <= day_limit), 50)
  expect_equal(count_rows(~ !day %in% holidays), 198)
  expect_equal(count_rows(~ time <= time_limit), 70)
  expect_equal(count_rows(~ time < "2020-11-02"), sum(format(rows$time, "%F") < "2020-11-02"))
  expect_equal(count_rows("day != '2020-01-02'", transform(rows, day = make_idate(day))), 199)
  expect_equal(count_rows(~ time <= time_limit, list(y = rows$y, time = as.POSIXlt(rows$time))), 70)
  expect_input_error(count_rows(~ day > 5), "date")
})

test_that("new data may hold dates in another class", {
  fit <- skewfit(y ~ day, rows)
  expected <- unname(fitted(fit))
  for (day in list(make_idate(rows$day), as.POSIXct(rows$day), format(rows$day))) {
    expect_equal(unname(predict(fit, list(day = day))), expected)
  }
  expect_input_error(predict(fit, list(day = 1)), "fitted to dates")
})

test_that("text is a factor unless date_order is given", {
  rows$text <- format(rows$day[1 + seq_len(nrow(rows)) %% 4], "%d/%m/%Y")
  expect_like_lm(skewfit(y ~ text, rows))
  expect_input_error(skewfit(y ~ x, rows, subset = ~ text < "2020-01-04"), "date_order")
  fit <- skewfit(y ~ text, rows, date_order = "dmy")
  expect_equal(fitted(fit), fitted(lm(y ~ as.Date(text, "%d/%m/%Y"), rows)))
  expect_equal(predict(fit, rows), fitted(fit))
  expect_equal(predict(fit, list(text = "01/03/2020"), date_order = "mdy"), fitted(fit)[1])
})

test_that("dates return with their class and time zone", {
  rows$idate <- make_idate(rows$day)
  fit <- skewfit(y ~ day + I(time > "2020-11-02") + I(idate > "2020-02-02"), rows)
  restored <- unserialize(serialize(fit, NULL))
  for (name in c("day", "time", "idate")) {
    expect_identical(model.frame(restored)[[name]], rows[[name]])
    series <- fitted_series(ar_regression(y ~ x, rows, index = name))
    expect_identical(series$index, tail(rows[[name]], nrow(series)))
  }
  tested <- suppressWarnings(backtest(y ~ 1, rows, window = 198, index = time))
  expect_identical(tested$days$index, tail(rows$time, 2))
  expect_identical(fitted(restored), fitted(fit))
  expect_named(fit_each(rows["y"], by = rows$day[1 + rows$firm %% 2])$fits, format(rows$day[1:2]))
})

test_that("a labelled variable is its codes, and compares with its labels", {
  rows$kids <- rows$firm %% 3L
  labelled <- rows
  labelled$kids <- make_labelled(rows$kids, c(none = 0L, one = 1L, two = 2L))
  for (formula in list(y ~ kids, y ~ factor(kids))) {
    fit <- skewfit(formula, labelled)
    expect_equal(fit$coef, coef(lm(formula, rows)))
    expect_equal(predict(fit, rows), fitted(fit))
  }
  expect_equal(attr(model.frame(fit)$kids, "labels"), c(none = 0, one = 1, two = 2))
  expect_equal(nobs(skewfit(y ~ x, labelled, subset = ~ kids != "two")), sum(rows$kids != 2))
})

test_that("user-defined missing values are missing", {
  cleared <- rows
  cleared$x[1:6] <- NA
  cleared$group[7:8] <- NA
  rows$x <- make_labelled(replace(rows$x, 1:6, c(999, 999, -99, -95, -90, NA)), c(declined = 999),
    na_values = 999, na_range = c(-99, -90)
  )
  rows$group <- make_labelled(replace(rows$group, 7:8, "?"), c(unknown = "?"), na_values = "?")
  for (formula in list(y ~ x + group, y ~ I(x^2), x ~ y)) {
    fit <- skewfit(formula, rows)
    expect_equal(fitted(fit), fitted(lm(formula, cleared)))
    expect_equal(predict(fit, rows), predict(lm(formula, cleared), cleared))
  }
  expect_equal(nobs(skewfit(rows$x)), nrow(rows) - 6)
})
