#pragma once

#include <gtest/gtest.h>

#include <optional>
#include <string>

#include "skewfit/table.hpp"

namespace skewfit::test {

/// A public data set from $SKEWFIT_DATA or ../shared/data, if it is there. Where it should be
/// ($CI is set and ../shared exists), its absence also fails the test.
std::optional<Table> load_shared_table(const std::string& file);

}  // namespace skewfit::test

/// Declares `const Table& name` for the data set, or ends the test as skipped.
#define SKEWFIT_SHARED_TABLE(name, file)                                            \
  const auto name##_if_present = ::skewfit::test::load_shared_table(file);          \
  if (!name##_if_present) GTEST_SKIP() << (file) << " is absent; set SKEWFIT_DATA"; \
  const ::skewfit::Table& name = *name##_if_present
