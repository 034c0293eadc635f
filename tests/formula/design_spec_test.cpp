#include "formula/design_spec.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>
#include <random>

#include "formula/support.hpp"
#include "support/errors.hpp"

namespace skewfit {
namespace {

using nlohmann::json;
using test::get_input_error_message;
using test::make_design_spec;
using test::to_dense_columns;
using test::to_text_column;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pointwise;

Table sample() {
  Table rows;
  rows.add("x", {0.1, 0.7, 1.0 / 3, 2.9, 0, 5.5}).add("zone", {3, 1, 3, 10, 1, 10});
  return rows.add("a", to_text_column({"p", "q", "p", "caf\xE9", "q", "é"}));
}

Table one_column(const char* name, const Column& column) { return Table().add(name, column); }

Design design_of(std::string_view formula, const Table& rows) {
  return make_design_spec(formula, rows).build_design(rows);
}

std::string fault_in(std::string_view formula, const Table& rows = sample()) {
  return get_input_error_message([&] { design_of(formula, rows); });
}

Vector counting(std::size_t size, double first = 0) {
  Vector values(size);
  std::iota(values.begin(), values.end(), first);
  return values;
}

TEST(DesignSpecs, SharesNumbersAndKeepsFactorsAsCodes) {
  const Table rows = sample();
  const Design design = design_of("~ x + factor(zone) + x:factor(zone) + offset(x)", rows);
  ASSERT_EQ(design.blocks.size(), 4);
  EXPECT_TRUE(design.blocks[0].is_intercept());
  EXPECT_EQ(design.blocks[1].values.data(), rows["x"].values().data());
  EXPECT_THAT(std::span(design.blocks[2].codes), ElementsAre(0, -1, 0, 1, -1, 1));
  EXPECT_TRUE(design.blocks[2].values.empty());
  EXPECT_EQ(design.blocks[3].values.data(), rows["x"].values().data());
  EXPECT_EQ(design.offset.data(), rows["x"].values().data());
}

TEST(DesignSpecs, KeepsACategoricalsOrderAndDropsUnusedLevels) {
  const Table rows = one_column("size", Column::factor({3, 1, 2}, {"none", "small", "mid", "big"}));
  EXPECT_THAT(design_of("~ size", rows).names, ElementsAre("(Intercept)", "sizemid", "sizebig"));
}

TEST(DesignSpecs, SingleLevelKeepsColumnAliasedWithIntercept) {
  const Design design = design_of("~ a", one_column("a", to_text_column({"p", "p"})));
  EXPECT_THAT(design.names, ElementsAre("(Intercept)", "ap"));
  EXPECT_EQ(to_dense_columns(design)[1], to_dense_columns(design)[0]);
}

TEST(DesignSpecs, NamesNumericLevels) {
  const Table rows = one_column("k", Column::numeric({1e5, 0.1 + 0.2, -0.0, 0.3, -4, 0, 1e-5}));
  const DesignSpec design_spec = make_design_spec("~ factor(k)", rows);
  ASSERT_THAT(design_spec.list_factor_names(), ElementsAre("factor(k)"));
  const Column k = design_spec.evaluate_factor("factor(k)", rows);
  EXPECT_THAT(std::span(k.levels()), ElementsAre("-4", "0", "1e-05", "0.3", "100000"));
  EXPECT_THAT(std::span(k.codes()), ElementsAre(4, 3, 1, 3, 0, 1, 2));
  EXPECT_THAT(get_input_error_message([&] { design_spec.evaluate_factor("k", rows); }),
              HasSubstr("'factor(k)'"));
}

TEST(DesignSpecs, MatchesLevelsByName) {
  const auto codes = [](const char* term, const Column& fitted, const Column& fresh) {
    const DesignSpec design_spec =
        make_design_spec(std::string("~ ") + term, one_column("k", fitted));
    const Array<std::int32_t> found =
        design_spec.evaluate_factor(term, one_column("k", fresh)).codes();
    return std::vector(found.begin(), found.end());
  };
  const Column three_one = Column::numeric({3, 1});
  EXPECT_THAT(codes("factor(k)", three_one, to_text_column({"3"})), ElementsAre(1));
  EXPECT_THAT(codes("k", to_text_column({"1", "3"}), three_one), ElementsAre(1, 0));
  EXPECT_THAT(codes("k", to_text_column({"01", "3.0"}), three_one), ElementsAre(1, 0));
  EXPECT_THAT(codes("k", Column::logical({0, 1}), Column::numeric({1, 0})), ElementsAre(1, 0));
  EXPECT_THAT(codes("k", to_text_column({"p", "q"}), Column::factor({1, 2}, {"unused", "q", "p"})),
              ElementsAre(1, 0));
  EXPECT_THAT(get_input_error_message([&] {
                codes("k", to_text_column({"01", "1.0", "3"}), three_one);
              }),
              HasSubstr("new level '1'"));
}

TEST(DesignSpecs, RejectsIncompatibleNewRows) {
  const auto get_error_message = [](const char* formula, const Table& fresh) {
    return get_input_error_message(
        [&] { make_design_spec(formula, sample()).build_design(fresh); });
  };
  EXPECT_EQ(
      get_error_message("~ factor(zone)", one_column("zone", Column::numeric({1, 2}))),
      "'factor(zone)' has the new level '2' in row 2; the model was fitted with '1', '3' and '10'");
  EXPECT_THAT(get_error_message("~ x", one_column("x", to_text_column({"p"}))),
              HasSubstr("'x' is text"));
  EXPECT_EQ(get_error_message("~ a", one_column("a", Column::factor({-1}, {}))),
            "'a' is missing in row 1");
  EXPECT_THAT(get_error_message("~ x", one_column("z", Column::numeric({1.0}))),
              HasSubstr("unknown column 'x'"));
}

TEST(DesignSpecs, NamesTheUsersRowWhenAValueIsNotFinite) {
  const Table rows = sample().take(std::vector<std::size_t>{3, 4});
  EXPECT_EQ(fault_in("~ log(x)", rows), "'log(x)' is infinite in row 5");
  EXPECT_EQ(fault_in("~ poly(sqrt(x - 1))", rows), "'poly(sqrt(x - 1))' is not a number in row 5");
  EXPECT_EQ(fault_in("~ offset(log(x))", rows), "'offset(log(x))' is infinite in row 5");
  EXPECT_EQ(fault_in("~ I(x * 1e+200):I(1e+200)", rows),
            "'I(x * 1e+200):I(1e+200)' is infinite in row 4");
}

TEST(DesignSpecs, RejectsTermsThatTheRowsCannotSupport) {
  EXPECT_THAT(fault_in("~ poly(zone, 3)"), HasSubstr("at least 4 distinct values"));
  EXPECT_THAT(fault_in("~ ns(zone, 5)"), HasSubstr("lower 'df'"));
  EXPECT_THAT(fault_in("~ ns(x, knots = 9)"), HasSubstr("strictly between 0 and 5.5"));
  EXPECT_THAT(fault_in("~ poly(a, 2)"), HasSubstr("'a' is text"));
  EXPECT_THAT(fault_in("~ factor(zone, levels = c(1, 3))"), HasSubstr("omits the level '10'"));
  EXPECT_THAT(fault_in("~ relevel(a, 'z')"), HasSubstr("unknown level 'z'"));
  EXPECT_THAT(fault_in("~ x", sample().take({})), HasSubstr("no rows"));
}

TEST(DesignSpecs, RejectsDesignsExceedingLimits) {
  const Table rows = one_column("x", Column::numeric(counting(2000)));
  EXPECT_THAT(fault_in("~ factor(x):factor(-x)", rows), HasSubstr("more than 1000000 columns"));
  EXPECT_THAT(fault_in("~ ns(x, 150):ns(-x, 150)", rows), HasSubstr("10000 numeric columns"));
}

TEST(DesignSpecs, BuildsDesignForZeroRowsAndOneRow) {
  const DesignSpec design_spec =
      make_design_spec("~ a * poly(x, 2) + ns(x, 2) + I(zone > 2)", sample());
  const std::vector<Vector> all = to_dense_columns(design_spec.build_design(sample()));
  EXPECT_EQ(design_spec.build_design(sample().take({})).names.size(), all.size());
  const std::vector<Vector> one =
      to_dense_columns(design_spec.build_design(sample().take(std::vector<std::size_t>{3})));
  for (std::size_t j = 0; j < all.size(); ++j) EXPECT_THAT(one[j], ElementsAre(all[j][3]));
}

TEST(DesignSpecs, CountsActAsRepeatedRows) {
  std::mt19937 random(2);
  for (int trial = 0; trial < 100; ++trial) {
    Vector x;
    Vector counts;
    std::vector<std::size_t> repeated;
    for (std::size_t row = 0, size = 40 + random() % 40; row < size; ++row) {
      x.push_back(static_cast<double>(random() % 200) / 7);
      counts.push_back(static_cast<double>(random() % 4));
      repeated.insert(repeated.end(), static_cast<std::size_t>(counts.back()), row);
    }
    const Table rows = one_column("x", Column::numeric(x));
    const std::string formula = "~ poly(x, 3) + ns(x, " + std::to_string(1 + trial % 6) + ")";
    const auto counted =
        to_dense_columns(make_design_spec(formula, rows, counts).build_design(rows));
    const auto expanded =
        to_dense_columns(make_design_spec(formula, rows.take(repeated)).build_design(rows));
    for (std::size_t j = 0; j < counted.size(); ++j) {
      ASSERT_THAT(counted[j], Pointwise(DoubleNear(1e-12), expanded[j])) << "trial " << trial;
    }
  }
}

TEST(DesignSpecs, PolynomialsStayOrthonormalFarFromZero) {
  const Table rows = one_column("seconds", Column::numeric(counting(1000, 1.7e9)));
  const auto q = to_dense_columns(design_of("~ 0 + poly(seconds, 10)", rows));
  for (std::size_t j = 0; j < q.size(); ++j) {
    for (std::size_t k = 0; k <= j; ++k) {
      EXPECT_NEAR(std::inner_product(q[j].begin(), q[j].end(), q[k].begin(), 0.0), j == k, 1e-12);
    }
  }
}

const char* const every_kind_of_term = "~ a * poly(x, 2) + ns(x, 3) + factor(zone) + I(x > 1)";

json saved_recipe() {
  json saved;
  make_design_spec(every_kind_of_term, sample()).to_json(saved);
  return saved;
}

TEST(SavedDesignSpecs, RoundTripsNumbersAndNamesExactly) {
  const Design before = design_of(every_kind_of_term, sample());
  const Design after =
      DesignSpec::from_json(json::parse(saved_recipe().dump())).build_design(sample());
  EXPECT_EQ(after.names, before.names);
  EXPECT_EQ(to_dense_columns(after), to_dense_columns(before));
}

TEST(SavedDesignSpecs, CorruptionOfAnyFieldIsRejected) {
  const json saved = saved_recipe();
  const auto get_error_message = [](const json& damaged) {
    return get_input_error_message([&] { DesignSpec::from_json(damaged).build_design(sample()); });
  };
  const json leaves = saved.flatten();
  for (const auto& leaf : leaves.items()) {
    for (json::json_pointer part(leaf.key()); !part.empty(); part.pop_back()) {
      for (const json& invalid_value :
           {json(), json::object(), json(true), json::array({json()})}) {
        json damaged = saved;
        damaged[part] = invalid_value;
        EXPECT_THAT(get_error_message(damaged), HasSubstr("damaged"))
            << part.to_string() << invalid_value.dump();
      }
    }
  }
}

TEST(SavedDesignSpecs, ImpossibleValuesAreRejected) {
  const std::vector<std::pair<const char*, json>> changes = {
      {"/variables/0/levels/1", "q"},
      {"/variables/0/levels/0/0", 256},
      {"/variables/1/norms/1", 0},
      {"/variables/2/knots/0", 99},
      {"/variables/2/low", 99},
      {"/formula", "~ a"},
      {"/variables/1/centres", json::array()},
      {"/variables/2/knots", json::array()},
      {"/variables/3/levels", json::array()},
  };
  for (const auto& [part, value] : changes) {
    json damaged = saved_recipe();
    damaged.at(json::json_pointer(part)) = value;
    EXPECT_THAT(get_input_error_message([&] { DesignSpec::from_json(damaged); }),
                HasSubstr("damaged"))
        << part;
  }
}

}  // namespace
}  // namespace skewfit
