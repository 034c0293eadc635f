# The compiled code calls stop_input_error() and fail() too, once it has left every C++ frame.

stop_input_error <- function(...) {
  stop(errorCondition(paste0(...), class = "skewfit_input_error"))
}

fail <- function(message) {
  stop(message, call. = FALSE)
}

emit_warnings <- function(messages) {
  for (message in messages) {
    warning(warningCondition(message, class = "skewfit_warning"))
  }
}
