# Methods for sandwich and lmtest. sandwich takes each row once, so a row with a count is repeated.

estfun.skewfit <- function(x, ...) {
  scores <- .Call(C_scores, x)
  rows <- scores$rows
  colnames(rows) <- scores$names
  if (length(scores$counts) == 0) {
    return(rows)
  }
  rows[rep(seq_len(nrow(rows)), get_integer_counts(scores)), , drop = FALSE]
}

bread.skewfit <- function(x, ...) {
  scores <- .Call(C_scores, x)
  rows <- if (length(scores$counts) == 0) nrow(scores$rows) else sum(get_integer_counts(scores))
  structure(rows * scores$inverse_bread, dimnames = rep(list(scores$names), 2))
}

vcovHC.skewfit <- function(x, type = "HC0", ...) { # nolint: object_name_linter.
  if (!isTRUE(type %in% c("HC0", "HC", "HC1"))) {
    stop_input_error("type must be \"HC0\" or \"HC1\"; with_errors(se = \"sandwich\") gives HC2")
  }
  covariance <- sandwich::sandwich(x, ...)
  coefficients <- sum(rownames(covariance) %in% names(x$coef))
  if (type == "HC1") covariance * x$n / (x$n - coefficients) else covariance
}

# With the fit's own covariance, each estimate has its own degrees of freedom.
coeftest.skewfit <- function(x, vcov. = NULL, df = NULL, ...) { # nolint: object_name_linter.
  if (!is.null(vcov.) || !is.null(df)) {
    return(NextMethod())
  }
  table <- estimates(x)
  tests <- NextMethod(df = ifelse(is.na(table$df), Inf, table$df))
  has_p_value <- !is.na(table$p_value)
  tests[has_p_value, 4] <- table$p_value[has_p_value]
  tests
}

# nolint start: object_name_linter.
coefci.skewfit <- function(x, parm = NULL, level = 0.95, vcov. = NULL, df = NULL, ...) {
  if (is.null(vcov.) && is.null(df)) confint(x, parm, level) else NextMethod()
}
# nolint end

get_integer_counts <- function(scores) {
  if (any(scores$counts != round(scores$counts))) {
    stop_input_error("the sandwich package needs whole counts; with_errors() takes any")
  }
  scores$counts
}
