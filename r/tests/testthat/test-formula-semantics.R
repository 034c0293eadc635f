rows <- simulated_rows()
new_rows <- transform(rows[seq(2, 60, by = 3), ], x = x / 2)

# Compares the fit, its design and its predictions with those of lm().
expect_same_model <- function(formula, data = rows, newdata = new_rows) {
  actual <- skewfit(formula, data)
  # R 4.2 warns about its own variable list for some formulas with a dot.
  expected <- suppressWarnings(lm(formula, data))
  testthat::expect_equal(unname(actual$coef), unname(coef(expected)), tolerance = 1e-7)
  testthat::expect_equal(model.matrix(actual), model.matrix(expected), ignore_attr = TRUE)
  testthat::expect_equal(attr(model.matrix(actual), "assign"), expected$assign)
  if (!is.null(newdata)) {
    testthat::expect_equal(predict(actual, newdata), predict(expected, newdata), tolerance = 1e-7)
  }
}

test_that("the dot stands for columns of the data only", {
  data <- rows[c("y", "x", "group")]
  income <- rows$years
  response <- rows$cost
  for (formula in list(
    y ~ . + offset(log(income)), y ~ .^2 + log(income), y ~ income + ., y ~ .:income,
    y ~ . - x, response ~ ., scale(y) ~ ., y ~ . + tanh(x)
  )) {
    expect_same_model(formula, data, newdata = NULL)
  }
  expect_named(skewfit(y ~ ., data, subset = ~ income > 1)$coef, names(coef(lm(y ~ ., data))))
  expect_identical(
    coef(skewfit(y ~ log(income), data[1:2], formulas = list(scale = ~.))),
    coef(skewfit(y ~ log(income), data[1:2], formulas = list(scale = ~x)))
  )
  expect_input_error(skewfit(response ~ .), "data must be")
})

test_that("the dot means the same in every model", {
  data <- rows[c("y", "x")]
  income <- rows$years
  is_kept <- rows$firm > 2
  fit_models <- function(formula) {
    choices <- transform(data, y = y > 1)
    list(
      binary(formula, choices, subset = is_kept), ar_regression(formula, data),
      compare(formula, data, "normal", subset = is_kept)$best,
      fit_each(data, formula, by = rows$group, subset = is_kept)$fits[[1]]
    )
  }
  expect_identical(
    lapply(fit_models(y ~ . + log(income)), coef), lapply(fit_models(y ~ x + log(income)), coef)
  )
  noisy <- income + sin(seq_along(income))
  expect_identical(
    coef(iv(y ~ x + noisy, ~ . + income, data)), coef(iv(y ~ x + noisy, ~ x + income, data))
  )
})

test_that("constants from the environment keep their value and precedence", {
  m <- -2
  settings <- list(power = 2, cuts = c(-1, 0.5))
  order <- c("c", "a", "b")
  for (formula in list(
    y ~ I(m^2 * x), y ~ I(years^m), y ~ I(x - m), y ~ I(m %% 3 * x), y ~ I(-m^2 * x),
    eval(bquote(y ~ I(.(m)^2 * x))), y ~ poly(x, settings$power + 1), y ~ factor(group, order),
    y ~ splines::ns(x, knots = settings$cuts / 2), y ~ I(firm %in% seq(1, 25, by = 2)),
    y ~ splines::ns(x, knots = quantile(rows$x, 1:2 / 3)), y ~ I(x > median(rows$x))
  )) {
    expect_same_model(formula)
  }
})

test_that("a constant is not a term", {
  k <- 0
  expect_input_error(skewfit(y ~ x + k, rows), "'k' has 1 row")
  expect_equal(nobs(skewfit(y ~ x, rows, subset = ~ x + k > 0)), sum(rows$x > 0))
})

test_that("the environment masks built-in constants and functions", {
  local({
    pi <- rows$years
    expect_same_model(y ~ x + offset(log(pi)), newdata = transform(new_rows, pi = years))
  })
  local({
    pi <- 3
    assign("T", 10)
    log <- function(x) x^2
    expect_same_model(as.formula("y ~ I(pi * x) + I(firm / T) + log(years)"))
  })
  expect_named(skewfit(y ~ I(pi * x), rows)$coef, c("(Intercept)", "I(pi * x)"))
})

test_that("R evaluates the functions that the core lacks", {
  shrink <- function(values, by) values / (by + abs(values))
  rows$matrix <- cbind(rows$x, rows$years)
  for (formula in list(
    y ~ scale(x), y ~ tanh(x):group, y ~ cut(years, c(0, 1, 1.5, 2)), y ~ shrink(x, 2),
    y ~ interaction(group, years > 1), y ~ factor(group, labels = c("p", "q", "r")),
    y ~ as.numeric(factor(group)), y ~ matrix[, 2], y ~ pmax(x, 0, na.rm = TRUE), rank(y) ~ x
  )) {
    expect_same_model(formula, rows, rows[1:40, ])
  }
  expect_same_model(y ~ I(x * 1:200), newdata = NULL)
  fit <- skewfit(y ~ I(x - mean(x)), rows)
  expect_equal(predict(fit, rows[1:5, ]), fitted(lm(y ~ I(x - mean(x)), rows))[1:5])
  expect_equal(
    nobs(skewfit(y ~ x, rows, subset = ~ grepl("[ab]", group))), sum(rows$group != "c")
  )
  data <- rows[c("y", "x", "years")]
  smaller <- update(skewfit(y ~ . - x + scale(x), data), ~ . - years)
  expect_equal(fitted(smaller), fitted(lm(y ~ x, data)))
  expect_input_error(skewfit(y ~ scale(xx), rows), "cannot evaluate 'scale\\(xx\\)'")
  expect_input_error(skewfit(y ~ lgo(x), rows), "unknown function 'lgo'")
})

test_that("a fit keeps the values that variables had", {
  k <- 2
  fit <- skewfit(cost ~ I(years^k) + tanh(k * x), rows, "tweedie",
    fixed = c(power = 1.5), exposure = k * years
  )
  expected <- list(predict(fit, new_rows, quantiles = 0.9), model.matrix(fit, new_rows))
  k <- 3
  actual <- list(predict(fit, new_rows, quantiles = 0.9), model.matrix(fit, new_rows))
  expect_identical(actual, expected)
  expect_equal(model.matrix(fit)[, 2], rows$years^2, ignore_attr = TRUE)
})

test_that("the columns of a fit mask the environment", {
  fit <- skewfit(y ~ x + group, rows)
  group <- "a"
  expect_identical(balance(fit, by = ~group), balance(fit, by = "group"))
})

test_that("two formulas cannot give one name different values", {
  make_formula <- function(z) ~z
  z <- rows$x
  expect_input_error(
    skewfit(y ~ z, rows, formulas = list(scale = make_formula(rows$years))), "different values"
  )
})

test_that("model.matrix() times the coefficients is the linear predictor", {
  rows$count <- 1 + rows$firm %% 4
  fit <- skewfit(y ~ poly(x, 2) * group, rows, counts = count, formulas = list(scale = ~years))
  expect_equal(drop(model.matrix(fit) %*% fit$coef), fitted(fit))
  expect_equal(drop(model.matrix(fit, new_rows) %*% fit$coef), predict(fit, new_rows))

  rows$works <- rows$x + rows$years + sin(seq_along(rows$x)) > 1
  choice <- binary(works ~ x + group, rows)
  expect_equal(plogis(drop(model.matrix(choice) %*% choice$coef)), fitted(choice))
  for (fit in list(
    skewfit(y ~ 1, rows), ar_regression(y ~ x, rows), iv(y ~ x, ~ I(x^3), rows),
    selection(y ~ x + group, works ~ x + years, rows)
  )) {
    expect_identical(dimnames(model.matrix(fit)), list(row.names(rows), names(fit$coef)))
  }
})

test_that("model.matrix() tells the fitted rows from new ones", {
  rows$y[3] <- NA
  rows$x[5] <- NA
  fit <- skewfit(y ~ poly(years, 2) + x, rows, subset = "firm > 5")
  expect_identical(model.matrix(fit, rows), model.matrix(fit))
  reversed <- model.matrix(fit, rows[rev(seq_len(nrow(rows))), ])
  expect_identical(reversed[, ], model.matrix(fit)[rev(seq_len(nobs(fit))), ])
  expect_identical(rownames(model.matrix(fit, rows[1:6, ])), c("1", "2", "3", "4", "6"))
})

test_that("anova() treats fixed coefficients as offsets", {
  compute_chisq <- function(small, large) {
    2 * as.numeric(logLik(lm(large, rows)) - logLik(lm(small, rows)))
  }
  for (formula in list(y ~ years + x, y ~ x + years)) {
    table <- anova(skewfit(formula, rows, fixed = c(years = 0.3)))
    expect_identical(rownames(table), c("NULL", "x"))
    expect_equal(table$Chisq[2], compute_chisq(I(y - 0.3 * years) ~ 1, I(y - 0.3 * years) ~ x))
  }
  table <- anova(skewfit(y ~ 0 + x + group, rows, fixed = c(groupb = 2)))
  rows$rest <- rows$y - 2 * (rows$group == "b")
  rows$ac <- outer(rows$group, c("a", "c"), "==") + 0
  expect_equal(table$Df, c(NA, 1, 2))
  expect_equal(table$Chisq[-1], c(
    compute_chisq(rest ~ 0, rest ~ 0 + x), compute_chisq(rest ~ 0 + x, rest ~ 0 + x + ac)
  ))
})

test_that("deviance() is -2 times the log-likelihood", {
  expect_equal(deviance(binary(I(y > 1) ~ x, rows)), deviance(glm(y > 1 ~ x, binomial, rows)))
  expect_equal(deviance(skewfit(y ~ x, rows)), -2 * as.numeric(logLik(lm(y ~ x, rows))))
})
