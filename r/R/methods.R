# R's usual methods for a fitted model.

print.skewfit <- function(x, digits = max(3L, getOption("digits") - 3L), ...) {
  cat(sprintf("%s %s: %s\nStatus: %s\n", x$family, x$kind, x$formula_text, x$status))
  writeLines(c(strwrap(x$warnings), ""))
  print(coef(x), digits = digits)
  cat("\nn = ", format(x$n), if (!is.na(x$loglik)) c(", log-likelihood = ", format(x$loglik)), "\n",
    sep = ""
  )
  invisible(x)
}

summary.skewfit <- function(object, ...) {
  table <- estimates(object)
  coefficients <- as.matrix(table[c("estimate", "std_error", "z", "p_value")])
  dimnames(coefficients) <- list(table$name, c("Estimate", "Std. Error", "z value", "Pr(>|z|)"))
  structure(
    list(coefficients = coefficients, text = .Call(C_summary, object)),
    class = c("summary.skewfit", "skewfit_report")
  )
}

# A list of results, with the summary text from the core.
print.skewfit_report <- function(x, ...) {
  cat(x$text)
  invisible(x)
}

estimates <- function(object, level = 0.95) {
  .Call(C_estimates, object, level)
}

coef.skewfit <- function(object, ...) {
  table <- estimates(object)
  setNames(table$estimate, table$name)
}

vcov.skewfit <- function(object, ...) {
  covariance <- .Call(C_covariance, object)
  dimnames(covariance) <- rep(list(estimates(object)$name), 2)
  covariance
}

logLik.skewfit <- function(object, ...) {
  structure(object$loglik, df = object$free_parameters, nobs = object$n, class = "logLik")
}

# The default methods would use logLik, which ignores sampling weights and presample rows.
AIC.skewfit <- function(object, ..., k = 2) {
  tabulate_criterion("AIC", list(object, ...), substitute(list(object, ...)), function(fit) {
    if (inherits(fit, "skewfit")) fit$aic + (k - 2) * fit$free_parameters else AIC(fit, k = k)
  })
}

BIC.skewfit <- function(object, ...) {
  tabulate_criterion("BIC", list(object, ...), substitute(list(object, ...)), function(fit) {
    if (inherits(fit, "skewfit")) fit$bic else BIC(fit)
  })
}

# As in stats: a number for one fit, and a data frame with a row for each of several.
tabulate_criterion <- function(name, fits, call, compute_criterion) {
  values <- vapply(fits, compute_criterion, 0)
  if (length(fits) == 1) {
    return(values)
  }
  df <- vapply(fits, function(fit) as.numeric(attr(logLik(fit), "df")), 0)
  labels <- make.unique(as.character(call[-1]))
  setNames(data.frame(df, values, row.names = labels), c("df", name))
}

deviance.skewfit <- function(object, ...) {
  -2 * object$loglik
}

nobs.skewfit <- function(object, ...) {
  object$n
}

sigma.skewfit <- function(object, ...) {
  spread <- if (object$kind == "regression") unlist(properties(fitted_law(object), "sd"))
  if (is.null(spread) || !isTRUE(all.equal(min(spread), max(spread)))) {
    stop_input_error(
      "this model has no single standard deviation; fitted_law() gives each row's distribution"
    )
  }
  spread[[1]]
}

extractAIC.skewfit <- function(fit, scale = 0, k = 2, ...) {
  c(fit$free_parameters, AIC(fit, k = k))
}

formula.skewfit <- function(x, ...) {
  written <- x$origin$formula
  is_formula <- inherits(written, "formula")
  if (is_formula && !"." %in% all.vars(written)) {
    return(written)
  }
  text <- x$formula_text
  if (!grepl("~", text, fixed = TRUE)) {
    text <- paste(text, "~ 1")
  }
  # A derived column is named by the text of its call.
  calls <- sapply(names(x$origin$derived_columns), str2lang, simplify = FALSE)
  expanded <- do.call(substitute, list(str2lang(text), calls))
  as.formula(expanded, env = if (is_formula) environment(written) else globalenv())
}

terms.skewfit <- function(x, ...) {
  terms(formula(x), ...)
}

model.frame.skewfit <- function(formula, ...) {
  frame <- restore_date_columns(.Call(C_rows, formula), formula$origin$date_prototypes)
  row.names(frame) <- row_labels(formula)
  frame
}

model.matrix.skewfit <- function(object, data = NULL, ...) {
  check_option_names(list(...), character())
  if (!is.null(data)) {
    data <- select_design_rows(object, prepare_new_data(as_frame(data), object))
  }
  design <- .Call(C_design, object, data)
  rows <- design$row_numbers
  row_names <- if (is.null(data)) row_labels(object, rows) else row.names(data)[rows]
  structure(design$values,
    dimnames = list(row_names, design$column_names), assign = design$term_indices,
    contrasts = list_contrasts(object, design$column_names)
  )
}

# A variable is a factor if column names append a level to it, as only a basis does otherwise.
list_contrasts <- function(fit, column_names) {
  delimited <- paste0(":", column_names, ":")
  has_column <- function(text) any(grepl(text, delimited, fixed = TRUE))
  variables <- rownames(attr(parse_terms(fit), "factors"))[-1]
  factors <- Filter(
    function(name) has_column(paste0(":", name)) && !has_column(paste0(":", name, ":")),
    grep("^(poly|ns)\\(", variables, value = TRUE, invert = TRUE)
  )
  if (length(factors) > 0) sapply(factors, function(name) "contr.treatment", simplify = FALSE)
}

# The terms of the formula that the core fitted, in which every variable is a column.
parse_terms <- function(fit) {
  terms(as.formula(fit$formula_text))
}

# The rows of `data` that the fit used if with_data() accepts it as the fitted data, and else all.
select_design_rows <- function(fit, data) {
  matched <- tryCatch(with_data(fit, data), skewfit_input_error = function(condition) NULL)
  if (is.null(matched) || !matched$has_data) {
    return(data)
  }
  take_rows(data, sort(.Call(C_row_numbers, matched)))
}

# The names that rows had in the data, given their positions there.
row_labels <- function(fit, rows = .Call(C_row_numbers, fit)) {
  if (is.null(fit$origin$row_names)) as.integer(rows) else fit$origin$row_names[rows]
}

# One column of a table of the rows that were fitted, padded as na.exclude asks.
extract_row_values <- function(fit, table, column) {
  naresid(fit$na.action, setNames(table[[column]], row_labels(fit, table$row)))
}

fitted.skewfit <- function(object, ...) {
  extract_row_values(object, .Call(C_residuals, object, list()), "fitted")
}

residuals.skewfit <- function(object, type = c("response", "standardised", "quantile"), ...) {
  type <- match.arg(type)
  extract_row_values(
    object, .Call(C_residuals, object, list(...)), if (type == "response") "raw" else type
  )
}
