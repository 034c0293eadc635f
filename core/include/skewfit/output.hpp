#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "skewfit/table.hpp"

// For a program that writes to a stream or a terminal.
namespace skewfit {

/// Calls `write` for each line of `to_csv`.
void for_each_csv_line(const Table& table, const std::function<void(const std::string&)>& write);

/// `text` with its control characters escaped, to prevent terminal escape injection.
std::string printable(std::string_view text);

}  // namespace skewfit
