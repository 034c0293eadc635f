// The only file that includes CLI11, which is slow to compile.

#include "cli/parser.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>

#include "base/input_error.hpp"
#include "cli/console.hpp"
#include "cli/values.hpp"
#include "skewfit/version.hpp"

namespace skewfit::cli {
namespace {

std::string hyphenate(std::string_view name) {
  std::string text(name);
  std::ranges::replace(text, '_', '-');
  return text;
}

struct Entry {
  std::string name;
  std::unique_ptr<Command> (*make)();
};

std::vector<Entry> list_commands() {
  return {
#define SKEWFIT_COMMAND(name) {hyphenate(#name), make_##name##_command},
#include "cli/commands.def"
#undef SKEWFIT_COMMAND
  };
}

std::string format_overview() {
  std::string text =
      "Fits skewed, heavy-tailed and zero-mass data.\n"
      "Usage: skewfit COMMAND [ARGUMENTS] [OPTIONS]\n\nCommands:\n";
  for (const Entry& entry : list_commands()) {
    text += fmt::format("  {:<21}{}\n", entry.name, entry.make()->get_usage().summary);
  }
  return text + "\n'skewfit COMMAND --help' lists a command's options, with an example.\n";
}

// An option that takes one of its values at a time reads better in the singular, and a switch that
// is on by default can only be turned off.
std::string get_flag_name(const Option& option) {
  if (option.name == "fixed") return "fix";
  if (option.name == "formulas") return "formula";
  const auto* flag = std::get_if<bool*>(&option.field);
  return (flag != nullptr && **flag ? "no-" : "") + hyphenate(option.name);
}

CLI::Option* add_values(CLI::App& app, const std::string& name, const Option& option) {
  const ValueForm form = get_value_form(option.field);
  const auto read = [name, field = option.field](const CLI::results_t& texts) {
    assign_field(field, name, texts);
    return true;
  };
  CLI::Option* added = app.add_option(name, read, std::string(option.help));
  added->type_name(std::string(form.placeholder))->default_str(form.default_text);
  return form.is_repeatable ? added->take_all() : added;
}

void declare_options(const Usage& usage, CLI::App& app) {
  for (const Option& argument : usage.arguments) {
    CLI::Option* added = add_values(app, std::string(argument.name), argument)->type_name("");
    if (get_value_form(argument.field).is_repeatable) added->expected(-1)->allow_extra_args();
    added->required(&argument < usage.arguments.data() + usage.required_count);
  }
  for (const Option& option : usage.options) {
    const std::string name = "--" + get_flag_name(option);
    if (const auto* flag = std::get_if<bool*>(&option.field)) {
      const auto toggle = [field = *flag, value = !**flag] { *field = value; };
      app.add_flag_callback(name, toggle, std::string(option.help));
    } else {
      add_values(app, name, option);
    }
  }
}

void reject_unparsed_arguments(const std::vector<std::string>& tokens, const Options& options) {
  std::vector<std::string> spellings;
  for (const Option& option : options) spellings.push_back(get_flag_name(option));
  Options spelled = options;
  for (std::size_t i = 0; i < spelled.size(); ++i) spelled[i].name = spellings[i];

  for (const std::string& token : tokens) {
    if (token == "--") continue;
    if (token.size() < 2 || !token.starts_with('-')) {
      throw_input_error(
          "unexpected argument '{}'; a formula or an expression goes in quotes, like 'y ~ x'",
          token);
    }
    const std::string name = token.substr(0, token.find('=')).substr(token[1] == '-' ? 2 : 1);
    throw_input_error("unknown option '{}'; did you mean '--{}'?", token,
                      find_option(spelled, name).name);
  }
}

// Returns false if `tokens` requested help.
bool set_fields(const std::vector<std::string>& tokens, const Usage& usage) {
  CLI::App app(std::string(usage.summary), "skewfit " + tokens.front());
  app.allow_extras()->footer(fmt::format("Example:\n  {}", usage.example));
  app.get_formatter()->column_width(34);
  declare_options(usage, app);
  try {
    app.parse(std::vector(tokens.rbegin(), tokens.rend() - 1));
  } catch (const CLI::CallForHelp&) {
    print(app.help());
    return false;
  } catch (const CLI::ParseError& error) {
    reject_unparsed_arguments(app.remaining(), usage.options);
    throw_input_error("{}; see '{} --help'", error.what(), app.get_name());
  }
  reject_unparsed_arguments(app.remaining(), usage.options);
  return true;
}

}  // namespace

std::unique_ptr<Command> parse(const std::vector<std::string>& tokens) {
  if (tokens.empty()) throw_input_error("a command is needed; see 'skewfit --help'");
  const std::string& first = tokens.front();
  if (first == "--help" || first == "-h" || first == "help") {
    if (tokens.size() > 1) return parse({tokens[1], "--help"});
    print(format_overview());
    return nullptr;
  }
  if (first == "--version") {
    print(fmt::format("skewfit {} ({})\n", version(), cpu_target()));
    return nullptr;
  }
  const std::vector<Entry> entries = list_commands();
  std::vector<std::string> names;
  names.reserve(entries.size());
  for (const Entry& entry : entries) names.push_back(entry.name);
  std::unique_ptr<Command> command =
      entries[require_name_index("command", hyphenate(first), names)].make();
  return set_fields(tokens, command->get_usage()) ? std::move(command) : nullptr;
}

}  // namespace skewfit::cli
