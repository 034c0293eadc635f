# A series cannot have a gap, so these take no na.action.

garch <- function(formula, data = NULL, family = "normal", ...) {
  job <- model_job(family = family, ..., .formulas = list(formula), .data = data,
                   .call = match.call())
  finish_fit(run_job(job, C_garch), job)
}

ar_regression <- function(formula, data = NULL, family = "normal", ...) {
  job <- model_job(family = family, ..., .formulas = list(formula), .data = data,
                   .call = match.call())
  finish_fit(run_job(job, C_ar_regression), job)
}

partially_linear_ar <- function(series, data = NULL, ...) {
  job <- model_job(..., .formulas = list(series), .data = data, .call = match.call(),
                   .read_formula = read_expression)
  job$formula <- NULL
  finish_fit(run_job(job, C_partially_linear_ar), job)
}

backtest <- function(formula, data = NULL, family = "normal", ...) {
  job <- model_job(family = family, ..., .formulas = list(formula), .data = data,
                   .call = match.call())
  found <- run_job(job, C_backtest)
  found$days <- restore_date_index(found$days, job$options[["index"]], job$data, found$days$row)
  emit_warnings(found$warnings)
  structure(found, class = c("skewfit_backtest", class(found)))
}

fitted_series <- function(object) {
  table <- .Call(C_fitted_series, object)
  if (!object$has_data) {
    return(table)
  }
  positions <- match(table$row, .Call(C_row_numbers, object))
  restore_date_index(table, object$origin$options[["index"]], model.frame(object), positions)
}

# The core labels rows with dates as text. This puts back the dates of the column `index`.
restore_date_index <- function(table, index, data, positions) {
  dates <- if (!is.null(index)) data[[index]]
  if (inherits(dates, c("Date", "POSIXt"))) {
    table$index <- dates[positions]
  }
  table
}

risk <- function(object, newdata = NULL, ...) {
  if (!is.null(newdata)) {
    newdata <- prepare_new_data(as_frame(newdata), object)
  }
  .Call(C_risk, object, newdata, list(...))
}
