rows <- simulated_rows()

test_that("compare ranks whole fits", {
  rows$x[3] <- NA
  candidates <- list("normal", list(family = "est", df = 5), "gamma")
  found <- skewfit::compare(y ~ x + group, rows, candidates, na.action = na.exclude)
  direct <- skewfit(y ~ x + group, rows, "est", fixed = c(df = 5), na.action = na.exclude)
  expect_equal(residuals(found$best), residuals(direct))
  expect_equal(found$table$bic[1], BIC(direct))
  expect_null(found$fits$gamma)
  expect_output(print(found), "est")
})

test_that("fit_each fits columns and groups", {
  by_column <- fit_each(rows[c("x", "y")])
  expect_equal(by_column$fits$y$params[["loc"]], mean(rows$y))
  by_group <- fit_each(rows, y ~ x, by = group)
  expect_equal(fitted(by_group$fits$b), fitted(lm(y ~ x, rows, subset = group == "b")))
  expect_warning(fit_each(rows[c("x", "years")], family = "gamma"), "1 of 2 fits")
})

test_that("goodness of fit gives the distance that ks.test() does", {
  fit <- skewfit(rows$y)
  distance <- ks.test(rows$y, pnorm, fit$params[["loc"]], fit$params[["scale"]])$statistic[[1]]
  expect_equal(goodness_of_fit(fit, replicates = 19)$ks, distance)
})

test_that("studies follow set.seed, unless given a seed", {
  truth <- distribution("gamma", shape = 2)
  run <- function(...) pcs(truth, list(family = "lognormal"), 20, replicates = 100, ...)
  set.seed(1)
  first <- run()
  expect_gt(first$probability, 0.5)
  expect_false(identical(run()$samples, first$samples))
  set.seed(1)
  expect_identical(run(), first)
  expect_identical(run(seed = 2), run(seed = 2))
  expect_gt(sample_size(truth, "lognormal", 0.8, replicates = 100)$n, 10)
})

test_that("a simulation study finds the bias of a contaminated mean", {
  study <- simulation_study(distribution("normal"),
    n = 100, replicates = 200, contamination = 0.1, seed = 1,
    contamination_law = distribution("normal", loc = 10)
  )
  expect_equal(study$table$bias[1], 1, tolerance = 0.1)
  of_model <- simulation_study(skewfit(y ~ x, rows), truth = c(x = 5), replicates = 50, seed = 1)
  expect_equal(of_model$table$mean[2], 5, tolerance = 0.02)
})

test_that("distances between normal distributions have their closed forms", {
  distributions <- list(distribution("normal"), distribution("normal", loc = 2))
  expect_equal(do.call(kl_divergence, distributions), 2)
  expect_equal(do.call(hellinger_distance, distributions), sqrt(1 - exp(-1 / 2)))
})
