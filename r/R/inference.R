confint.skewfit <- function(object, parm = NULL, level = 0.95, method = NULL, ...) {
  names <- if (is.character(parm) || is.null(parm)) parm else estimates(object)$name[parm]
  table <- .Call(C_intervals, object, list(names = names, level = level, method = method, ...))
  percents <- format(100 * (1 + c(-level, level)) / 2, trim = TRUE, scientific = FALSE, digits = 3)
  matrix(c(table$lower, table$upper), ncol = 2, dimnames = list(table$name, paste(percents, "%")))
}

profile.skewfit <- function(fitted, which, ...) {
  .Call(C_profile, fitted, which, list(...))
}

with_errors <- function(object, se = NULL, ..., data = NULL, threads = NULL) {
  job <- new_job(data, parent.frame())
  job$fitted_columns <- .Call(C_columns, object)
  options <- convert_column_options(evaluate_options(se = se, ..., .job = job), job)
  object <- with_columns(object, job, options[["cluster"]])
  fit <- update_fit(object, .Call(C_with_errors, object, options, threads))
  if (!is.null(fit$origin)) {
    errors <- c("se", "correction", "cluster", "lags")
    fit$origin$options[errors] <- options[errors]
  }
  emit_warnings(setdiff(fit$warnings, object$warnings))
  fit
}

balance <- function(object, by = NULL, data = NULL, ...) {
  job <- new_job(data, parent.frame())
  job$fitted_columns <- .Call(C_columns, object)
  supplied <- setdiff(column_options, c("by", "cluster"))
  given <- check_option_names(evaluate_options(..., .job = job), if (!is.null(data)) supplied)
  by <- convert_column_options(list(by = by), job)$by
  if (is.null(data)) {
    return(.Call(C_balance, with_columns(object, job, by), by))
  }
  data <- supply_columns(object, job, given, supplied)
  .Call(C_balance_data, object, by, data, find_positions(object, data))
}

beside_least_squares <- function(object) {
  .Call(C_beside_least_squares, object)
}

wald_test <- function(object, ...) {
  restrictions <- c(...)
  set_data_name(.Call(C_wald_test, object, restrictions), toString(restrictions))
}

lr_test <- function(restricted, full) {
  set_data_name(.Call(C_lr_test, restricted, full), describe_fit(restricted), describe_fit(full))
}

vuong_test <- function(first, second) {
  set_data_name(.Call(C_vuong_test, first, second), describe_fit(first), describe_fit(second))
}

normality_tests <- function(object, ...) {
  lapply(.Call(C_normality_tests, object, list(...)), set_data_name, describe_fit(object))
}

set_data_name <- function(test, ...) {
  test$data.name <- paste(c(...), collapse = " against ")
  test
}

describe_fit <- function(fit) {
  paste0(fit$formula_text, " (", fit$family, ")")
}

print.skewfit_test <- function(x, ...) {
  NextMethod()
  writeLines(strwrap(x$note))
  invisible(x)
}

anova.skewfit <- function(object, ..., test = "Chisq") {
  match.arg(test, c("Chisq", "LRT"))
  fits <- if (...length() > 0) list(object, ...) else fit_sequential_terms(object)
  tests <- Map(function(one, other) {
    is_growing <- one$free_parameters <= other$free_parameters
    if (is_growing) lr_test(one, other) else lr_test(other, one)
  }, fits[-length(fits)], fits[-1])
  of_fits <- function(field) vapply(fits, `[[`, 0, field)
  of_tests <- function(field) c(NA, vapply(tests, function(test) c(test[[field]], NA)[[1]], 0))
  table <- data.frame(
    Parameters = of_fits("free_parameters"), logLik = of_fits("loglik"), AIC = of_fits("aic"),
    Df = of_tests("parameter"), Chisq = of_tests("statistic"), "Pr(>Chisq)" = of_tests("p.value"),
    row.names = if (...length() == 0) names(fits), check.names = FALSE
  )
  models <- if (...length() > 0) {
    sprintf("Model %d: %s", seq_along(fits), vapply(fits, describe_fit, ""))
  } else {
    c(describe_fit(object), "Terms added one at a time, first to last")
  }
  notes <- strwrap(setdiff(vapply(tests, `[[`, "", "note"), ""))
  heading <- c("Likelihood ratio tests\n", models, notes, "")
  structure(table, heading = heading, class = c("anova", "data.frame"))
}

# Fits to the same rows with none of the terms, the first, the first two, and so on. A term is left
# out by fixing its coefficients at 0, so that those which the caller fixed act as offsets.
fit_sequential_terms <- function(fit) {
  if (fit$kind != "regression" || is.null(fit$call)) {
    stop_input_error(
      "anova() tests the terms of a regression fitted in R; otherwise give it two fits"
    )
  }
  options <- fit$origin$options
  options["subset"] <- list(NULL)
  # Likelihood ratios are scaled by robust standard errors, but need no bootstrap.
  if (isTRUE(options[["se"]] %in% c("bootstrap", "parametric"))) options["se"] <- list(NULL)
  rows <- .Call(C_rows, fit)
  # The formulas of other parameters may subtract these from `.`.
  rows[setdiff(fit$origin$excluded_names, names(rows))] <- 0
  design <- .Call(C_design, fit, take_rows(rows, 1))
  is_tested <- design$term_indices > 0 & !design$estimate_names %in% names(options[["fixed"]])
  tested_terms <- unique(design$term_indices[is_tested])
  fits <- lapply(tested_terms, function(term) {
    omitted <- design$estimate_names[is_tested & design$term_indices >= term]
    options$fixed <- c(unlist(options[["fixed"]]), setNames(numeric(length(omitted)), omitted))
    .Call(C_fit, rows, fit$formula_text, options, FALSE)
  })
  setNames(c(fits, list(fit)), c("NULL", attr(parse_terms(fit), "term.labels")[tested_terms]))
}
