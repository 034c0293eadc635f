test_that("every family has four functions, which mask nothing and invert each other", {
  shapes <- list(df = 4, power = 1.5, tail = 3, skew = 0.3, slant = 2, alpha = -0.2, delta = 0.1)
  all <- families()
  for (i in seq_along(all$name)) {
    names <- family_parameters(all$name[i])$name
    values <- lapply(setNames(nm = names), function(name) c(shapes[[name]], 1.2)[1])
    run <- function(prefix, ...) {
      do.call(getExportedValue("skewfit", paste0(prefix, all$r_name[i])), c(list(...), values))
    }
    q <- run("q", c(0.6, 0.9))
    expect_equal(run("p", q), c(0.6, 0.9), info = all$name[i])
    expect_equal(run("p", q, lower.tail = FALSE, log.p = TRUE), log(c(0.4, 0.1)))
    expect_equal(run("q", log(c(0.4, 0.1)), lower.tail = FALSE, log.p = TRUE), q)
    expect_equal(integrate(function(x) run("d", x), q[1], q[2])$value, 0.3, tolerance = 1e-5)
    expect_equal(mean(run("r", 4000) <= q[1]), 0.6, tolerance = 0.08)
  }
  standard <- c("base", "stats", "utils", "graphics", "grDevices", "methods")
  taken <- unlist(lapply(standard, getNamespaceExports))
  expect_length(intersect(getNamespaceExports("skewfit"), taken), 0)
})

test_that("arguments recycle, and keep their shape, as in base R", {
  x <- matrix(-2:3, 2, dimnames = list(c("a", "b"), NULL))
  expect_equal(dnormal(x, 1:4, c(1, 2)), dnorm(x, 1:4, c(1, 2)))
  expect_equal(pnormal(1, c(a = 1, b = 2)), pnorm(1, c(a = 1, b = 2)))
  expect_equal(qsf_gamma(0.3, 1:5, scale = 2:3), qgamma(0.3, 1:5, scale = 2:3))
  expect_equal(dsf_t(c(-Inf, 0, TRUE), df = 3, log = TRUE), dt(c(-Inf, 0, 1), 3, log = TRUE))
  expect_identical(dnormal(numeric(), 1:2), numeric())
  expect_identical(pnormal(1:2, scale = numeric()), numeric())
  expect_input_error(dnormal("1"), "must be numeric")
  expect_error(dsf_t(1), "df")
})

test_that("missing values pass through, and bad ones give NaN with a warning", {
  expect_silent(missing <- dnormal(c(NA, NaN, 0, 0), c(0, 0, NA, 0)))
  expect_identical(is.nan(missing), c(FALSE, TRUE, FALSE, FALSE))
  expect_identical(is.na(missing), c(TRUE, TRUE, TRUE, FALSE))
  expect_warning(mixed <- pnormal(1:4, scale = c(1, -1)), "NaNs produced.*scale")
  expect_equal(mixed, c(pnorm(1), NaN, pnorm(3), NaN))
  expect_warning(expect_true(is.nan(qnormal(2))), "NaNs produced")
  expect_warning(expect_true(is.nan(dtweedie(1, 1, 1, power = 0.5))), "NaNs produced")
  expect_warning(expect_identical(is.nan(rnormal(2, scale = c(1, -1))), c(FALSE, TRUE)))
})

test_that("random values follow set.seed", {
  set.seed(7)
  first <- rgtl(5, alpha = 0.1, delta = 0)
  expect_false(any(first == rgtl(5, alpha = 0.1, delta = 0)))
  set.seed(7)
  expect_identical(rgtl(letters[1:5], alpha = 0.1, delta = 0), first)
  expect_equal(round(rnormal(3, c(10, 20), 1e-3)), c(10, 20, 10))
  expect_identical(rnormal(0), numeric())
  expect_input_error(rnormal(-1), "whole number")
})

test_that("a distribution object gives moments and tails", {
  normal <- distribution("normal", loc = 1, scale = 2)
  expect_equal(mean(normal), 1)
  expect_equal(properties(normal, c("sd", "skewness")), data.frame(sd = 2, skewness = 0))
  expect_equal(cdf(normal, quantile(normal, 0.2)), 0.2)
  expect_equal(density(normal, 0), dnorm(0, 1, 2))
  expect_equal(tail_mean(normal, 0.05), 1 - 2 * dnorm(qnorm(0.05)) / 0.05)
  expect_equal(unname(information(normal)), diag(c(1, 2) / 4))
  expect_equal(mass(distribution("tweedie", mean = 1, dispersion = 2, power = 1.5), 0), exp(-1))
  expect_identical(simulate(normal, 3, seed = 1), simulate(normal, 3, seed = 1))
  expect_output(print(normal), "normal distribution")
  expect_input_error(distribution("normal", scale = -1), "scale")
})

test_that("fitdistrplus finds the same maximum with our functions", {
  skip_if_not_installed("fitdistrplus")
  y <- simulated_rows()$y
  # It probes the functions with bad input first, and warns of any that do not behave as R's do.
  warned <- capture_warnings(
    expected <- fitdistrplus::fitdist(y, "esn", start = list(loc = 1, scale = 2, skew = 0))
  )
  expect_true(all(startsWith(warned, "NaNs produced")))
  expect_equal(expected$loglik, skewfit(y, family = "esn")$loglik, tolerance = 1e-6)
})
