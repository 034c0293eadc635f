#pragma once

#include <string>
#include <vector>

#include "skewfit/inference.hpp"

namespace skewfit::cli {

/// An additional table below a summary, or an additional key in its JSON.
struct Section {
  std::string key;
  std::string title;
  Table table;
  std::string text;
};

/// Post-estimation intervals, tests and diagnostics, available with any fit.
class PostEstimation {
 public:
  Options options();
  /// The confidence level of all intervals.
  double level() const { return level_.value_or(IntervalOptions{}.level); }
  /// `names`, and any other columns of the file that these read.
  std::vector<std::string> list_columns(std::vector<std::string> names,
                                        const std::vector<std::string>& header) const;
  std::vector<Section> run(const Result& result, const Table& data,
                           const ModelOptions& model) const;

 private:
  std::string interval_method_;
  std::optional<double> level_;
  std::vector<std::string> restrictions_;
  bool tests_normality_ = false;
  NormalityOptions normality_;
  bool shows_balance_ = false;
  std::string balance_by_;
};

}  // namespace skewfit::cli
