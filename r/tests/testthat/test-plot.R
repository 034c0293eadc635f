rows <- simulated_rows()

test_that("each of the core's plots is drawn on a page, within its own axes", {
  for (fit in list(skewfit(y ~ x, rows, "est"), skewfit(rows$cost, family = "tweedie"))) {
    directory <- tempfile()
    dir.create(directory)
    pdf(file.path(directory, "%02d.pdf"), onefile = FALSE)
    expect_silent(drawn <- plot(fit))
    limits <- grconvertX(0:1, "npc")
    dev.off()
    expect_identical(drawn, plot_data(fit))
    expect_length(list.files(directory), length(drawn))
    expect_equal(limits, drawn[[length(drawn)]]$x$limits)
  }
})

test_that("plots are picked by name or position", {
  fit <- skewfit(rows$y)
  expect_identical(plot_data(fit, 2), plot_data(fit)[2])
  expect_named(plot_data(fit, "qq"), "qq")
  expect_input_error(plot_data(fit, "qqq"), "qq")
})

test_that("fits, comparisons and backtests have plots and reports", {
  pdf(NULL)
  on.exit(dev.off())
  found <- compare(y ~ x, rows, c("normal", "t", "gamma"))
  tested <- suppressWarnings(backtest(diff(log(EuStockMarkets[, 1])), days = 30, levels = 0.05))
  expect_true(all(c("normal", "t") %in% names(plot(found, "worm")[[1]]$layers)))
  expect_match(names(plot(tested, 1)), ":0.05")
  page <- tempfile(fileext = ".html")
  for (object in list(found$best, found, tested)) {
    report(object, page)
    expect_match(readLines(page), "<svg", all = FALSE)
  }
  expect_input_error(report(found, tempfile(fileext = ".png")), "not .png")
  expect_output(print(model_table(first = found$best, found$fits$normal)), "first +[(]2[)]")
})
