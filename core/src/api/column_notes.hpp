#pragma once

#include <string>
#include <vector>

#include "api/model_frame.hpp"

// Warnings and notes on how the columns of a fit were interpreted.
namespace skewfit {

/// A warning for each column in which two levels occur that differ only in letter case.
std::vector<std::string> list_case_variant_warnings(const Table& rows);

/// Adds those warnings, and a note on the unit of each date that is a term.
void add_column_notes(const ModelFrame& model_frame, Fit& fit);

}  // namespace skewfit
