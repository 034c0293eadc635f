#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cli/command.hpp"

namespace skewfit::cli {

/// Parses the command line into a subcommand with its fields set. Returns null after printing the
/// help or the version. Throws InputError for invalid arguments.
std::unique_ptr<Command> parse(const std::vector<std::string>& tokens);

}  // namespace skewfit::cli
