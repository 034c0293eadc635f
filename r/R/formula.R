# Converts R formulas to the text that the core reads, in which every variable is a data column.
#
# The core evaluates its own functions, so that a saved model works in every interface. R evaluates
# all else, as lm() would: a single value is written into the text, and a vector becomes a column.

deparse_expression <- function(expression) {
  lines <- deparse(expression, width.cutoff = 500L, backtick = TRUE, control = "digits17")
  if (length(lines) == 1) lines else paste(lines, collapse = " ")
}

term_operators <- c("~", "+", "-", "*", "/", ":", "(", "%in%", "^")
core_operators <- c(term_operators, "%%", "%/%", "==", "!=", "<", "<=", ">", ">=", "&", "|", "!")
core_constants <- list(pi = pi, "T" = TRUE, "F" = FALSE)
# The packages that define the functions which the core implements.
core_packages <- c("base", "stats", "splines")
# Set from the core by .onLoad().
core_functions <- character()

# The text of a model formula. What it takes from its environment is added to `job$data`.
read_formula <- function(formula, job) {
  convert_formula(formula, job, "term")
}

# The text of a one-sided formula that holds an expression, such as `~ age > 30`, without the `~`.
read_expression <- function(formula, job) {
  sub("^~", "", convert_formula(formula, job, "value"))
}

# The columns that mask the environment: those of the caller's data, or else those that a fit holds.
list_data_columns <- function(job) {
  columns <- setdiff(names(job$data), job$external_names)
  if (length(columns) > 0) columns else job$fitted_columns
}

convert_formula <- function(formula, job, context) {
  if (is.character(formula) && length(formula) == 1) {
    return(formula)
  }
  if (!inherits(formula, "formula")) {
    stop_input_error("a formula is needed, such as y ~ x, not ", class(formula)[1])
  }
  plain_names <- c(list_data_columns(job), "~", "+", "*", ":")
  if (all(all.names(formula) %in% plain_names)) {
    return(deparse_expression(formula))
  }
  scope <- job$scope %||% environment(formula) %||% job$caller
  call <- unclass(formula)
  if (context == "term" && "." %in% all.vars(call) && length(job$data) == 0) {
    stop_input_error("the formula has '.', so data must be a data frame, a list or a matrix")
  }
  if (length(call) == 3) {
    job$response_names <- c(job$response_names, list_variables(call[[2]]))
    call[[2]] <- resolve_expression(call[[2]], job, scope, "value")
  }
  call[[length(call)]] <- resolve_expression(call[[length(call)]], job, scope, context)
  deparse_expression(call)
}

# Rewrites `expression` so that it needs nothing but the data. `context` is "term" among the
# operators of a formula, "list" where the core takes constants, such as knots, and else "value".
resolve_expression <- function(expression, job, scope, context) {
  if (is.name(expression)) {
    return(resolve_name(expression, job, scope, context))
  }
  if (!is.call(expression)) {
    return(expression)
  }
  name <- find_core_function(expression, job, scope, context)
  if (is.null(name)) {
    return(resolve_call(expression, job, scope, context))
  }
  expression[[1]] <- as.name(name)
  contexts <- list_argument_contexts(expression, name, context)
  for (i in seq_along(expression)[-1]) {
    expression[i] <- list(resolve_expression(expression[[i]], job, scope, contexts[i]))
  }
  # deparse() writes the constant -2 without parentheses, and -2^2 is -(2^2).
  if (name == "^" && is.numeric(expression[[2]]) && isTRUE(expression[[2]] < 0)) {
    expression[[2]] <- call("(", expression[[2]])
  }
  expression
}

# The name of the function in `call` if the core is to evaluate the call, and otherwise NULL.
find_core_function <- function(call, job, scope, context) {
  head <- call[[1]]
  if (has_core_package_prefix(head)) {
    scope <- asNamespace(deparse_expression(head[[2]]))
    head <- head[[3]]
  }
  if (!is.name(head)) {
    return(NULL)
  }
  name <- as.character(head)
  is_core <- if (context == "list") {
    name %in% c("c", "(", ":")
  } else if (name %in% core_operators) {
    context == "term" || (name != ":" && !converts_time_units(call, name, job, scope))
  } else {
    is_core_function(name, scope) && !needs_r_semantics(call, name, job)
  }
  if (is_core) name
}

has_core_package_prefix <- function(head) {
  is.call(head) && identical(head[[1]], quote(`::`)) &&
    deparse_expression(head[[2]]) %in% core_packages
}

is_core_function <- function(name, scope) {
  definition <- get0(name, scope, mode = "function")
  if (is.null(definition)) {
    # The core has ns() even if splines is not attached, and reports a name that it does not know.
    return(TRUE)
  }
  package <- environmentName(environment(definition) %||% baseenv())
  name %in% core_functions && package %in% core_packages
}

# Whether `call` uses a function of the core in a way that only R's version of it supports.
needs_r_semantics <- function(call, name, job) {
  if (name == "as.numeric" && length(call) == 2) {
    column <- job$data[[deparse_expression(call[[2]])]]
    is_factor_call <- is.call(call[[2]]) &&
      deparse_expression(call[[2]][[1]]) %in% c("factor", "as.factor")
    return(is.factor(column) || is.character(column) || is_factor_call)
  }
  # R's date conversions take formats, and depend on the session's time zone.
  name %in% c("as.Date", "as.POSIXct") ||
    any(names(call) %in% c("labels", "exclude", "ordered", "na.rm"))
}

# Whether R converts units in the binary operation `call`, as in `day + weeks` or in the difference
# of two date-times. The core sees a difftime as a plain number.
converts_time_units <- function(call, name, job, scope) {
  is_time <- function(value) inherits(value, c("Date", "POSIXt", "difftime"))
  has_time <- function(variable) is_time(job$data[[variable]] %||% get0(variable, scope))
  if (length(call) != 3 || name == "%in%" || !any(vapply(list_variables(call), has_time, NA))) {
    return(FALSE)
  }
  operands <- lapply(as.list(call)[-1], function(operand) {
    tryCatch(eval(operand, job$data, scope), error = function(condition) NULL)
  })
  unit_classes <- c("difftime", if (name == "-") "POSIXt")
  all(vapply(operands, is_time, NA)) && any(vapply(operands, inherits, NA, unit_classes))
}

list_argument_contexts <- function(call, name, context) {
  is_inherited <- context == "list" || name %in% term_operators
  contexts <- rep(if (is_inherited) context else "value", length(call))
  argument_names <- names(call) %||% character(length(call))
  contexts[argument_names %in% c("knots", "Boundary.knots", "levels")] <- "list"
  if (name == "^") {
    contexts[3] <- "value"
  }
  if ((name == "%in%" && context != "term") || (name == "factor" && argument_names[3] %in% "")) {
    contexts[3] <- "list"
  }
  contexts
}

resolve_name <- function(symbol, job, scope, context) {
  name <- as.character(symbol)
  columns <- list_data_columns(job)
  if (name %in% c(columns, ".", "")) {
    return(symbol)
  }
  value <- get0(name, scope)
  if (is.null(value) || is.function(value)) {
    # The core reports the name, and suggests a column.
    return(symbol)
  }
  # The core rejects `T` as ambiguous beside a column `t`.
  if (identical(value, core_constants[[name]]) && !tolower(name) %in% tolower(columns)) {
    return(symbol)
  }
  embed_value(value, name, job, context)
}

resolve_call <- function(call, job, scope, context) {
  name <- deparse_expression(call)
  if (name %in% list_data_columns(job)) {
    return(as.name(name))
  }
  value <- evaluate_call(call, job$data, scope)
  resolved <- embed_value(value, name, job, context)
  if (is.name(resolved)) {
    # makepredictcall() freezes what the function learnt from the data, such as scale()'s centre.
    job$derived_columns[[name]] <- capture_expression(makepredictcall(value, call), job$data, scope)
  }
  resolved
}

# A constant for `value`, or else `name`, which becomes a column. A term is never a constant: with
# k = 0, `y ~ x + k` must not lose its intercept.
embed_value <- function(value, name, job, context) {
  if (context == "list" || (context == "value" && length(value) == 1)) {
    return(write_constant(value))
  }
  if (is.null(value)) {
    stop_input_error("'", name, "' is NULL")
  }
  if (name %in% job$external_names && NROW(value) == row_count(job$data) &&
        !identical(job$data[[name]], value)) {
    stop_input_error(
      "'", name, "' has different values in the environments of two formulas; rename one"
    )
  }
  job$data <- with_column(job$data, name, value)
  job$external_names <- union(job$external_names, name)
  as.name(name)
}

write_constant <- function(value) {
  if (inherits(value, "Date")) {
    return(call("as.Date", format(value, "%Y-%m-%d")))
  }
  if (inherits(value, "POSIXt")) {
    return(call("as.POSIXct", format(as.POSIXct(value), "%Y-%m-%dT%H:%M:%OS6Z", tz = "UTC")))
  }
  if (inherits(value, "integer64")) {
    return(.Call(C_numbers, value))
  }
  as.vector(if (is.factor(value)) value else unclass(value))
}

# The variables in `expression`. Unlike all.vars(), this leaves out the `b` of `a$b`.
list_variables <- function(expression) {
  if (!is.call(expression)) {
    return(if (is.name(expression)) setdiff(as.character(expression), ""))
  }
  arguments <- as.list(expression)[-1]
  if (identical(expression[[1]], quote(`$`))) {
    arguments <- arguments[1]
  }
  unique(unlist(lapply(arguments, list_variables)))
}

evaluate_call <- function(call, data, scope) {
  columns <- lapply(.subset(data, intersect(list_variables(call), names(data))), clear_user_missing)
  tryCatch(eval(call, columns, scope), error = function(condition) {
    stop_input_error(
      "cannot evaluate '", deparse_expression(call), "': ", conditionMessage(condition)
    )
  })
}

# What is needed to evaluate `expression` on new data: `columns`, the variables that have a value
# for each row, and `scope`, which holds the present values of the other variables.
capture_expression <- function(expression, data, scope) {
  variables <- list_variables(expression)
  external <- Filter(function(name) exists(name, scope), setdiff(variables, names(data)))
  values <- mget(as.character(external), scope, inherits = TRUE)
  is_by_row <- vapply(values, NROW, 0) == row_count(data)
  list(
    expression = expression,
    columns = c(intersect(variables, names(data)), external[is_by_row]),
    scope = list2env(values, parent = scope)
  )
}

# `data` with those of the fit's derived columns, such as "scale(x)", whose variables it has.
add_derived_columns <- function(data, fit) {
  derived_columns <- fit$origin$derived_columns
  for (name in setdiff(names(derived_columns), names(data))) {
    derived <- derived_columns[[name]]
    if (length(derived$columns) > 0 && all(derived$columns %in% names(data))) {
      value <- evaluate_call(derived$expression, .subset(data, derived$columns), derived$scope)
      data <- with_column(data, name, value)
    }
  }
  data
}

# Rewrites `.` in the text of a formula so that it does not stand for the columns in `excluded`.
restrict_dot <- function(text, excluded) {
  call <- if (grepl(".", text, fixed = TRUE)) tryCatch(str2lang(text), error = function(e) NULL)
  if (!"." %in% all.vars(call)) {
    return(text)
  }
  difference <- Reduce(function(left, name) call("-", left, as.name(name)), excluded, quote(.))
  deparse_expression(do.call(substitute, list(call, list(. = call("(", difference)))))
}
