#pragma once

#include <string>

#include "skewfit/distribution.hpp"
#include "skewfit/options.hpp"

namespace skewfit::cli {

/// A distribution, given as a family and then NAME=VALUE for each parameter.
class DistributionArguments {
 public:
  Options get_arguments() {
    return {{"family", &family_, "One of those that 'skewfit families' lists"},
            {"parameters", &values_, "NAME=VALUE for each parameter"}};
  }

  Distribution make_distribution(const Execution& execution = {}) const {
    Distribution::Parameters parameters;
    for (const auto& [name, value] : values_) parameters[name] = {value};
    return {family_, parameters, execution};
  }

 private:
  std::string family_;
  NamedNumbers values_;
};

}  // namespace skewfit::cli
