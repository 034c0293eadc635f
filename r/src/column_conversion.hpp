#pragma once

#include "values.hpp"

// Columns between R's vectors and the core.
namespace skewfit::r {

/// The column may borrow R's memory. `name` is for error messages.
Column read_column(const std::string& name, SEXP values);

/// A vector from which `read_column` restores `column` exactly.
sexp write_column(const Column& column);

/// The same for a table of results: factors are text, and dates with a time of day are POSIXct.
sexp write_result_column(const Column& column);

}  // namespace skewfit::r
