#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"
#include "cli/data_file.hpp"
#include "cli/post_estimation.hpp"
#include "cli/report_output.hpp"
#include "cli/table_output.hpp"
#include "skewfit/result.hpp"

namespace skewfit::cli {

/// What becomes of a fitted model: it is printed, with any follow-ups, and written to files.
class ResultOutput {
 public:
  Options options();
  const PostEstimation& get_post_estimation() const { return post_estimation_; }

  /// Throws InputError for an output path that must not or cannot be written. Call before fitting.
  void check(const DataFile& data) const;
  /// Follow-ups take their seed, replicates and threads from `model`.
  ExitCode show(const Result& result, const Table& data, const ModelOptions& model) const;

 private:
  TableOutput output_;
  std::string model_path_;
  std::string residuals_path_;
  ReportOutput report_;
  PostEstimation post_estimation_;
};

}  // namespace skewfit::cli
