#include "formula/formula.hpp"

#include <gmock/gmock.h>

#include <random>

#include "formula/subtracted_columns.hpp"
#include "formula/support.hpp"
#include "support/errors.hpp"

namespace skewfit {
namespace {

using test::get_input_error_message;
using testing::ElementsAre;
using testing::HasSubstr;
using Names = std::vector<std::string>;

Formula parse(std::string_view text, const Names& columns = {"y", "x", "z", "price", "Age"}) {
  return Formula::parse(text, columns);
}

std::string fault_in(std::string_view text) {
  return get_input_error_message([&] { parse(text); });
}

std::string repeated(std::string_view piece, int times) {
  std::string text;
  for (int i = 0; i < times; ++i) text += piece;
  return text;
}

Names numbered_columns(int count) {
  Names names = {"y"};
  for (int i = 0; i < count; ++i) names.push_back("x" + std::to_string(i));
  return names;
}

TEST(Formula, ListsEachColumnOnce) {
  const Formula formula = parse("I(y/z) ~ x*log(z) + poly(x, 2) + offset(price)");
  EXPECT_EQ(formula.get_response()->get_text(), "I(y/z)");
  EXPECT_THAT(formula.list_columns(), ElementsAre("y", "z", "x", "price"));
  EXPECT_THAT(formula.list_predictor_columns(), ElementsAre("x", "z", "price"));
}

TEST(Formula, EitherSideMayBeLeftOut) {
  EXPECT_EQ(parse("log(y)").get_text(), "log(y) ~ 1");
  EXPECT_FALSE(parse("~z").get_response());
  EXPECT_EQ(parse("~z").get_text(), "~ z");
}

TEST(Formula, IsConstantOnlyWithAnInterceptAlone) {
  for (const char* text : {"y", "~ 1", "y ~ x - x"}) EXPECT_TRUE(parse(text).is_constant()) << text;
  for (const char* text : {"y ~ 0", "y ~ x", "y ~ offset(x)"}) {
    EXPECT_FALSE(parse(text).is_constant()) << text;
  }
  EXPECT_FALSE(parse("y ~ x - 1").has_intercept());
}

TEST(Formula, AnyColumnNameIsAFormula) {
  for (const char* name :
       {"a ~ b", "S&P 500", "2020", "", ".", "TRUE", "a`b\\\n", "größe", "\xE9"}) {
    const Formula formula = parse(name, {name, "x"});
    EXPECT_THAT(formula.list_columns(), ElementsAre(name));
    EXPECT_THAT(parse(formula.get_text(), {name}).list_columns(), ElementsAre(name));
  }
  EXPECT_EQ(quote_column_name("lot.size_2"), "lot.size_2");
  EXPECT_EQ(quote_column_name("lot size"), "`lot size`");
}

TEST(Formula, DotLeavesOutTheResponseAndReservedColumns) {
  const Names columns = {"y", "z", "a b", "x", "firm"};
  EXPECT_EQ(Formula::parse("y/z ~ .", columns, Names{"firm"}).get_text(), "y/z ~ `a b` + x");
  EXPECT_EQ(parse("y ~ .", {"y"}).get_text(), "y ~ 1");
}

TEST(Formula, ARemovedColumnIsNotUsed) {
  const Formula formula = parse("y ~ . - price - Age");
  EXPECT_EQ(formula.get_text(), "y ~ x + z");
  EXPECT_THAT(formula.list_columns(), ElementsAre("y", "x", "z"));
}

TEST(Formula, MatchesNamesCaseInsensitivelyUnlessAmbiguous) {
  EXPECT_EQ(parse("PRICE ~ log(age)").get_text(), "price ~ log(Age)");
  EXPECT_THAT(get_input_error_message([] {
                parse("AGE", {"age", "Age"});
              }),
              HasSubstr("'age' and 'Age'"));
  EXPECT_THAT(get_input_error_message([] {
                parse("y ~ T", {"y", "t"});
              }),
              HasSubstr("or the column 't'"));
}

// Past a few dozen names, columns are found by an index.
TEST(Formula, FindsManyNamesByTheSameRules) {
  Names columns = numbered_columns(50'000);
  std::string sum = "y ~ I(X0";
  for (std::size_t i = 1; i < 50'000; ++i) sum += " + X" + std::to_string(i);
  EXPECT_EQ(parse(sum + ")", columns).list_columns(), columns);

  columns.insert(columns.end(), {"age", "Age", "t"});
  const std::string start = "y ~ I(" + repeated("x0 + ", 100);
  EXPECT_THAT(parse(start + "Age * pi)", columns).list_columns(), ElementsAre("y", "x0", "Age"));
  EXPECT_THAT(get_input_error_message([&] { parse(start + "AGE)", columns); }),
              HasSubstr("'age' and 'Age'"));
  EXPECT_THAT(get_input_error_message([&] { parse(start + "T)", columns); }),
              HasSubstr("or the column 't'"));
}

TEST(Formula, NamesTheColumnsThatItSubtracts) {
  const Names columns = {"y", "x", "Age", "a - b"};
  EXPECT_THAT(list_subtracted_columns("y ~ . - age - I(pi * x)", columns), ElementsAre("Age", "x"));
  EXPECT_THAT(list_subtracted_columns("a - b", columns), ElementsAre());
}

TEST(Formula, ColumnShadowsConstantOfSameName) {
  EXPECT_THAT(parse("y ~ I(T * pi)", {"y", "T"}).list_columns(), ElementsAre("y", "T"));
}

TEST(Formula, ReportsErrorPosition) {
  EXPECT_EQ(fault_in("y ~ x + log(pirce)"),
            "unknown column 'pirce'; did you mean 'price'?\n"
            "  y ~ x + log(pirce)\n"
            "              ^");
  EXPECT_THAT(fault_in("größe ~ * x"), HasSubstr("\n  größe ~ * x\n          ^"));
  EXPECT_LT(fault_in("y ~ " + repeated("x + ", 500) + "?" + repeated(" + x", 500)).size(), 300);
}

TEST(Formula, ReportsSyntaxErrors) {
  const std::vector<std::pair<const char*, const char*>> mistakes = {
      {" ", "empty"},
      {"y ~", "expected a column"},
      {"y ~ x ~ z", "unexpected '~'"},
      {"y = x", "a formula has '~'"},
      {"y ~ lot size", "backticks"},
      {"y ~ 2x", "starts with a digit"},
      {"y ~ (x + z", "never closed"},
      {"y ~ x)", "unmatched ')'"},
      {"y ~ `x", "never closed"},
      {"y ~ `x\\q`", "backslash"},
      {"y ~ 'x'", "quoted text is not a term"},
      {"y ~ I(x**2)", "write '^' for '**'"},
      {"y ~ I(0 < x < 1)", "cannot be chained"},
      {"y ~ I(x:z)", "to multiply"},
      {"y ~ 1/x", "inside I()"},
      {"y ~ x + 2", "only 0 and 1"},
      {"y ~ x^0.5", "whole power"},
      {"y ~ x + (1 | z)", "factor(group)"},
      {"y ~ C(x)", "write factor()"},
      {"y ~ x %in% c(1, 2)", "inside I()"},
      {"y ~ sqr(x)", "did you mean 'sqrt'?"},
      {"y ~ log()", "too few arguments"},
      {"y ~ exp(x, z)", "too many arguments"},
      {"y ~ log(base = 2, x)", "no argument named 'base' here"},
      {"y ~ log(.)", "'.' can only"},
      {"y ~ y + x", "cannot also be a term"},
      {"y ~ . - pirce", "did you mean 'price'?"},
      {"y ~ x - offset(z)", "can only be added"},
      {"y ~ x:offset(z)", "can only be added"},
      {"y ~ offset()", "one argument"},
      {"y ~ log(poly(x, 2))", "term of its own"},
      {"y ~ poly()", "needs a column"},
      {"y ~ poly(x, z)", "expected a constant"},
      {"y ~ poly(x, 26)", "from 1 to 25"},
      {"y ~ poly(x, degre = 2)", "did you mean 'degree'?"},
      {"y ~ ns(x, df = 2, df = 3)", "given twice"},
      {"y ~ ns(x, 4, knots = 1)", "one more than the number of knots"},
      {"y ~ ns(x, knots = c(1, NA))", "finite numbers"},
      {"y ~ ns(x, Boundary.knots = 1)", "two numbers"},
      {"y ~ relevel(x, ref = 2)", "in quotes"},
  };
  for (const auto& [text, advice] : mistakes) {
    EXPECT_THAT(fault_in(text), HasSubstr(advice)) << text;
  }
}

TEST(Formula, RejectsInputExceedingLimits) {
  for (const char* opening : {"(", "log(", "-", "!", "x^"}) {
    EXPECT_THAT(fault_in("y ~ " + repeated(opening, 100'000) + "x"), HasSubstr("100 deep"));
  }
  EXPECT_THAT(fault_in(std::string(1'000'001, 'x')), HasSubstr("at most 1000000 bytes"));
  EXPECT_THAT(fault_in("y ~ ns(x, knots = 1:1e12)"), HasSubstr("at most 100000 items"));

  const Names wide = numbered_columns(200);
  EXPECT_THAT(get_input_error_message([&] { parse("y ~ .^50", wide); }),
              HasSubstr("more than 10000 terms"));
  EXPECT_THAT(get_input_error_message([&] { parse("y ~ ./x1", wide); }),
              HasSubstr("at most 32 variables"));
  EXPECT_THAT(get_input_error_message([&] { parse("y ~ ." + repeated(" - x1", 20'000), wide); }),
              HasSubstr("steps"));
}

TEST(Formula, LongAndDeepFormulasWithinTheLimitsWork) {
  EXPECT_EQ(parse("y ~ .", numbered_columns(1000)).list_columns().size(), 1001);
  EXPECT_THAT(parse("y ~ (x + z)^1e300").list_predictor_columns(), ElementsAre("x", "z"));

  const Table rows = Table().add("x", {1.0});
  const auto value = [&](const std::string& text) {
    return Expression::parse(text).evaluate(rows).values()[0];
  };
  EXPECT_EQ(value(repeated("x + ", 20'000) + "x"), 20'001);
  // The deepest tree there can be: every precedence within every bracket.
  EXPECT_EQ(value(repeated("(", 100) + "x" + repeated(")^1 %% 2 * 1 + 0 > 0 & 1 | 0", 100)), 1);
}

TEST(Formula, RandomTextIsRejectedOrRoundTrips) {
  const Names operands = {"x", "z",   "a",          ".",         "1",   "0",
                          "2", "'p'", "poly(x, 2)", "offset(z)", "c(1)"};
  const Names joints = {"+",    "+",  "-",   "*",    ":",    "/", "^",
                        "%in%", "==", "+ (", "* -(", "+ I(", ",", "~"};
  Table rows;
  rows.add("x", {1, 2, 4, 8})
      .add("z", {0, 1, 3, 2})
      .add("a", test::to_text_column({"p", "q", "p", "r"}));

  std::mt19937 random(1);
  int accepted = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    std::string text = "~ " + operands[random() % operands.size()];
    for (auto more = random() % 5; more > 0; --more) {
      text += ' ' + joints[random() % joints.size()];
      text += ' ' + operands[random() % operands.size()];
    }
    text.append(std::ranges::count(text, '(') - std::ranges::count(text, ')'), ')');

    Design first;
    if (get_input_error_message(
            [&] { first = test::make_design_spec(text, rows).build_design(rows); }) != "no error")
      continue;
    const Formula formula = parse(text, rows.names());
    const Table used = rows.select(formula.list_columns());
    const Design second = test::make_design_spec(formula.get_text(), used).build_design(used);
    ASSERT_EQ(first.names, second.names) << text;
    ASSERT_EQ(test::to_dense_columns(first), test::to_dense_columns(second)) << text;
    ++accepted;
  }
  EXPECT_GT(accepted, 500);
}

TEST(Expression, ABareColumnIsShared) {
  const Table rows = Table().add("years", {1.0, 2.0});
  EXPECT_EQ(Expression::parse("years").evaluate(rows).values().data(),
            rows["years"].values().data());
}

TEST(Expression, ResolvesKnownColumnNames) {
  const Names columns = {"policy years", "Cost"};
  EXPECT_THAT(Expression::parse("policy years", columns).list_columns(),
              ElementsAre("policy years"));
  EXPECT_EQ(Expression::parse("cost>0", columns).get_text(), "Cost > 0");
}

TEST(Expression, KeepsEveryDigitOfANumber) {
  EXPECT_EQ(Expression::parse("x*0.30000000000000004").get_text(), "x * 0.30000000000000004");
}

TEST(Expression, RejectsArithmeticAndAmbiguousOrderOnLevels) {
  const Table rows = Table().add("risk", Column::factor({0, 1}, {"low", "high"}));
  const auto get_error_message = [&](const char* text) {
    return get_input_error_message([&] { Expression::parse(text).evaluate(rows); });
  };
  EXPECT_THAT(get_error_message("log(risk)"), HasSubstr("'risk' is text or a factor"));
  EXPECT_THAT(get_error_message("risk > 1"), HasSubstr("'risk' is text or a factor"));
  EXPECT_THAT(get_error_message("risk > 'low'"), HasSubstr("its own order"));
  EXPECT_THAT(get_error_message("rsik"), HasSubstr("did you mean 'risk'?"));
}

}  // namespace
}  // namespace skewfit
