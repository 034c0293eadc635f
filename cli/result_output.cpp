#include "cli/result_output.hpp"

#include <nlohmann/json.hpp>

#include "cli/console.hpp"
#include "skewfit/inference.hpp"
#include "skewfit/report.hpp"
#include "skewfit/storage.hpp"

namespace skewfit::cli {
namespace {

std::string format_text(const Result& result, const std::vector<Section>& sections) {
  std::string text = summary(result);
  for (const Section& section : sections) text += '\n' + section.title + '\n' + section.text;
  return text;
}

std::string format_json(const Result& result, const std::vector<Section>& sections) {
  if (sections.empty()) return summary_json(result) + '\n';
  using Json = nlohmann::ordered_json;
  Json json = Json::parse(summary_json(result));
  for (const Section& section : sections) json[section.key] = Json::parse(to_json(section.table));
  return json.dump(2) + '\n';
}

std::string format_tables(const Result& result, const std::vector<Section>& sections, double level,
                          TableFormat format) {
  const std::vector<std::string> shown{"name",  "estimate", "std_error", "z", "p_value",
                                       "lower", "upper",    "kind",      "df"};
  std::string text = formatted(result.estimate_table(level).select(shown), format);
  for (const Section& section : sections) text += '\n' + formatted(section.table, format);
  return text;
}

}  // namespace

Options ResultOutput::options() {
  return join(
      output_.options(),
      Options{{"save", &model_path_, "Write the model to this file, for 'skewfit predict'"},
              {"residuals", &residuals_path_, "Write each row's residuals to this CSV file"}},
      report_.options(), post_estimation_.options());
}

void ResultOutput::check(const DataFile& data) const {
  output_.check();
  report_.check(data, {{"--save", model_path_}, {"--residuals", residuals_path_}});
}

ExitCode ResultOutput::show(const Result& result, const Table& data,
                            const ModelOptions& model) const {
  const bool is_usable_fit = is_usable(result.status());
  std::vector<Section> sections;
  if (is_usable_fit) {
    // Files come first, because a closed pipe ends the program.
    if (!model_path_.empty()) save(result, model_path_);
    if (!residuals_path_.empty()) {
      write_file(residuals_path_, to_csv(residuals(result, {.seed = model.seed})));
    }
    sections = post_estimation_.run(result, data, model);
  }
  const auto make_report = [&](const PlotOptions& options) {
    Report page = report(result, options);
    for (const Section& section : sections) page.tables.emplace_back(section.title, section.table);
    return page;
  };
  report_.write(make_report, {.seed = model.seed, .execution = model.execution});
  const std::optional<TableFormat> format = output_.format();
  if (format) {
    print(format_tables(result, sections, post_estimation_.level(), *format));
    for (const std::string& note : result.notes()) print_note(note);
  } else {
    print(output_.is_json() ? format_json(result, sections) : format_text(result, sections));
  }
  if (!output_.is_unset() || !is_interactive()) {
    for (const std::string& warning : result.warnings()) print_warning(warning);
  }
  if (!is_usable_fit && !(model_path_ + residuals_path_).empty()) {
    print_warning("There is no usable fit, so no file was written.");
  }
  return is_usable_fit ? ExitCode::success : ExitCode::no_usable_fit;
}

}  // namespace skewfit::cli
