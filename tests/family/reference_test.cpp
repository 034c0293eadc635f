// Every family against values from high-precision arithmetic, on every CPU target.

#include <gtest/gtest.h>

#include "simd/targets.hpp"
#include "support/distributions.hpp"

namespace skewfit {
namespace {

using test::compute_relative_error;

void check_row(const Family& family, const test::ReferenceRow& row) {
  const auto kernel = family.make_kernel({.shared = row.point});
  const Vector x{row.x};
  Vector density(1);
  Vector lower(1);
  Vector upper(1);
  kernel->log_density(x, {}, density);
  kernel->log_tails(x, {}, {lower, upper});
  EXPECT_LE(compute_relative_error(density[0], row.log_density), 1e-12) << "logpdf " << density[0];
  EXPECT_LE(compute_relative_error(lower[0], row.log_tails.lower), 1e-12) << "logcdf " << lower[0];
  EXPECT_LE(compute_relative_error(upper[0], row.log_tails.upper), 1e-12) << "logsf " << upper[0];
}

TEST(ReferenceValues, MatchForEveryFamilyOnEverySimdTarget) {
  for_each_target([&] {
    for (const Family* family : list_families()) {
      const auto rows = test::load_reference_rows(*family);
      EXPECT_FALSE(rows.empty()) << family->info().name << " has no reference values";
      for (const test::ReferenceRow& row : rows) {
        SCOPED_TRACE(std::string(get_current_target()) + ": " + row.line);
        check_row(*family, row);
      }
    }
  });
}

}  // namespace
}  // namespace skewfit
