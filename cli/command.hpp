#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

#include "skewfit/options.hpp"

namespace skewfit::cli {

enum class ExitCode {
  success = 0,
  system_failure = 1,  ///< The output could not be written, or memory ran out.
  bad_input = 2,
  no_usable_fit = 3,
};

/// A subcommand's arguments and options. Each points at the field that parsing sets.
struct Usage {
  std::string_view summary;
  std::string_view example;
  Options arguments;               ///< Given by position.
  std::size_t required_count = 0;  ///< How many of the arguments must be given.
  Options options;                 ///< Given by name.
};

/// Concatenates lists of options.
template <class... Lists>
Options join(Options first, const Lists&... rest) {
  (first.insert(first.end(), rest.begin(), rest.end()), ...);
  return first;
}

/// For a command that has no use for the option keep_data.
inline Options without_keep_data(Options options) {
  std::erase_if(options, [](const Option& option) { return option.name == "keep_data"; });
  return options;
}

class Command {
 public:
  virtual ~Command() = default;
  virtual Usage get_usage() = 0;
  /// Called after parsing has set the fields of `get_usage`. Throws InputError for invalid input.
  virtual ExitCode run() = 0;
};

#define SKEWFIT_COMMAND(name) std::unique_ptr<Command> make_##name##_command();
#include "cli/commands.def"
#undef SKEWFIT_COMMAND

}  // namespace skewfit::cli
