# Methods for broom's generics. They give tibbles where that package is installed.

tidy.skewfit <- function(x, conf.int = FALSE, conf.level = 0.95, exponentiate = FALSE, ...) {
  table <- estimates(x)
  tidied <- data.frame(
    term = table$name, parameter = table$parameter, estimate = table$estimate,
    std.error = table$std_error, statistic = table$z, p.value = table$p_value, df = table$df
  )
  if (conf.int) {
    bounds <- confint(x, level = conf.level)
    tidied[c("conf.low", "conf.high")] <- bounds[match(table$name, rownames(bounds)), ]
  }
  if (exponentiate) {
    rows <- tidied$term %in% names(x$coef)
    columns <- intersect(c("estimate", "conf.low", "conf.high"), names(tidied))
    tidied[columns] <- lapply(tidied[columns], function(values) ifelse(rows, exp(values), values))
  }
  as_tidy(tidied)
}

glance.skewfit <- function(x, ...) {
  as_tidy(data.frame(
    family = x$family, status = x$status, logLik = x$loglik, AIC = x$aic, BIC = x$bic,
    df = x$free_parameters, nobs = x$n
  ))
}

augment.skewfit <- function(x, data = NULL, newdata = NULL, ...) {
  if (!is.null(newdata)) {
    newdata <- as_frame(newdata)
    predicted <- as.data.frame(predict(x, newdata, ...))
    newdata[c(".fitted", sprintf(".%s", names(predicted)[-1]))] <- lapply(predicted, unname)
    return(as_tidy(newdata))
  }
  table <- .Call(C_residuals, x, list(...))
  positions <- if (is.null(data)) .Call(C_row_numbers, x) else seq_len(nrow(data))
  if (!is.null(data) && nrow(data) != length(x$origin$row_names %||% positions)) {
    stop_input_error("data must be the table that was fitted, with all its rows; or use newdata")
  }
  data <- data %||% model.frame(x)
  data[c(".fitted", ".resid", ".std.resid", ".quantile.resid")] <-
    table[match(positions, table$row), c("fitted", "raw", "standardised", "quantile")]
  as_tidy(data)
}

as_tidy <- function(frame) {
  if (requireNamespace("tibble", quietly = TRUE)) tibble::as_tibble(frame) else frame
}
