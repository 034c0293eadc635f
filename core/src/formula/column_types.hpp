#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>

#include "skewfit/table.hpp"

// A model reads new data with the types that its fitted columns had, so that a prediction depends
// neither on the interface or file format nor on which other rows are present.
namespace skewfit {

/// A table with no rows and no levels, whose columns have the kinds, date units and value labels
/// of those in `rows`.
Table extract_column_types(const Table& rows);

/// `data`, with each column that is also in `types` converted to its type there. Throws InputError
/// for dates in place of numbers, and the like.
///
/// A model saved without types supports neither dates nor value labels. It is given the source of
/// each date, which is the text or the counts that the interface stores, and compares text
/// verbatim.
Table conform_columns(Table data, const std::optional<Table>& types);

nlohmann::json save_column_types(const Table& types);
Table load_column_types(const nlohmann::json& saved);

}  // namespace skewfit
