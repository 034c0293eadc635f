predict.skewfit <- function(object, newdata = NULL, ..., type = "response", date_order = NULL) {
  if (!identical(type, "response")) {
    stop_input_error("type must be \"response\"; fitted_law() gives the parameters on each row")
  }
  job <- new_job(newdata, parent.frame(), date_order)
  options <- evaluate_options(..., .job = job)
  if (!is.null(options[["draws"]])) {
    options <- with_seed(options)
  }
  if (!is.null(newdata)) {
    newdata <- supply_columns(object, job, options, "exposure")
    options[["exposure"]] <- NULL
  }
  table <- label_predictions(.Call(C_predict, object, newdata, options), object, newdata)
  if (length(table) > 1) {
    return(table)
  }
  if (names(table) == "median") {
    emit_warnings("The fitted distribution has no mean, so these predictions are medians.")
  }
  setNames(.subset2(table, 1L), attr(table, "row.names"))
}

label_predictions <- function(table, fit, newdata) {
  if (!is.null(newdata)) {
    if (row_count(newdata) == row_count(table)) {
      attr(table, "row.names") <- .row_names_info(newdata, 0L)
    }
  } else if (fit$has_data && !.Call(C_is_series, fit)) {
    rows <- napredict(fit$na.action, setNames(seq_len(row_count(table)), row_labels(fit)))
    if (anyNA(rows)) {
      table <- take_rows(table, rows)
    }
    row.names(table) <- if (anyNA(rows)) names(rows) else row_labels(fit)
  }
  table
}

fitted_law <- function(object, newdata = NULL, ..., date_order = NULL) {
  job <- new_job(newdata, parent.frame(), date_order)
  given <- check_option_names(evaluate_options(..., .job = job), "exposure")
  .Call(C_fitted_law, object, if (!is.null(newdata)) supply_columns(object, job, given, "exposure"))
}

simulate.skewfit <- function(object, nsim = 1, seed = NULL, ...) {
  options <- with_seed(list(draws = nsim, seed = seed, ...))
  table <- label_predictions(.Call(C_predict, object, NULL, options), object, NULL)
  draws <- table[startsWith(names(table), "draw_")]
  structure(draws, names = sub("draw", "sim", names(draws)), seed = options$seed)
}
