rows <- simulated_rows()
normal <- skewfit(y ~ x + group, rows)
least_squares <- lm(y ~ x + group, rows)
skewed <- update(normal, family = "est")
slopes <- names(coef(least_squares))

test_that("the measures of a normal fit are those of lm()", {
  expect_equal(coef(normal)[slopes], coef(least_squares))
  expect_equal(vcov(normal)[slopes, slopes], vcov(least_squares))
  expect_equal(c(AIC(normal), BIC(normal)), c(AIC(least_squares), BIC(least_squares)))
  expect_equal(c(AIC(skewed), BIC(skewed)), c(skewed$aic, skewed$bic))
  expect_equal(nobs(normal), 200)
  expect_equal(confint(normal, slopes, 0.9), confint(least_squares, slopes, 0.9))
  expect_identical(confint(normal, 2), confint(normal, "x"))
  expect_equal(coef(summary(normal))[, "Std. Error"], sqrt(diag(vcov(normal))))
  expect_output(print(skewed), "est regression: y ~ x \\+ group")
  expect_output(print(summary(skewed)), "converged")
  expect_equal(model.frame(normal)$x, rows$x)
})

test_that("update() and anova() compare nested fits", {
  smaller <- update(skewed, . ~ . - group)
  gain <- 2 * (skewed$loglik - smaller$loglik)
  expect_equal(anova(smaller, skewed)$Chisq, c(NA, gain))
  expect_equal(anova(skewed, smaller)$Chisq[2], gain)
  expect_equal(
    log(anova(skewed, smaller)$`Pr(>Chisq)`[2]),
    pf(194 * expm1(gain / 200) / 2, 2, 194, lower.tail = FALSE, log.p = TRUE)
  )
  expect_equal(anova(skewed)["group", "Chisq"], gain)
  expect_output(print(lr_test(smaller, skewed)), "df = 2")
  dotted <- skewfit(y ~ ., rows[c("y", "x", "group")], "est")
  expect_equal(coef(update(dotted, . ~ . - group)), coef(smaller))
})

test_that("tests and intervals agree with each other", {
  z <- coef(summary(skewed))["x", ]
  expect_equal(wald_test(skewed, "x = 2")$statistic[[1]], ((z[[1]] - 2) / z[[2]])^2)
  bounds <- confint(skewed, "skew", method = "profile")
  deviance <- profile(skewed, "skew", values = c(bounds))$deviance
  expect_equal(deviance, rep(200 * log1p(qf(0.95, 1, 194) / 194), 2), tolerance = 1e-3)
  expect_gt(vuong_test(skewed, update(normal, family = "laplace"))$p.value, 0)
  gtl <- update(normal, family = "gtl")
  expect_named(normality_tests(gtl, p_values = "asymptotic"), c("wald", "lr", "lm", "vuong"))
  expect_true(any(vapply(beside_least_squares(gtl), function(column) {
    isTRUE(all.equal(column, unname(coef(least_squares))))
  }, NA)))
  expect_equal(nrow(balance(normal, ~ years > 1, rows)), 3)
})

test_that("predictions have the names of their rows", {
  new <- data.frame(x = c(0, NA), group = "b", row.names = c("one", "two"))
  expect_equal(predict(normal, new), predict(least_squares, new))
  table <- predict(skewed, new, quantiles = 0.9)
  expect_equal(dimnames(table), list(c("one", "two"), c("mean", "quantile_0.9")))
  expect_equal(cdf(fitted_law(skewed, new[1, ]), table[1, 2]), 0.9)
  expect_equal(
    unname(residuals(skewed, "quantile")), qnorm(cdf(fitted_law(skewed), rows$y))
  )
  expect_input_error(predict(normal, new["x"]), "group")
  expect_warning(predict(skewfit(rows$y, family = "t", fixed = c(df = 1))), "medians")
})

test_that("simulate() draws responses, and follows set.seed", {
  set.seed(3)
  draws <- simulate(normal, 2)
  expect_named(draws, c("sim_1", "sim_2"))
  expect_equal(sd(draws$sim_1 - fitted(normal)), normal$params[["scale"]], tolerance = 0.15)
  expect_false(identical(simulate(normal, 2), draws))
  set.seed(3)
  expect_identical(simulate(normal, 2), draws)
})

test_that("an unusable fit reports its status and warns", {
  expect_warning(fit <- skewfit(c(rep(1, 30), 2:6), family = "t"), class = "skewfit_warning")
  expect_identical(fit$status, "degenerate")
})

test_that("sandwich and lmtest work", {
  skip_if_not_installed("sandwich")
  skip_if_not_installed("lmtest")
  expect_equal(sandwich::sandwich(normal)[slopes, slopes], sandwich::sandwich(least_squares))
  clustered <- with_errors(skewed, cluster = firm, data = rows)
  expect_identical(vcov(clustered), vcov(update(skewed, cluster = firm)))
  asymptotic <- update(skewed, cluster = firm, correction = "none")
  expect_equal(sandwich::vcovCL(skewed, cluster = rows$firm), vcov(asymptotic))
  expect_equal(sandwich::vcovCL(skewed, cluster = ~firm), vcov(asymptotic))
  counted <- update(skewed, counts = firm, se = "sandwich", correction = "none")
  expect_equal(sandwich::sandwich(counted), vcov(counted))
  expect_equal(unname(lmtest::coeftest(clustered)["x", ]), unname(coef(summary(clustered))["x", ]))
  expect_equal(lmtest::coefci(clustered), confint(clustered))
  expect_equal(vcov(normal)[slopes, slopes], vcov(least_squares))
  expect_equal(
    vcov(with_errors(normal, se = "sandwich"))[slopes, slopes],
    sandwich::vcovHC(least_squares, "HC2")
  )
  smaller <- update(skewed, . ~ . - group)
  expect_equal(lmtest::lrtest(smaller, skewed)$Chisq, anova(smaller, skewed)$Chisq)
  expect_equal(
    lmtest::waldtest(smaller, skewed)$Chisq[2],
    wald_test(skewed, "groupb = 0", "groupc = 0")$statistic[[1]]
  )
})

test_that("broom's generics work", {
  skip_if_not_installed("generics")
  tidied <- generics::tidy(skewed, conf.int = TRUE)
  expect_equal(tidied$conf.low, unname(confint(skewed)[, 1]))
  expect_equal(generics::glance(skewed)$AIC, AIC(skewed))
  expect_equal(generics::augment(skewed)$.resid, unname(residuals(skewed)))
  expect_equal(generics::augment(skewed, newdata = rows)$.fitted, unname(fitted(skewed)))
  rows$x[2] <- NA
  expect_equal(which(is.na(generics::augment(skewfit(y ~ x, rows), rows)$.fitted)), 2)
})

test_that("anova() allows for clusters", {
  clustered <- skewfit(y ~ x + group, rows, cluster = firm)
  tested <- lr_test(update(clustered, y ~ 1), update(clustered, y ~ x))
  expect_match(tested$method, "Rao-Scott")
  for (fit in list(clustered, with_errors(normal, cluster = firm, data = rows))) {
    expect_identical(log(anova(fit)$`Pr(>Chisq)`[2]), log(tested$p.value))
  }
})

test_that("sigma(), vcovHC() and exponentiated tidy() agree with lm()", {
  actual <- skewfit(y ~ x, rows)
  expected <- lm(y ~ x, rows)
  expect_equal(sigma(actual), sqrt(mean(residuals(expected)^2)))
  expect_input_error(sigma(update(actual, formulas = list(scale = ~x))), "no single")
  for (type in c("HC0", "HC1")) {
    expect_equal(sandwich::vcovHC(actual, type)[1:2, 1:2], sandwich::vcovHC(expected, type))
  }
  expect_input_error(sandwich::vcovHC(actual, "HC3"), "HC1")
  tidied <- generics::tidy(actual, conf.int = TRUE, exponentiate = TRUE)
  expect_equal(tidied$estimate, unname(c(exp(coef(expected)), sigma(actual))))
  expect_equal(tidied$conf.low[2], exp(confint(actual)["x", 1]))
})

test_that("model.matrix() has the columns of the coefficients", {
  curved <- y ~ log(years) + poly(x, 2) + group
  fit <- skewfit(curved, rows)
  expect_equal(model.matrix(fit), model.matrix(lm(curved, rows)))
  expect_identical(colnames(model.matrix(fit)), names(fit$coef))
})

test_that("values that group a fit to a subset need no data", {
  part <- skewfit(y ~ x, rows, subset = years > 1)
  expect_equal(balance(part, rows$group)$actual, balance(part, "group", rows)$actual)
  expect_equal(
    vcov(with_errors(part, "cluster", cluster = seq_len(nrow(rows)) %% 40)),
    vcov(update(part, cluster = seq_len(nrow(rows)) %% 40))
  )
})
