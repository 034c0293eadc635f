#pragma once

#include "api/pipeline.hpp"
#include "formula/formula.hpp"
#include "skewfit/series.hpp"

namespace skewfit {

/// A formula, and the rows that it is fitted to. Throws InputError for a gap, and an index that
/// does not increase.
struct SeriesRows {
  SeriesRows(const Table& data, const std::string& text, const SeriesOptions& options);

  Formula formula;
  ModelFrame model_frame;
};

/// Throws InputError if `options.subset` left a gap in `rows`, or their index does not increase.
void check_series_rows(const Table& rows, const SeriesOptions& options);

}  // namespace skewfit
