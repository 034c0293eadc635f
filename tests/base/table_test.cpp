#include "skewfit/table.hpp"

#include <gmock/gmock.h>

#include <numeric>

#include "base/table_copy.hpp"
#include "skewfit/error.hpp"
#include "support/errors.hpp"

namespace skewfit {
namespace {

using test::get_input_error_message;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(Column, TextLevelsAreSorted) {
  const std::vector<std::string> cells = {"pear", "apple", "pear", "fig"};
  const Column column = Column::text(cells);
  EXPECT_EQ(column.levels()[0], "apple");
  EXPECT_THAT(std::span(column.codes()), ElementsAre(2, 0, 2, 1));
}

TEST(Column, RejectsCodeWithoutLevel) {
  EXPECT_THAT(get_input_error_message([] {
                Column::factor({0, 2}, {"a", "b"});
              }),
              HasSubstr("row 2"));
}

TEST(Table, SuggestsTheNearestColumn) {
  Table table;
  table.add("price", {1.0}).add("lotsize", {2.0});
  EXPECT_EQ(get_input_error_message([&] { table["Pirce"]; }),
            "unknown column 'Pirce'; did you mean 'price'?");
  EXPECT_THAT(get_input_error_message([&] { table["zone"]; }),
              HasSubstr("there are 'price' and 'lotsize'"));
}

TEST(Table, RejectsRaggedAndDuplicateColumns) {
  Table table;
  table.add("a", {1, 2});
  EXPECT_THAT(get_input_error_message([&] {
                table.add("b", {1, 2, 3});
              }),
              HasSubstr("'b' has 3 rows"));
  EXPECT_THAT(get_input_error_message([&] { table.add("a", {1, 2}); }), HasSubstr("two columns"));
}

TEST(Table, FindsEachOfManyColumns) {
  Table table;
  for (int j = 0; j < 200; ++j) table.add(std::to_string(j), {1.0 * j});
  const Table copy = table.owned();
  for (int j = 0; j < 200; ++j) {
    EXPECT_EQ(copy[std::to_string(j)].values()[0], j);
    EXPECT_THROW(table.add(std::to_string(j), {0}), InputError);
  }
  EXPECT_FALSE(copy.has("200"));
}

TEST(Table, RowNumbersArePreservedByNestedSubsets) {
  Table table;
  table.add("a", {10, 20, 30, 40});
  const Table taken = table.take(std::vector<std::size_t>{1, 3}).take(std::vector<std::size_t>{1});
  EXPECT_EQ(taken["a"].values()[0], 40);
  EXPECT_EQ(taken.row_number(0), 4);
}

TEST(Table, AnOwnedCopyIgnoresLaterChanges) {
  std::vector<double> values = {1, 2};
  const Table owned = Table().add("a", Array<double>::borrow(values)).owned();
  values[0] = 99;
  EXPECT_EQ(owned["a"].values()[0], 1);
}

TEST(Table, CopiesOfLargeTablesKeepKindsAndRowNumbers) {
  constexpr std::size_t rows = 60'000;  // enough for threads
  std::vector<double> values(rows);
  std::iota(values.begin(), values.end(), 0);
  Table table;
  table.add("x", Array<double>::borrow(values))
      .add("flag", Column::logical(std::vector<double>(rows, 1)))
      .add("group", Column::factor(std::vector<std::int32_t>(rows, 1), {"a", "b"}));
  const Table owned = make_owned_copy(table, {.threads = 2});
  const Table some = copy_rows(table, std::vector<std::size_t>{rows - 1, 7}, {.threads = 2});
  values[7] = -1;

  EXPECT_EQ(owned.names(), table.names());
  EXPECT_EQ(owned["x"].values()[7], 7);
  EXPECT_EQ(some["x"].values()[1], 7);
  EXPECT_EQ(some["flag"].kind(), Column::Kind::logical);
  EXPECT_EQ(some["group"].codes()[0], 1);
  EXPECT_EQ(some.row_number(0), rows);
}

}  // namespace
}  // namespace skewfit
