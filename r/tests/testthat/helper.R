# Simulated rows, with a skewed response y and a zero-mass response cost.
simulated_rows <- function(n = 200) {
  set.seed(1)
  rows <- data.frame(
    x = rnorm(n), group = sample(c("a", "b", "c"), n, replace = TRUE), years = runif(n, 0.5, 2),
    firm = sample(25, n, replace = TRUE)
  )
  rows$y <- 1 + 2 * rows$x + (rows$group == "b") + rest(n, skew = -0.3, df = 5)
  rows$cost <- rtweedie(n, mean = exp(rows$x / 2), dispersion = 2 / rows$years, power = 1.5)
  rows
}

expect_input_error <- function(code, pattern) {
  testthat::expect_error(code, pattern, class = "skewfit_input_error")
}

# Least squares is maximum likelihood for normal errors, so lm() is the reference for the same call.
expect_like_lm <- function(call) {
  call <- substitute(call)
  actual <- eval.parent(call)
  call[[1]] <- quote(stats::lm)
  expected <- eval.parent(call)
  testthat::expect_equal(unname(actual$coef), unname(coef(expected)), tolerance = 1e-7)
  testthat::expect_equal(fitted(actual), fitted(expected), tolerance = 1e-7)
  testthat::expect_equal(predict(actual), predict(expected), tolerance = 1e-7)
  testthat::expect_equal(residuals(actual), residuals(expected), tolerance = 1e-7)
  testthat::expect_equal(na.action(actual), na.action(expected))
}

# The output of code that runs in a session of its own.
in_new_session <- function(code, env = character()) {
  script <- tempfile(fileext = ".R")
  writeLines(c(deparse(call(".libPaths", .libPaths())), deparse(code)), script)
  system2(file.path(R.home("bin"), "Rscript"), c("--vanilla", script),
    stdout = TRUE, stderr = TRUE, env = c("R_TESTS=", env), timeout = 120
  )
}
