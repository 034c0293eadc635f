returns <- data.frame(ret = 100 * diff(log(c(EuStockMarkets[1:801, "FTSE"]))))
returns$day <- as.Date("2020-01-01") + seq_len(800)
fit <- garch(ret ~ 1, returns, "t", index = day)

test_that("a GARCH fit has the methods of any other, and dates label its rows", {
  series <- fitted_series(fit)
  expect_identical(series$index, returns$day)
  expect_equal(unname(residuals(fit)), returns$ret - series$mean)
  expect_equal(unname(coef(garch(returns$ret, family = "t"))), unname(coef(fit)))
  expect_length(predict(fit, horizon = 3, quantiles = 0.05)$quantile_0.05, 3)
  expect_equal(anova(fit, update(fit, gjr = TRUE))$Df, c(NA, 1))
  expect_identical(risk(unserialize(serialize(fit, NULL))), risk(fit))
  expect_identical(fitted_series(with_data(update(fit, keep_data = FALSE), returns)), series)
  expect_input_error(garch(replace(returns$ret, 9, NA)), "row 9")
})

test_that("value at risk is the forecast's quantile, in a backtest too", {
  expect_equal(risk(fit, levels = 0.05)$var, predict(fit, quantiles = 0.05)$quantile_0.05)
  expect_warning(last <- backtest(ret ~ 1, returns, "t", window = 799, levels = 0.05),
                 "low power")
  expect_equal(last$days$var_0.05, risk(update(fit, subset = 1:799), levels = 0.05)$var)
})

test_that("lag orders are compared on the same rows, in any unit", {
  fit_orders <- function(y) lapply(1:2, function(order) ar_regression(y, ar = order))
  feet <- fit_orders(c(LakeHuron))
  inches <- fit_orders(12 * c(LakeHuron))
  expect_equal(diff(AIC(feet[[1]], feet[[2]])$AIC), diff(vapply(inches, AIC, 0)))
  expect_equal(diff(BIC(feet[[1]], feet[[2]])$BIC), diff(vapply(inches, BIC, 0)))
  lagged <- embed(c(LakeHuron), 3)
  gain <- logLik(lm(lagged[, 1] ~ lagged[, 2:3])) - logLik(lm(lagged[, 1] ~ lagged[, 2]))
  expect_equal(anova(feet[[1]], feet[[2]])$Chisq[2], 2 * c(gain), tolerance = 1e-6)
  expect_input_error(anova(update(fit, order = c(2, 0)), update(fit, gjr = TRUE)), "not nested")
})

test_that("autoregressions agree with least squares", {
  lagged <- embed(c(LakeHuron), 2)
  slope <- coef(lm(lagged[, 1] ~ lagged[, 2]))[[2]]
  expect_equal(coef(ar_regression(LakeHuron))[[2]], slope, tolerance = 1e-6)
  trend <- ar_regression(level ~ year, list(level = c(LakeHuron), year = 1:98))
  expect_equal(nrow(risk(trend, list(year = 99:100), levels = 0.05, paths = 1000)), 2)

  lagged <- embed(log10(c(lynx)), 3)
  linear <- partially_linear_ar(~ log10(lynx), family = "normal", adjust = "none")
  slope <- coef(lm(lagged[, 1] ~ lagged[, 2:3]))[[2]]
  expect_equal(linear$params[["beta"]], slope, tolerance = 1e-6)
})
