#pragma once

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/report_output.hpp"
#include "cli/table_output.hpp"
#include "skewfit/study.hpp"

namespace skewfit::cli {

/// A subcommand that runs many fits and prints a `Study`.
class StudyCommand : public Command {
 protected:
  Options output_options() { return join(output_.options(), report_.options()); }

  /// Call this before the work. `data` is the file that the study reads, if any, and
  /// `model` its saved model.
  void check_output(const DataFile& data = {}, const std::string& model = {}) const {
    output_.check();
    report_.check(data, {{"the model", model}});
  }

  /// A template, because the JSON of a Comparison has more fields than that of a Study.
  template <class StudyType>
  ExitCode show(const StudyType& study, const PlotOptions& plot_options = {}) const {
    report_.write([&](const PlotOptions& options) { return report(study, options); }, plot_options);
    if (output_.is_json()) {
      print(summary_json(study) + '\n');
    } else if (output_.format()) {
      output_.show(study.table);
      for (const std::string& note : study.notes) print_note(note);
    } else {
      print(summary(study));
    }
    return ExitCode::success;
  }

 private:
  TableOutput output_;
  ReportOutput report_;
};

}  // namespace skewfit::cli
