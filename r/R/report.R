report <- function(object, path, ...) {
  path <- file_path(path)
  extension <- tolower(regmatches(path, regexpr("[.][^./]*$", path)))
  if (!all(extension %in% c(".html", ".htm", ".svg"))) {
    stop_input_error(
      "a report is .html or .svg, not ", extension, "; for other pictures, use plot()"
    )
  }
  .Call(C_report, object, path, identical(extension, ".svg"), list(...))
  invisible(object)
}

model_table <- function(..., format = "text") {
  fits <- list(...)
  if (length(fits) == 1 && is.list(fits[[1]]) && !is.object(fits[[1]])) {
    fits <- fits[[1]]
  }
  labels <- names(fits) %||% character(length(fits))
  labels <- ifelse(nzchar(labels), labels, sprintf("(%d)", seq_along(fits)))
  text <- .Call(C_model_table, fits, as.character(labels), format)
  structure(list(text = text), class = "skewfit_report")
}
