rows <- simulated_rows()
rows$x[4] <- NA
rows$flag <- rows$years > 1
fit <- skewfit(y ~ x + group + flag, rows, "est", subset = firm > 3, na.action = na.exclude)

test_that("a fit survives saveRDS and a new session, with its rows", {
  answers <- quote(list(residuals(fit), vcov(fit), predict(fit), profile(fit, "x", points = 3)))
  path <- tempfile()
  saveRDS(list(fit = fit, answers = eval(answers)), path)
  output <- in_new_session(bquote(with(readRDS(.(path)), cat(identical(.(answers), answers)))))
  expect_identical(output, "TRUE")
  expect_identical(model.frame(unserialize(serialize(fit, NULL))), model.frame(fit))
  expect_input_error(coef(unserialize(serialize(fit, NULL, version = 2))), "version 3")
})

test_that("a saved model has no data until they are reattached", {
  path <- tempfile(fileext = ".json")
  save_model(fit, path)
  loaded <- load_model(path)
  expect_identical(predict(loaded, rows), predict(fit, rows))
  expect_input_error(residuals(loaded), "rows")
  expect_equal(residuals(with_data(loaded, rows, subset = firm > 3)), c(na.omit(residuals(fit))))
  expect_identical(residuals(with_data(update(fit, keep_data = FALSE), rows)), residuals(fit))
  expect_input_error(load_model(tempfile()), "cannot read")
})

test_that("a long job can be interrupted, and the session goes on", {
  outcome <- in_new_session(quote({
    y <- skewfit::rest(2000, skew = 0.3, df = 4)
    system(paste("(sleep 0.3; kill -INT", Sys.getpid(), ")"), wait = FALSE)
    cat(tryCatch(
      skewfit::skewfit(y, family = "est", se = "bootstrap", replicates = 1e5, threads = 2)$status,
      interrupt = function(condition) "interrupted"
    ), skewfit::skewfit(y)$status)
  }))
  expect_identical(outcome, "interrupted converged")
})

test_that("R errors propagate through the compiled code", {
  registerS3method("as.double", "unreadable", function(x, ...) stop("cannot be read"))
  unreadable <- list(y = structure(c(1, 2, 4), class = "unreadable"))
  for (attempt in 1:3) {
    expect_error(skewfit(y ~ 1, unreadable), "cannot be read")
  }
})

test_that("every value is protected from R's garbage collector", {
  small <- rows[1:12, ]
  expected <- .Call(C_estimates, .Call(C_fit, small, "y ~ group", list(), FALSE), 0.95)
  gctorture2(step = 20)
  on.exit(gctorture(FALSE))
  found <- .Call(C_estimates, .Call(C_fit, small, "y ~ group", list(), FALSE), 0.95)
  gctorture(FALSE)
  expect_identical(found, expected)
})
