#include "io/stat_file.hpp"

#include <readstat.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <memory>

#include "base/input_error.hpp"
#include "io/callback.hpp"
#include "io/encoding.hpp"
#include "io/number.hpp"
#include "io/patched_file.hpp"
#include "io/sas_deleted_rows.hpp"
#include "io/selection.hpp"
#include "io/stat_column.hpp"
#include "io/stata_labels.hpp"
#include "io/text.hpp"
#include "io/xport_members.hpp"

namespace skewfit::io {
namespace {

struct Format {
  std::string_view extension;
  std::string_view program;
  readstat_error_t (*parse)(readstat_parser_t*, const char*, void*);
  std::optional<DateEncoding> (*parse_display_format)(std::string_view);
};

constexpr auto formats =
    std::to_array<Format>({{".dta", "Stata", readstat_parse_dta, parse_stata_format},
                           {".sav", "SPSS", readstat_parse_sav, parse_spss_format},
                           {".zsav", "SPSS", readstat_parse_sav, parse_spss_format},
                           {".por", "SPSS", readstat_parse_por, parse_spss_format},
                           {".sas7bdat", "SAS", readstat_parse_sas7bdat, parse_sas_format},
                           {".xpt", "SAS", readstat_parse_xport, parse_sas_format}});
constexpr Format sas_catalog = {".sas7bcat", "SAS", readstat_parse_sas7bcat, parse_sas_format};

const Format* find_format(std::string_view extension) {
  return std::ranges::find(formats, extension, &Format::extension);
}

bool is_string(readstat_value_t value) {
  return readstat_value_type_class(value) == READSTAT_TYPE_CLASS_STRING;
}

std::string_view to_string_view(const char* text) { return text == nullptr ? "" : text; }

// One file, and the decoder of its text. ReadStat's own conversion never flushes iconv, which in
// windows-1255 and windows-1258 moves the last letter of each string to the start of the next.
class StatSource {
 public:
  StatSource(const Format& format, const std::string& path, const ReadOptions& options)
      : format_(format), file_(path), encoding_option_(options.encoding) {
    if (format.parse == readstat_parse_sav) {
      // ReadStat rejects a creation date with a localised month, and the date is not needed.
      constexpr std::uint64_t creation_date_offset = 92;
      file_.override_bytes(creation_date_offset, "01 Jan 7000:00:00");
    }
    if (format.parse == readstat_parse_xport) select_xport_member(file_, options);
    if (format.parse == readstat_parse_sas7bdat) deleted_rows_ = extract_deleted_rows(file_);
    if (format.parse == readstat_parse_dta) {
      // Before format 117, which is XML, the first byte is the format number.
      const std::string first_byte = file_.read_bytes(0, 1);
      if (!first_byte.empty() && first_byte != "<") stata_format_ = first_byte[0] & 0xFF;
    }
  }

  const Format& get_format() const { return format_; }
  bool has_legacy_labels() const { return stata_format_ <= last_legacy_stata_format; }

  /// Call directly after a parse, which ends at the start of the value labels.
  std::vector<StataLabel> read_legacy_labels() {
    return read_legacy_stata_labels(file_, file_.get_position());
  }

  bool is_deleted_row(std::uint64_t row) const {
    return std::ranges::binary_search(deleted_rows_, row);
  }

  /// Up to format 105, Stata's missing double is 2^333, which ReadStat returns as a number.
  bool is_legacy_missing(double value) const { return stata_format_ <= 105 && value == 0x1p333; }

  readstat_error_t parse_file(const readstat_callbacks_t& handlers, void* context) {
    const std::unique_ptr<readstat_parser_t, void (*)(readstat_parser_t*)> parser(
        readstat_parser_init(), readstat_parser_free);
    parser->handlers = handlers;
    file_.attach_parser(parser.get());
    if (!encoding_option_.empty()) {
      readstat_set_file_character_encoding(parser.get(), encoding_option_.c_str());
    }
    if (!is_portable_file()) readstat_set_handler_character_encoding(parser.get(), nullptr);
    return format_.parse(parser.get(), "", context);
  }

  void select_encoding(readstat_metadata_t* metadata) {
    constexpr int first_utf8_stata_format = 118;
    encoding_ = to_string_view(readstat_get_file_encoding(metadata));
    if (format_.parse == readstat_parse_dta &&
        readstat_get_file_format_version(metadata) < first_utf8_stata_format) {
      encoding_ = "windows-1252";
    }
    if (!encoding_option_.empty()) encoding_ = encoding_option_;
    if (!encoding_.empty() && !equals_ignoring_case(encoding_, "utf-8") && !is_portable_file()) {
      converter_.emplace(encoding_, "UTF-8");
    }
  }

  /// Converts `text` to UTF-8. A character that the field's width truncated is dropped.
  std::string decode_text(std::string_view text) {
    std::string decoded(text);
    if (!converter_) return decoded;
    if (!converter_->convert(decoded)) {
      throw_input_error("the text is not valid {}; check --encoding", encoding_);
    }
    return decoded += converter_->flush();
  }

 private:
  // A portable file has its own character table, which ReadStat applies.
  bool is_portable_file() const { return format_.parse == readstat_parse_por; }

  const Format& format_;
  PatchedFile file_;
  std::string encoding_option_;
  std::string encoding_;
  std::optional<EncodingConverter> converter_;
  std::vector<std::uint64_t> deleted_rows_;
  int stata_format_ = std::numeric_limits<int>::max();  // known only for a .dta file before 117
};

// The state of one pass of ReadStat over a file.
template <class Derived>
class Pass {
 protected:
  explicit Pass(StatSource& source) : source_(source) {}

  void parse_source(const readstat_callbacks_t& handlers) {
    const readstat_error_t error = source_.parse_file(handlers, static_cast<Derived*>(this));
    guard_.rethrow();
    if (error == READSTAT_OK) return;
    // ReadStat reports a damaged length field as a failed allocation.
    throw_input_error(
        "cannot read this as a {} {} file: {}{}", source_.get_format().program,
        source_.get_format().extension,
        readstat_error_message(error == READSTAT_ERROR_MALLOC ? READSTAT_ERROR_PARSE : error),
        error == READSTAT_ERROR_UNSUPPORTED_CHARSET ? "; check --encoding" : "");
  }

  template <class Action>
  static int run_guarded(void* context, const Action& action) {
    auto& self = *static_cast<Derived*>(context);
    return self.guard_.run([&] { action(self); }) ? READSTAT_HANDLER_OK : READSTAT_HANDLER_ABORT;
  }

  StatSource& source_;

 private:
  CallbackGuard guard_;
};

struct Variable {
  std::string name;
  std::string label_set_name;
  std::string display_format;
};

struct Dictionary {
  std::vector<Variable> variables;
  std::map<std::string, LabelSet> label_sets;
};

// Reads names, formats and labels. SPSS reports labels before the encoding, so text is decoded
// last.
class DictionaryPass : public Pass<DictionaryPass> {
 public:
  DictionaryPass(StatSource& source, const Limits& limits) : Pass(source), limits_(limits) {}

  void read_into(Dictionary& dictionary) && {
    parse_source({.metadata = on_metadata,
                  .variable = on_variable,
                  .value_label = source_.has_legacy_labels() ? nullptr : on_label});
    if (source_.has_legacy_labels()) {
      for (StataLabel& label : source_.read_legacy_labels()) {
        label_sets_[label.table_name].numeric_labels.emplace(label.code, std::move(label.text));
      }
    }
    for (const Variable& variable : variables_) {
      dictionary.variables.push_back({source_.decode_text(variable.name),
                                      source_.decode_text(variable.label_set_name),
                                      variable.display_format});
    }
    for (const auto& [name, labels] : label_sets_) {
      LabelSet& decoded = dictionary.label_sets[source_.decode_text(name)];
      for (const auto& [code, label] : labels.numeric_labels) {
        decoded.numeric_labels.emplace(code, source_.decode_text(label));
      }
      for (const auto& [code, label] : labels.string_labels) {
        decoded.string_labels.emplace(trim(source_.decode_text(code)), source_.decode_text(label));
      }
    }
  }

 private:
  static int on_metadata(readstat_metadata_t* metadata, void* context) {
    return run_guarded(context,
                       [&](DictionaryPass& self) { self.source_.select_encoding(metadata); });
  }

  static int on_variable(int /*index*/, readstat_variable_t* variable, const char* label_set_name,
                         void* context) {
    return run_guarded(context, [&](DictionaryPass& self) {
      if (self.variables_.size() == self.limits_.columns) {
        throw_input_error("there are more than {} columns, the limit", self.limits_.columns);
      }
      self.variables_.push_back(
          {std::string(to_string_view(readstat_variable_get_name(variable))),
           std::string(to_string_view(label_set_name)),
           std::string(to_string_view(readstat_variable_get_format(variable)))});
    });
  }

  static int on_label(const char* label_set_name, readstat_value_t value, const char* label,
                      void* context) {
    return run_guarded(context, [&](DictionaryPass& self) {
      LabelSet& labels = self.label_sets_[std::string(to_string_view(label_set_name))];
      if (is_string(value)) {
        labels.string_labels.emplace(to_string_view(readstat_string_value(value)),
                                     to_string_view(label));
      } else if (const double code = readstat_double_value(value); !std::isnan(code)) {
        labels.numeric_labels.emplace(code, to_string_view(label));
      }
    });
  }

  const Limits& limits_;
  std::vector<Variable> variables_;
  std::map<std::string, LabelSet> label_sets_;
};

// Reads the values of the selected variables, and skips the others.
class DataPass : public Pass<DataPass> {
 public:
  DataPass(StatSource& source, Dictionary dictionary, const ReadOptions& options,
           const ChooseColumns& choose)
      : Pass(source), column_indices_(dictionary.variables.size()) {
    std::vector<std::string> names(dictionary.variables.size());
    std::ranges::transform(dictionary.variables, names.begin(), &Variable::name);
    selected_ = select_columns(names, options, choose);
    for (const SelectedColumn& column : selected_) {
      const Variable& variable = dictionary.variables[column.position];
      column_indices_[column.position].push_back(columns_.size());
      columns_.emplace_back(column, dictionary.label_sets[variable.label_set_name],
                            source.get_format().parse_display_format(variable.display_format),
                            options);
    }
  }

  Table read_table() && {
    parse_source({.variable = on_variable, .value = on_value});
    if (row_count_ == 0) throw_input_error("there are no rows of data");
    Table table = Table::without_columns(row_count_);
    for (std::size_t i = 0; i < selected_.size(); ++i) {
      table.add(selected_[i].name, std::move(columns_[i]).finish());
    }
    return table;
  }

 private:
  // The first variable is always read, to count the rows.
  static int on_variable(int index, readstat_variable_t* /*variable*/, const char* /*labels*/,
                         void* context) {
    const auto& indices = static_cast<DataPass*>(context)->column_indices_;
    const bool is_selected = index < std::ssize(indices) && !indices[index].empty();
    return index == 0 || is_selected ? READSTAT_HANDLER_OK : READSTAT_HANDLER_SKIP_VARIABLE;
  }

  static int on_value(int row, readstat_variable_t* variable, readstat_value_t value,
                      void* context) {
    return run_guarded(context, [&](DataPass& self) {
      if (!self.source_.is_deleted_row(row)) self.add_value(variable, value);
    });
  }

  void add_value(readstat_variable_t* variable, readstat_value_t value) {
    const int index = readstat_variable_get_index(variable);
    if (index == 0) ++row_count_;
    const bool is_missing = readstat_value_is_missing(value, variable) != 0;
    for (const std::size_t i : column_indices_.at(index)) {
      if (is_string(value)) {
        columns_[i].add(
            is_missing ? "" : source_.decode_text(to_string_view(readstat_string_value(value))));
      } else {
        const double number = readstat_double_value(value);
        columns_[i].add(is_missing || source_.is_legacy_missing(number) ? missing_number : number);
      }
    }
  }

  std::vector<SelectedColumn> selected_;
  std::vector<StatColumn> columns_;
  std::vector<std::vector<std::size_t>> column_indices_;  // into `columns_`, for each variable
  std::size_t row_count_ = 0;
};

// SAS stores value labels in a separate catalog: NAME.sas7bcat, or the directory's
// formats.sas7bcat.
void read_sas_catalogs(const std::filesystem::path& data_path, const ReadOptions& options,
                       Dictionary& dictionary) {
  using Path = std::filesystem::path;
  for (const Path& path : {Path(data_path).replace_extension(sas_catalog.extension),
                           Path(data_path).replace_filename("formats.sas7bcat")}) {
    if (!exists(path)) continue;
    StatSource catalog(sas_catalog, path.string(), options);
    DictionaryPass(catalog, options.limits).read_into(dictionary);
  }
}

}  // namespace

bool is_stat_file(std::string_view extension) { return find_format(extension) != formats.end(); }

Table read_stat_file(const std::string& path, std::string_view extension,
                     const ReadOptions& options, const ChooseColumns& choose) {
  const Format& format = *find_format(extension);
  StatSource source(format, path, options);
  Dictionary dictionary;
  DictionaryPass(source, options.limits).read_into(dictionary);
  if (format.parse == readstat_parse_sas7bdat) read_sas_catalogs(path, options, dictionary);
  return DataPass(source, std::move(dictionary), options, choose).read_table();
}

}  // namespace skewfit::io
