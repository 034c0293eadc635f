save_model <- function(object, path) {
  .Call(C_save, object, file_path(path))
  invisible(object)
}

load_model <- function(path) {
  .Call(C_load, file_path(path))
}

file_path <- function(path) {
  if (!is.character(path) || length(path) != 1 || is.na(path)) {
    stop_input_error("path must be a string")
  }
  path.expand(path)
}

with_data <- function(object, data, ...) {
  job <- new_job(data, parent.frame())
  given <- check_option_names(evaluate_options(..., .job = job), column_options)
  attach_data(object, supply_columns(object, job, given, column_options))
}

attach_data <- function(fit, data) {
  row_names <- attr(data, "row.names")
  keys <- if (is.null(fit$origin$row_names)) row_names else match(row_names, fit$origin$row_names)
  original_order <- if (isFALSE(is.unsorted(keys))) integer() else order(keys)
  fit <- update_fit(fit, .Call(C_with_data, fit, data, original_order))
  fit$origin$row_names <- row_names
  fit$na.action <- find_omitted_rows(fit, data, fit$origin$omission %||% "omit")
  fit
}

# Replaces the elements of `fit` that come from the core, and keeps those added in R.
update_fit <- function(fit, revised) {
  fit[names(revised)] <- revised
  fit
}

# A fit that also holds the columns of `job$data` that `expressions` read.
with_columns <- function(fit, job, expressions) {
  if (length(job$data) == 0) {
    return(fit)
  }
  if (!fit$has_data) {
    # On a copy, so that the fit's clusters do not replace those in `expressions`.
    own <- list2env(as.list(job), parent = emptyenv())
    fit <- attach_data(fit, supply_columns(fit, own, list(), setdiff(column_options, "by")))
  }
  data <- supply_columns(fit, job, list(), setdiff(column_options, c("by", "cluster")))
  positions <- find_positions(fit, data)
  update_fit(fit, .Call(C_with_columns, fit, data, as.character(expressions), positions))
}

# Where the row names of the fitted rows are in `data`. Empty if they cannot be matched: automatic
# ones count only if the core can verify them on a column of the model.
find_positions <- function(fit, data) {
  is_automatic <- .row_names_info(data) <= 0
  can_verify <- any(setdiff(.Call(C_columns, fit), c("(cluster)", "(cluster 2)")) %in% names(data))
  if (is.null(fit$origin$row_names) || (is_automatic && !can_verify)) {
    return(integer())
  }
  positions <- match(row_labels(fit), attr(data, "row.names"))
  if (anyNA(positions) && !can_verify) {
    stop_input_error(
      "the row names of data do not match those of the fit; include the model's columns, or ",
      "remove the row names to pair the rows by position"
    )
  }
  if (anyNA(positions)) integer() else positions
}
