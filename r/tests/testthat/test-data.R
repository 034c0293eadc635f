rows <- simulated_rows()

test_that("columns of every common type are read as lm() reads them", {
  rows$count <- replace(rows$firm, 3, NA)
  rows$flag <- replace(rows$years > 1, 5, NA)
  rows$level <- factor(replace(rows$group, 7, NA), c("c", "unused", "a", "b"))
  rows$day <- as.Date("2020-01-01") + seq_len(nrow(rows))
  rows$gap <- as.difftime(rows$years, units = "days")
  rows$scaled <- scale(rows$x)
  rows$`odd name` <- rows$years^2
  expect_like_lm(skewfit(y ~ count + flag + level + day + gap + scaled + `odd name`, rows))
  expect_like_lm(skewfit(y ~ x * group, tibble::as_tibble(rows)))
  expect_like_lm(skewfit(y ~ x, as.list(rows)))
  expect_like_lm(skewfit(y ~ x, list2env(rows)))
  expect_equal(coef(skewfit(y ~ x, as.matrix(rows[c("x", "y")]))), coef(skewfit(y ~ x, rows)))
})

test_that("an ordered factor keeps its order, with treatment contrasts", {
  rows$size <- ordered(rows$group, c("c", "a", "b"))
  fit <- skewfit(y ~ size, rows, subset = size > "c")
  expect_named(fit$coef, c("(Intercept)", "sizeb"))
  expect_equal(fitted(fit), fitted(lm(y ~ size, rows, subset = size > "c")))
})

test_that("text means the same in any encoding", {
  latin1 <- iconv("caf\u00e9", "UTF-8", "latin1")
  rows$place <- rep(c("bar", "caf\u00e9", latin1, "\u6771\u4eac"), length.out = nrow(rows))
  fit <- skewfit(y ~ place, rows)
  expect_named(fit$coef, c("(Intercept)", "placecaf\u00e9", "place\u6771\u4eac"))
  expect_equal(predict(fit, list(place = latin1))[[1]], sum(fit$coef[1:2]))
  rows$place[1] <- `Encoding<-`("caf\xe9", "UTF-8")
  expect_input_error(skewfit(y ~ place, rows), "not valid in its encoding")
})

test_that("variables come from the formula's environment", {
  outside <- rows$years
  shift <- -1 / 3
  degree <- 2L
  knots <- c(-0.5, 0.7)
  kept <- c("a", "c")
  expect_like_lm(skewfit(y ~ x + outside, rows))
  expect_like_lm(skewfit(rows$y ~ rows$x + rows[["years"]]))
  expect_like_lm(skewfit(y ~ I((x - shift)^2) + poly(years, degree) + I(pi * firm), rows))
  expect_like_lm(skewfit(y ~ splines::ns(x, knots = knots) + I(group %in% kept), rows))
  made_elsewhere <- local({
    hidden <- rows$x
    y ~ hidden
  })
  expect_like_lm(skewfit(made_elsewhere, rows))
  short <- 1:3
  expect_input_error(skewfit(y ~ short, rows), "'short' has 3 rows")
  expect_input_error(skewfit(y ~ yeers, rows), "years")
})

test_that("subset and na.action work as in lm()", {
  rows$x[c(2, 50)] <- NA
  row.names(rows) <- paste0("r", seq_len(nrow(rows)))
  limit <- 0.8
  expect_like_lm(skewfit(y ~ x, rows, subset = years > limit))
  expect_like_lm(skewfit(y ~ x, rows, subset = years > median(years), na.action = na.exclude))
  expect_like_lm(skewfit(y ~ x, rows, na.action = "na.exclude"))
  expect_like_lm(skewfit(y ~ x, rows, subset = -(3:20)))
  expect_like_lm(skewfit(y ~ x, rows, subset = c(TRUE, FALSE)))
  expect_like_lm(skewfit(y ~ x, rows, subset = c(60:3, 7, 7)))
  expect_like_lm(skewfit(y ~ x, rows, subset = paste0("r", 1:30)))
  expect_like_lm(skewfit(y ~ ., rows[c("y", "x", "years")], subset = years > 1))
  expect_error(skewfit(y ~ x, rows, na.action = na.fail), "missing values")
  expect_like_lm(skewfit(y ~ x, rows, subset = !is.na(x), na.action = na.fail))
  fill <- function(frame) replace(frame, is.na(frame), 0)
  expect_like_lm(skewfit(y ~ x, rows, na.action = fill))
  expect_equal(nobs(skewfit(y ~ years, rows, subset = "years > 1")), sum(rows$years > 1))
})

test_that("an option takes a column by name, as text, as a formula or as values", {
  fit <- function(...) skewfit(cost ~ x, rows, "tweedie", fixed = c(power = 1.5), ...)
  named <- fit(exposure = "years", cluster = "firm")
  for (same in list(
    fit(exposure = years, cluster = firm), fit(exposure = ~years, cluster = ~firm),
    fit(exposure = rows$years, cluster = rows$firm), fit(exposure = 1 * years, cluster = list(firm))
  )) {
    expect_identical(vcov(same), vcov(named))
  }
  rows$month <- seq_len(nrow(rows)) %% 40
  two_ways <- rows[c("firm", "month")]
  expect_identical(vcov(fit(cluster = ~ firm + month)), vcov(fit(cluster = two_ways)))

  new <- data.frame(x = 0, years = c(0.1, 3))
  expected <- predict(named, new, quantiles = 0.9)
  expect_identical(predict(fit(exposure = 1 * years), new, quantiles = 0.9), expected)
  by_values <- fit(exposure = rows$years)
  expect_identical(predict(by_values, new, quantiles = 0.9, exposure = years), expected)
  expect_input_error(predict(by_values, new, quantiles = 0.9), "exposure")
  expect_input_error(predict(named, new, exposure = 2),
                     "only for a fit that was given it as values")
})

test_that("a plain sample is a vector, a series or a frame of one column", {
  fit <- skewfit(rows$y, family = "t", fixed = list(df = 4))
  expect_identical(fit$params, skewfit(y ~ 1, rows, "t", fixed = c(df = 4))$params)
  expect_identical(fit$params, skewfit(ts(rows$y), family = "t", fixed = c(df = 4))$params)
  expect_identical(fit$params, skewfit(rows["y"], family = "t", fixed = c(df = 4))$params)
  expect_equal(skewfit(1:3, counts = c(1, 1, 2))$params[["loc"]], 9 / 4)
})

test_that("errors name the invalid input", {
  expect_input_error(skewfit(y ~ x, rows, family = "gtll"), "did you mean 'gtl'")
  expect_input_error(skewfit(y ~ x, rows, weights = years), "counts.*exposure")
  expect_input_error(skewfit(y ~ x, rows, sede = 1), "seed")
  expect_input_error(skewfit(y ~ x, rows, seed = -1), "seed must be a whole number")
  expect_input_error(skewfit(y ~ x, rows, keep_data = NA), "keep_data must be TRUE or FALSE")
  expect_input_error(skewfit(y ~ x, rows, "t", fixed = 4), "a name for each value")
  expect_input_error(skewfit(y ~ x, rows, "t", 4), "needs its name")
  expect_input_error(skewfit(rows$y, "t"), "options go by name")
  expect_input_error(skewfit(y ~ x, rows[0, ]), "no rows")
  expect_input_error(skewfit(y ~ x, cbind(rows, x = 1)), "two columns|more than one")
  rows$wide <- cbind(rows$x, rows$x)
  rows$nested <- as.list(rows$x)
  expect_input_error(skewfit(y ~ wide, rows), "'wide' is a matrix")
  expect_input_error(skewfit(y ~ nested, rows), "'nested' is of type list")
  expect_input_error(estimates(lm(y ~ x, rows)), "a fitted model is needed")
})

test_that("numbers stored as text warn, unless the column is a factor", {
  rows <- data.frame(y = sin(1:30), unit_count = c("1", "2", "tbc", rep(3:1, 9)))
  expect_warning(skewfit(y ~ unit_count, rows), "'tbc' in row 3", class = "skewfit_warning")
  expect_no_warning(skewfit(y ~ factor(unit_count), rows))
  expect_no_warning(skewfit(y ~ unit_count, transform(rows, unit_count = factor(unit_count))))
})

test_that("a new difftime must be in the units that were fitted", {
  fit <- skewfit(y ~ wait, list(y = sin(1:30), wait = as.difftime(1:30, units = "days")))
  expect_input_error(predict(fit, list(wait = as.difftime(1, units = "hours"))), "in hours")
})

test_that("integer64 is read without its package, and never rounded", {
  from_halves <- function(low, high) {
    bytes <- writeBin(c(rbind(low, high)), raw(), endian = "little")
    structure(readBin(bytes, "double", length(low), endian = "little"), class = "integer64")
  }
  expect_equal(skewfit(from_halves(c(1L, 2L, 6L), 0L))$loglik, skewfit(c(1, 2, 6))$loglik)
  expect_input_error(skewfit(from_halves(1:3, 1073741824L)), "more digits")
})
