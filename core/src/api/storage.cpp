#include "skewfit/storage.hpp"

#include <cerrno>
#include <cstdio>
#include <nlohmann/json.hpp>
#include <system_error>

#include "base/input_error.hpp"
#include "base/saved_values.hpp"
#include "inference/saved_state.hpp"
#include "models/loaders.hpp"
#include "skewfit/version.hpp"

namespace skewfit {
namespace {

using nlohmann::json;

constexpr const char* format_name = "skewfit model";
constexpr std::size_t format_version = 1;
// Parsing needs no recursion, but copying or comparing a value does.
constexpr int max_json_depth = 32;

void check_nesting(const json& value, int depth) {
  if (!value.is_structured()) return;
  if (depth == max_json_depth) throw_input_error("it is nested more than {} deep", max_json_depth);
  for (const json& inner : value) check_nesting(inner, depth + 1);
}

// Runs `step`, and rethrows its errors as an InputError that reports `subject` as damaged.
template <class Step>
auto run_load_step(std::string_view subject, const Step& step) {
  try {
    return step();
  } catch (const json::exception& error) {
    // The library's message starts with its own code, and may end by quoting the file at length.
    std::string_view reason = error.what();
    reason.remove_prefix(reason.find("] ") + 2);
    throw_input_error("{} is damaged, or is not a saved model: {:.200}", subject,
                      reason.substr(0, reason.find("; last read")));
  } catch (const InputError& error) {
    throw_input_error("{} is damaged: {}", subject, error.what());
  }
}

template <class Source>
Result read_model(const Source& source, std::string_view subject) {
  const json saved = run_load_step(subject, [&] { return json::parse(source); });
  run_load_step(subject, [&] { check_nesting(saved, 0); });
  if (!saved.contains("format") || saved.at("format") != format_name) {
    throw_input_error("{} is not a saved model; make one with --save or save(), not with --json",
                      subject);
  }
  const std::size_t version =
      run_load_step(subject, [&] { return load_count(saved.at("version")); });
  if (version == 0) throw_input_error("{} is damaged: there is no format 0", subject);
  if (version > format_version) {
    throw_input_error("{} is in format {}, but this skewfit reads formats up to {}; upgrade it",
                      subject, version, format_version);
  }
  const std::string model = run_load_step(subject, [&] { return load_text(saved.at("model")); });
  Loader* const loader = find_loader(model);
  if (loader == nullptr) {
    throw_input_error("{} holds a model of kind '{}', which this skewfit does not know", subject,
                      model);
  }
  return run_load_step(subject, [&] {
    auto state = std::make_shared<Result::State>(load_state(saved));
    state->estimator = loader(saved.at("estimator"), state->fit);
    return Result(std::move(state));
  });
}

}  // namespace

std::string serialise(const Result& result) {
  json parts = save_state(result.state());
  result.state().estimator->to_json(parts["estimator"]);
  // A line for each part, after one that says what the file is.
  std::string text =
      fmt::format(R"({{"format":"{}","version":{},"written_by":"skewfit {}","model":"{}")",
                  format_name, format_version, version(), result.model());
  for (const char* key :
       {"estimator", "fit", "errors", "selection", "covariance", "inverse_information", "draws"}) {
    text += fmt::format(",\n\"{}\":{}", key, parts[key].dump());
  }
  return text + "}\n";
}

Result deserialise(std::string_view text) { return read_model(text, "the text"); }

void save(const Result& result, const std::string& path) { write_file(path, serialise(result)); }

Result load(const std::string& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"),
                                                             std::fclose);
  // fopen succeeds on a directory; only the first read fails.
  if (file) std::ungetc(std::fgetc(file.get()), file.get());
  if (!file || std::ferror(file.get()) != 0) {
    throw_input_error("cannot read '{}': {}", path, std::generic_category().message(errno));
  }
  return read_model(file.get(), fmt::format("'{}'", path));
}

}  // namespace skewfit
