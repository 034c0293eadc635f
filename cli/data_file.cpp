#include "cli/data_file.hpp"

#include <filesystem>

#include "base/input_error.hpp"
#include "cli/console.hpp"
#include "io/read.hpp"

namespace skewfit::cli {
namespace {

std::optional<char> parse_character(std::string_view option, const std::string& text) {
  if (text.empty()) return std::nullopt;
  if (text == "tab" || text == "\\t") return '\t';
  if (text.size() > 1) throw_input_error("{} needs one character, not '{}'", option, text);
  return text.front();
}

std::optional<io::Dash> parse_dash(const std::string& text) {
  if (text.empty()) return std::nullopt;
  if (text != "zero" && text != "missing")
    throw_input_error("--dash needs zero or missing, not '{}'", text);
  return text == "zero" ? io::Dash::zero : io::Dash::missing;
}

}  // namespace

Option DataFile::get_argument() {
  return {"data", &path_, "A CSV, Excel, Stata, SPSS or SAS file, or - for standard input"};
}

Options DataFile::options() {
  return {
      {"separator", &separator_, "The character between cells, or 'tab'"},
      {"decimal", &decimal_, "The decimal mark: . or ,"},
      {"dash", &dash_, "The meaning of a dash in a numeric column: zero or missing"},
      {"date_order", &date_order_, "The order in text dates such as 03/04/2021: dmy, mdy or ymd"},
      {"skip", &skip_, "The number of lines above the table"},
      {"header", &header_, "The table's first line names the columns"},
      {"no_header", &no_header_, "The table has no names: its columns are x, or x1, x2, ..."},
      {"encoding", &read_options_.encoding, "The file's encoding, if it is not UTF-8"},
      {"sheet", &read_options_.sheet,
       "A workbook's sheet or an .xpt file's data set, by name or position"},
      {"text", &read_options_.text, "Columns that are factors even if they hold numbers"}};
}

io::ReadOptions DataFile::make_read_options() const {
  if (header_ && no_header_) throw_input_error("give --header or --no-header, not both");
  if (skip_.value_or(0) < 0) throw_input_error("--skip cannot be negative");
  io::ReadOptions options = read_options_;
  options.separator = parse_character("--separator", separator_);
  options.decimal = parse_character("--decimal", decimal_);
  options.dash = parse_dash(dash_);
  options.date_order = parse_date_order(date_order_);
  options.skip = skip_;
  options.on_note = print_note;
  if (header_ || no_header_) options.header = header_;
  return options;
}

Table DataFile::read(const io::ChooseColumns& choose) const {
  return io::read_table(path_, make_read_options(), choose);
}

Table DataFile::add_date_columns(Table data) const {
  std::error_code status_error;
  if (path_ == "-" || !std::filesystem::is_regular_file(path_, status_error)) return data;
  io::ReadOptions options = make_read_options();
  options.on_note = [](const auto& /*note*/) {};
  Table all;
  try {
    all = io::read_table(path_, options, {});
  } catch (const InputError&) {
    return data;  // A column that the model does not use must not stop the fit.
  }
  for (const std::string& name : all.names()) {
    if (all[name].is_date() && !data.has(name) && all.rows() == data.rows()) {
      data.add(name, all[name]);
    }
  }
  return data;
}

Result DataFile::attach_to(const Result& model) const {
  return model.with_data(read([&](const auto& header) { return model.columns_for_data(header); }));
}

Result DataFile::attach_file(const Result& model, std::string path) const {
  DataFile other = *this;
  other.path_ = std::move(path);
  return other.attach_to(model);
}

void DataFile::check_output(std::string_view option, const std::string& output) const {
  if (output.empty()) return;
  if (output == "-") throw_input_error("{} needs the name of a file", option);
  std::error_code no_such_file;
  if (std::filesystem::equivalent(path_ == "-" ? "/dev/stdin" : path_, output, no_such_file)) {
    throw_input_error("{} {} would overwrite the data; choose another name", option, output);
  }
  const std::filesystem::path directory = std::filesystem::absolute(output).parent_path();
  if (!std::filesystem::is_directory(directory, no_such_file)) {
    throw_input_error("{} {}: the directory '{}' does not exist", option, output,
                      directory.string());
  }
  if (std::filesystem::is_directory(output, no_such_file)) {
    throw_input_error("{} {} is a directory, but must be a file", option, output);
  }
}

}  // namespace skewfit::cli
