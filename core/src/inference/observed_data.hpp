#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/response.hpp"

namespace skewfit {

/// The data of which a likelihood is the density. Two log-likelihoods are comparable only if their
/// observed data are equal.
struct ObservedData {
  /// The expressions that define the data, by role: "response", "exposure", "truncate_below".
  std::map<std::string, std::string> expressions;
  /// One for each equation, or none if the table has no rows. That of a series includes the
  /// presample rows.
  std::vector<Response> responses;
};

}  // namespace skewfit
