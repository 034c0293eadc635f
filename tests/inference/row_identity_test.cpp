#include <algorithm>
#include <numeric>
#include <random>

#include "inference/fingerprint.hpp"
#include "inference/support.hpp"
#include "skewfit/series.hpp"
#include "skewfit/storage.hpp"

namespace skewfit::test {
namespace {

std::vector<std::size_t> make_range(std::size_t first, std::size_t count) {
  std::vector<std::size_t> indices(count);
  std::iota(indices.begin(), indices.end(), first);
  return indices;
}

// As `Table::take`, but the rows are numbered afresh.
Table copy_rows(const Table& table, std::span<const std::size_t> indices) {
  Table copy;
  for (const std::string& name : table.names()) copy.add(name, table[name].take(indices));
  return copy;
}

Table permute_rows(const Table& table, unsigned seed) {
  std::vector<std::size_t> order = make_range(0, table.rows());
  std::ranges::shuffle(order, std::mt19937(seed));
  return copy_rows(table, order);
}

RowMatch match_tables(const Table& first, const Table& second) {
  return match_fingerprints(compute_fingerprint(first), compute_fingerprint(second));
}

TEST(Fingerprint, DistinguishesReorderedFromDifferentRows) {
  EXPECT_EQ(match_tables(load_panel(), load_panel()), RowMatch::identical);
  for (unsigned seed = 0; seed < 20; ++seed) {
    const Table permuted = permute_rows(load_panel(), seed);
    EXPECT_EQ(match_tables(load_panel(), permuted), RowMatch::reordered);
    EXPECT_EQ(match_tables(load_panel(), Table(load_panel()).replace("x", permuted["x"])),
              RowMatch::different);
  }
}

TEST(Fingerprint, IgnoresStorage) {
  const double missing = std::nan("");
  const auto make_table = [](const Column& column) { return Table().add("x", column); };
  const Table expected = make_table(Column::numeric({1, 0, missing}));
  for (const Column& column :
       {Column::logical({1, -0.0, -missing}), Column::factor({0, 1, -1}, {"1", "0"}),
        Column::factor({2, 0, -1}, {"FALSE", "unused", "TRUE"})}) {
    EXPECT_EQ(match_tables(expected, make_table(column)), RowMatch::identical);
  }
  EXPECT_EQ(match_tables(make_table(Column::date({19000.25})),
                         make_table(Column::date({19000.25 * 86400}, DateUnit::seconds))),
            RowMatch::identical);
}

// Saved models hold these hashes. The expected values come from an implementation in Python.
TEST(Fingerprint, HashesAreStable) {
  const Fingerprint actual =
      compute_fingerprint(Table().add("x", {1.5, -2}).add("g", Column::factor({1, 0}, {"a", "b"})));
  EXPECT_EQ(actual.row_hash, 0xf1d0dcce8b7bb582U);
  EXPECT_EQ(actual.columns[0].multiset_hash, 0xe033c0b604e3233bU);
  EXPECT_EQ(actual.columns[1].sequence_hash, 0xd170ba73ebff1efU);
}

TEST(Fingerprint, PartsAndThreadsGiveTheSameHashes) {
  const std::size_t row_count = 70'000;
  Numbers values(row_count);
  std::iota(values.begin(), values.end(), 0.5);
  const Table table = Table().add("x", values);
  Fingerprint joined = compute_fingerprint(table.take(make_range(0, 1001)));
  joined.append_rows(compute_fingerprint(table.take(make_range(1001, row_count - 1001))));
  const Fingerprint whole = compute_fingerprint(table, {.threads = 2});
  EXPECT_EQ(match_fingerprints(joined, whole), RowMatch::identical);
  EXPECT_EQ(joined.row_hash, whole.row_hash);
}

TEST(RowIdentity, PermutedRowsGiveTheSameClusteredErrors) {
  FitOptions options;
  options.subset = "year > 1";
  const Result original = fit(load_panel(), "level ~ x", options);
  const ErrorOptions errors{.cluster = {"firm"}};
  options.cluster = errors.cluster;
  const double expected = fit(load_panel(), "level ~ x", options).estimates()[1].std_error;
  for (unsigned seed = 0; seed < 3; ++seed) {
    const Table permuted = permute_rows(load_panel(), seed);
    for (const Result& result : {original, deserialise(serialise(original))}) {
      const Result actual = with_errors(with_columns(result, permuted, errors.cluster), errors);
      EXPECT_NEAR(actual.estimates()[1].std_error, expected, 1e-8 * expected);
      const Table mispaired = Table(load_panel()).replace("x", permuted["x"]);
      EXPECT_INPUT_ERROR(with_columns(result, mispaired, errors.cluster), "not the rows");
    }
  }
}

TEST(RowIdentity, InvalidOrderOrPositionsThrow) {
  const Result result = fit(load_panel(), "level ~ x", {});
  const std::vector<std::size_t> out_of_range = make_range(1, load_panel().rows());
  EXPECT_INPUT_ERROR(result.with_data(load_panel(), out_of_range), "permutation");
  EXPECT_INPUT_ERROR(with_columns(result, load_panel(), {}, out_of_range), "positions");
}

TEST(RowIdentity, OtherRowsServeAsHoldoutOrWindow) {
  const Table training = copy_rows(load_panel(), make_range(0, 80));
  const Table later = copy_rows(load_panel(), make_range(80, 80));
  const Array<double>& y = later["level"].values();
  EXPECT_NEAR(get_cell(balance(fit(training, "level ~ x", {}), "", later), "actual"),
              std::accumulate(y.begin(), y.end(), 0.0), 1e-9);

  const Result series = ar_regression(training, "level ~ 1", {});
  const double loc = series.estimates()[0].value;
  const double phi = series.estimates()[1].value;
  EXPECT_NEAR(get_cell(predict(series.with_data(later), PredictOptions()), "mean"),
              loc + phi * (y[79] - loc), 1e-9);
}

}  // namespace
}  // namespace skewfit::test
