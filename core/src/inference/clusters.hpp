#pragma once

#include <string>

#include "inference/covariance.hpp"

namespace skewfit {

/// The groups of rows that share a value of a column or an expression. Throws InputError for a
/// single group.
Dependence find_clusters(const Table& rows, const std::string& by);

/// The groups of rows that share a group in both.
Dependence intersect_clusters(const Dependence& a, const Dependence& b);

}  // namespace skewfit
