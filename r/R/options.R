# Options go to the core by name. Those that stand for a column get R's treatment first: they are
# evaluated among the data, and their values become a column such as "(exposure)".

# Set from the core by .onLoad().
column_options <- character()

# The inputs of one call, which the functions here and in formula.R complete.
new_job <- function(data, caller, date_order = NULL) {
  job <- new.env(hash = FALSE, parent = emptyenv())
  job$caller <- caller
  if (is.environment(data)) {
    job$scope <- data
    data <- NULL
  }
  job$date_order <- date_order
  job$data <- convert_text_dates(as_frame(data %||% list()), date_order)
  job
}

# The options in `...`. Those that were evaluated among the data are noted in `.job$expressions`.
evaluate_options <- function(..., .job) {
  names <- ...names()
  if (!any(names %in% column_options)) {
    return(list(...))
  }
  options <- eval(substitute(alist(...)))
  for (i in seq_along(options)) {
    written <- options[[i]]
    if (names[i] %in% column_options && reads_columns(written, .job$data)) {
      .job$expressions[[names[i]]] <- written
      options[i] <- list(eval(written, .job$data, .job$scope %||% .job$caller))
    } else {
      options[i] <- list(...elt(i))
    }
  }
  options
}

reads_columns <- function(expression, data) {
  any(list_variables(expression) %in% names(data))
}

# Turns the values of column options into the text that the core takes.
convert_column_options <- function(options, job) {
  for (name in column_options[column_options %in% names(options)]) {
    value <- options[[name]]
    written <- job$expressions[[name]]
    options[name] <- list(
      if (is.name(written)) {
        deparse_expression(written)
      } else if (name == "cluster") {
        convert_cluster_option(value, job)
      } else if (name != "subset") {
        convert_column_option(name, value, job)
      } else {
        value
      }
    )
  }
  if (!is.null(options[["subset"]])) {
    # Last, because it may take rows from the other columns.
    options["subset"] <- list(convert_subset_option(options[["subset"]], job))
  }
  options
}

is_expression <- function(value) {
  inherits(value, "formula") || (is.character(value) && length(value) == 1)
}

convert_column_option <- function(name, value, job) {
  if (inherits(value, "formula")) {
    return(read_expression(value, job))
  }
  if (is.null(value) || is_expression(value)) {
    return(value)
  }
  if (is.atomic(value) && length(value) == 1) {
    return(deparse_expression(as.vector(value)))
  }
  column <- paste0("(", name, ")")
  job$data <- with_column(job$data, column, value)
  column
}

convert_cluster_option <- function(value, job) {
  if (inherits(value, "formula")) {
    return(attr(terms(as.formula(read_formula(value, job))), "term.labels"))
  }
  if (is.character(value) && length(value) <= 2) {
    return(value)
  }
  ways <- if (is.list(value) && !inherits(value, "POSIXlt")) as.list(value) else list(value)
  names <- c("cluster", paste("cluster", seq_along(ways)[-1]))
  unlist(Map(convert_column_option, names[seq_along(ways)], ways, list(job)), use.names = FALSE)
}

convert_subset_option <- function(value, job) {
  count <- row_count(job$data)
  if (is_expression(value) || (is.logical(value) && length(value) >= count)) {
    return(convert_column_option("subset", value, job))
  }
  rows <- if (is.character(value)) match(value, row.names(job$data)) else seq_len(count)[value]
  rows <- rows[!is.na(rows)]
  if (!is.unsorted(rows, strictly = TRUE)) {
    return(convert_column_option("subset", seq_len(count) %in% rows, job))
  }
  job$data <- take_rows(job$data, rows)
  NULL
}

# The numbers of the rows in the subset, once `convert_column_options` has made that text.
subset_rows <- function(data, subset) {
  is_whole <- is.null(subset) || !nzchar(subset)
  if (is_whole) seq_len(row_count(data)) else .Call(C_subset_rows, data, subset)
}

with_seed <- function(options) {
  options[["seed"]] <- options[["seed"]] %||% .Call(C_draw_seed)
  options
}

check_option_names <- function(options, known) {
  unknown <- setdiff(names(options) %||% character(length(options)), known)
  if (length(unknown) > 0) {
    stop_input_error("unknown option '", unknown[1], "'; there are ", toString(known))
  }
  options
}
