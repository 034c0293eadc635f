# The caller's data as a data frame. The compiled code converts only the columns that a model uses.

as_frame <- function(data) {
  if (is.data.frame(data)) {
    return(data)
  }
  if (is.matrix(data)) {
    return(as.data.frame(data))
  }
  if (!is.list(data) || (length(data) > 0 && is.null(names(data)))) {
    stop_input_error(
      "data must be a data frame, a named list or a matrix, not ", class(data)[1],
      "; options go by name, as in family = \"t\""
    )
  }
  make_data_frame(data, max(0L, lengths(data)))
}

make_data_frame <- function(columns, rows) {
  attributes(columns) <- list(
    names = as.character(names(columns)), row.names = .set_row_names(rows), class = "data.frame"
  )
  columns
}

row_count <- function(frame) {
  .row_names_info(frame, 2L)
}

# Lengths are not checked or recycled here: the core rejects a mismatch, and names both columns.
with_column <- function(frame, name, values) {
  frame <- unclass(frame)
  frame[[name]] <- values
  if (length(frame) == 1) {
    return(make_data_frame(frame, NROW(values)))
  }
  class(frame) <- "data.frame"
  frame
}

take_rows <- function(frame, rows) {
  class(frame) <- "data.frame"
  frame[rows, , drop = FALSE]
}

# The core sees only the count of a difftime, so new data must have the same units.
require_same_units <- function(fit, data) {
  fitted <- fit$origin$units
  given <- .Call(C_units, fit, data)
  if (is.null(fitted) || identical(given, fitted)) {
    return()
  }
  for (name in names(which(given != fitted[names(given)]))) {
    stop_input_error(
      "'", name, "' was ", fitted[[name]], " in the fit, but is ", given[[name]],
      " here; convert it"
    )
  }
}

# New data as the fit read its own: with text dates converted, and derived columns added.
prepare_new_data <- function(data, fit) {
  data <- add_derived_columns(convert_text_dates(data, fit$origin$date_order), fit)
  require_same_units(fit, data)
  data
}

# Without `date_order` text stays a factor, as in lm().
convert_text_dates <- function(data, date_order) {
  if (is.null(date_order)) {
    return(data)
  }
  for (name in names(Filter(is.character, as.list(data)))) {
    data <- with_column(data, name, .Call(C_text_dates, data[[name]], date_order) %||% data[[name]])
  }
  data
}

# Empty vectors with the classes and time zones of the date columns among `columns`.
get_date_prototypes <- function(data, columns) {
  columns <- .subset(data, columns)
  lapply(columns[vapply(columns, inherits, NA, c("Date", "POSIXt"))], `[`, 0)
}

# The core returns a date as a Date or a POSIXct in UTC. This restores the rest from `prototypes`.
restore_date_columns <- function(table, prototypes) {
  for (name in intersect(names(table), names(prototypes))) {
    values <- table[[name]]
    prototype <- prototypes[[name]]
    attr(values, "utc_offsets") <- NULL
    if (inherits(values, "POSIXct")) {
      attr(values, "tzone") <- attr(prototype, "tzone")[1]
    } else if (inherits(values, "Date") && inherits(prototype, "IDate")) {
      values <- structure(as.integer(values), class = class(prototype))
    }
    table[[name]] <- values
  }
  table
}

# The compiled code calls the functions below, for text beyond ASCII and for vectors with a class.

as_utf8 <- function(text) {
  # The C locale gives no meaning to bytes beyond ASCII, so those that spell UTF-8 are taken for it.
  is_utf8 <- Encoding(text) != "latin1" && validUTF8(text) && !l10n_info()[["Latin-1"]]
  if (is_utf8) {
    return(text)
  }
  converted <- iconv(text, if (Encoding(text) == "latin1") "CP1252" else "", "UTF-8")
  if (is.na(converted)) {
    stop_input_error(
      "the text '", iconv(text, "ASCII", "ASCII", sub = "byte"), "' is not valid in its encoding; ",
      "declare the right one when reading the data, or use iconv()"
    )
  }
  converted
}

plain_numbers <- function(values) {
  # vctrs cannot convert a labelled vector unless haven is loaded.
  unclass(as.double(if (inherits(values, "haven_labelled")) unclass(values) else values))
}

# Replaces SPSS's user-defined missing values with NA, whether or not haven is loaded.
clear_user_missing <- function(values) {
  if (!inherits(values, "haven_labelled_spss")) {
    return(values)
  }
  codes <- unclass(values)
  range <- attr(values, "na_range")
  is_in_range <- if (is.null(range)) FALSE else codes >= range[1] & codes <= range[2]
  codes[which(codes %in% attr(values, "na_values") | is_in_range)] <- NA
  structure(codes, class = oldClass(values))
}

# Each value's seconds east of UTC in its own time zone. NULL if that zone is UTC.
compute_utc_offsets <- function(times) {
  times <- as.POSIXct(times)
  if (isTRUE(attr(times, "tzone")[1] %in% c("UTC", "GMT"))) {
    return(NULL)
  }
  clock <- as.POSIXlt(times)
  local_seconds <- 86400 * unclass(as.Date(clock)) + 3600 * clock$hour + 60 * clock$min + clock$sec
  offsets <- round(local_seconds - as.double(times))
  as.integer(replace(offsets, !is.finite(offsets), 0))
}

`%||%` <- function(value, otherwise) { # nolint: object_name_linter.
  if (is.null(value)) otherwise else value
}
