# From the arguments of a model to its result: `model_job` reads them, `run_job` calls the core, and
# `finish_fit` adds what R's methods need.

# The first formula may instead be the values of a sample.
model_job <- function(..., .formulas, .data, .call, date_order = NULL,
                      .read_formula = read_formula, .caller = parent.frame(2)) {
  job <- new_job(.data, .caller, date_order)
  job$call <- .call
  if (is_expression(.formulas[[1]])) {
    job$formula <- .formulas[[1]]
  } else {
    .formulas[[1]] <- read_sample(.formulas[[1]], .call[[2]], job)
  }
  job$formulas <- lapply(.formulas, .read_formula, job)
  job$options <- convert_column_options(
    read_formula_options(evaluate_options(..., .job = job), job), job
  )
  restrict_dots(job)
  job
}

# As in lm(), `.` stands for columns of the caller's data only, and not for those of a response.
restrict_dots <- function(job) {
  added_names <- c(job$external_names, intersect("(subset)", names(job$data)))
  if (length(added_names) == 0) {
    return()
  }
  excluded <- union(added_names, intersect(job$response_names, names(job$data)))
  # fit_each() hides the column of groups from the formula.
  job$excluded_names <- setdiff(excluded, job$options[["by"]])
  restrict <- function(text) restrict_dot(text, job$excluded_names)
  job$formulas <- lapply(job$formulas, restrict)
  if (!is.null(job$options[["formulas"]])) {
    job$options[["formulas"]] <- lapply(job$options[["formulas"]], restrict)
  }
  if (!is.null(job$options[["unselected_formula"]])) {
    job$options[["unselected_formula"]] <- restrict(job$options[["unselected_formula"]])
  }
}

read_formula_options <- function(options, job) {
  if (is.list(options[["formulas"]])) {
    options[["formulas"]] <- lapply(options[["formulas"]], read_formula, job)
  }
  if (!is.null(options[["unselected_formula"]])) {
    options[["unselected_formula"]] <- read_formula(options[["unselected_formula"]], job)
  }
  options
}

read_sample <- function(values, written, job) {
  if (length(job$data) > 0) {
    stop_input_error("give a formula and data, or values alone")
  }
  if (is.data.frame(values)) {
    if (length(values) != 1) {
      stop_input_error("data with ", length(values), " columns need a formula before them")
    }
    job$data <- values
  } else {
    if (is.null(values)) {
      stop_input_error("a formula or the values of a sample are needed, not NULL")
    }
    job$data <- with_column(job$data, if (is.name(written)) as.character(written) else "x", values)
  }
  names(job$data)
}

run_job <- function(job, routine, na_action = NULL) {
  job$omission <- get_na_action_class(na_action)
  if (is.null(job$omission)) {
    apply_na_action(job, routine, match.fun(na_action))
  }
  .Call(routine, job$data, job$formulas, job$options, FALSE)
}

# The core drops incomplete rows by itself, as these actions would. NULL for any other action.
get_na_action_class <- function(action) {
  if (is.character(action)) {
    return(switch(action, na.omit = , na.pass = "omit", na.exclude = "exclude"))
  }
  if (is.null(action) || identical(action, na.omit) || identical(action, na.pass)) {
    return("omit")
  }
  if (identical(action, na.exclude)) "exclude"
}

apply_na_action <- function(job, routine, action) {
  rows <- subset_rows(job$data, job$options[["subset"]])
  job$options[["subset"]] <- NULL
  columns <- .Call(routine, job$data, job$formulas, job$options, TRUE)
  job$data <- action(take_rows(job$data, rows)[columns])
}

# The rows of the subset that the fit left out, in the form that na.omit() gives.
find_omitted_rows <- function(fit, data, omission) {
  if (fit$dropped_rows == 0 || !fit$has_data) {
    return(NULL)
  }
  rows <- subset_rows(data, .Call(C_subset, fit))
  is_out <- rep(TRUE, row_count(data))
  is_out[.Call(C_row_numbers, fit)] <- FALSE
  out <- which(is_out[rows])
  structure(out, names = attr(data, "row.names")[rows[out]], class = omission)
}

# Adds `origin`: the formula, options and row names that R's methods need.
with_origin <- function(fit, job) {
  # This runs after every fit, and `$` on an object would first search for a method.
  fit$origin <- list(
    formula = job$formula,
    row_names = if (.subset2(fit, "has_data")) attr(job$data, "row.names"),
    units = .Call(C_units, fit, job$data),
    options = job$options,
    omission = job$omission,
    expressions = job$expressions,
    scope = if (!is.null(job$expressions)) capture_option_scope(job),
    derived_columns = job$derived_columns,
    excluded_names = job$excluded_names,
    date_order = job$date_order,
    date_prototypes = get_date_prototypes(job$data, .Call(C_columns, fit))
  )
  fit
}

capture_option_scope <- function(job) {
  all_options <- as.call(c(quote(list), job$expressions))
  capture_expression(all_options, job$data, job$scope %||% job$caller)$scope
}

with_omissions <- function(fit, job) {
  # Evaluating `fit` runs the job, which sets `job$omission`.
  force(fit)
  if (is.null(job$omission)) {
    fit$na.action <- attr(job$data, "na.action")
  } else if (.subset2(fit, "dropped_rows") > 0) {
    fit$na.action <- find_omitted_rows(fit, job$data, job$omission)
  }
  fit
}

finish_fit <- function(fit, job) {
  fit <- with_omissions(with_origin(fit, job), job)
  fit$call <- job$call
  emit_warnings(.subset2(fit, "warnings"))
  fit
}

# Data for a fit that exists, with the columns that it got from `options`, such as "(exposure)".
supply_columns <- function(fit, job, given, options) {
  job$data <- prepare_new_data(job$data, fit)
  job$expressions <- NULL
  for (name in options) {
    values <- option_values(fit, name, given[[name]], job$data)
    if (is.numeric(values) && length(values) == 1) {
      values <- rep(values, row_count(job$data))
      job$data <- with_column(job$data, paste0("(", name, ")"), values)
    } else if (!is.null(values)) {
      convert_column_options(setNames(list(values), name), job)
    }
  }
  job$data
}

# The `given` values or else, if it can be evaluated on `data`, those of the fit's expression.
option_values <- function(fit, name, given, data) {
  if (is.null(given)) {
    written <- fit$origin$expressions[[name]]
    return(if (reads_columns(written, data)) eval(written, data, fit$origin$scope))
  }
  if (name != "subset" && !paste0("(", name, ")") %in% .Call(C_columns, fit)) {
    stop_input_error(
      name, " is only for a fit that was given it as values; this one reads the data"
    )
  }
  given
}
