// Names, order and values against R's model.matrix() and eval(). See r_reference.R.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <sstream>

#include "formula/support.hpp"

namespace skewfit {
namespace {

using Cells = std::vector<std::string>;

// The lines that start with `tag`, without it.
std::vector<Cells> records(std::string_view tag) {
  std::ifstream file("tests/formula/r_reference.tsv");
  EXPECT_TRUE(file) << "tests run from the root of the project";
  std::vector<Cells> found;
  for (std::string line; std::getline(file, line);) {
    std::istringstream stream(line);
    Cells cells;
    for (std::string cell; std::getline(stream, cell, '\t');) cells.push_back(cell);
    if (cells.front() == tag) found.emplace_back(cells.begin() + 1, cells.end());
  }
  return found;
}

Vector numbers(std::span<const std::string> cells) {
  Vector values;
  for (const std::string& cell : cells) values.push_back(cell == "NA" ? NAN : std::stod(cell));
  return values;
}

Column column(std::string_view kind, std::span<const std::string> cells) {
  if (kind == "numeric") return Column::numeric(numbers(cells));
  if (kind == "logical") return Column::logical(numbers(cells));
  std::vector<std::int32_t> codes;
  codes.reserve(cells.size());
  for (int row = 0; row < std::ssize(cells); ++row) {
    codes.push_back(cells[row] == "NA" ? Column::missing_code : row);
  }
  return Column::text(codes, {cells.begin(), cells.end()});
}

Table table(std::string_view tag) {
  Table rows;
  for (const Cells& cells : records(tag)) {
    rows.add(cells[0], column(cells[1], std::span(cells).subspan(2)));
  }
  return rows;
}

Vector digests(const Design& design) {
  std::vector<Vector> columns = test::to_dense_columns(design);
  if (!design.offset.empty()) columns.emplace_back(design.offset.begin(), design.offset.end());
  Vector sums(columns.size());
  for (std::size_t j = 0; j < columns.size(); ++j) {
    for (std::size_t i = 0; i < design.row_count; ++i) sums[j] += columns[j][i] * std::sin(i + 1);
  }
  return sums;
}

void expect_close(ConstSpan got, ConstSpan expected) {
  ASSERT_EQ(got.size(), expected.size());
  for (std::size_t i = 0; i < got.size(); ++i) {
    if (got[i] == expected[i] || (std::isnan(got[i]) && std::isnan(expected[i]))) continue;
    // The file has 13 digits, and a digest may have lost one to cancellation.
    const double scale = std::isfinite(expected[i]) ? std::max(1.0, std::abs(expected[i])) : 0;
    EXPECT_NEAR(got[i], expected[i], 1e-11 * scale) << "at " << i;
  }
}

TEST(AgainstR, ModelMatricesOnFittedAndNewRows) {
  const Table fitted = table("fitted");
  const Table fresh = table("new");
  const std::vector<Cells> formulas = records("formula");
  const std::vector<Cells> on_fitted = records("on fitted");
  const std::vector<Cells> on_new = records("on new");
  ASSERT_GT(formulas.size(), 100);

  for (std::size_t i = 0; i < formulas.size(); ++i) {
    const Formula written = Formula::parse(formulas[i].front(), fitted.names());
    const Formula reread = Formula::parse(written.get_text(), written.list_columns());
    SCOPED_TRACE(formulas[i].front() + ", reread as " + written.get_text());
    EXPECT_EQ(reread.get_text(), written.get_text());
    for (const Formula& formula : {written, reread}) {
      const DesignSpec design_spec = DesignSpec::from_data(formula, fitted, {});
      const Design design = design_spec.build_design(fitted);
      EXPECT_EQ(design.names, Cells(formulas[i].begin() + 1, formulas[i].end()));
      expect_close(digests(design), numbers(on_fitted[i]));
      expect_close(digests(design_spec.build_design(fresh.select(design_spec.list_columns()))),
                   numbers(on_new[i]));
    }
  }
}

TEST(AgainstR, ExpressionsWithMissingValues) {
  const Table rows = table("incomplete");
  const std::vector<Cells> expressions = records("expression");
  ASSERT_GT(expressions.size(), 50);

  for (const Cells& cells : expressions) {
    SCOPED_TRACE(cells[0]);
    const Expression expression = Expression::parse(cells[0]);
    const Column expected = column(cells[2], std::span(cells).subspan(3));
    const Column got = expression.evaluate(rows);
    EXPECT_EQ(expression.get_text(), cells[1]);
    EXPECT_EQ(got.kind(), expected.kind());
    expect_close(got.values(), expected.values());
  }
}

}  // namespace
}  // namespace skewfit
