#pragma once

#include <string_view>

#include "skewfit/execution.hpp"
#include "skewfit/table.hpp"

// Results go to standard output, and everything else to standard error.

namespace skewfit::cli {

/// These throw std::system_error if the output cannot be written.
void print(std::string_view text);
void print_csv(const Table& table);

void print_note(std::string_view message);
void print_warning(std::string_view message);
void print_error(std::string_view message);

/// True if both stdout and stderr are terminals, so that a message need not be printed on both.
bool is_interactive();

/// For Execution::on_progress. Once the work has taken half a second, this keeps one line up to
/// date on a terminal. The next output replaces that line.
void show_progress(const Progress& progress);

}  // namespace skewfit::cli
