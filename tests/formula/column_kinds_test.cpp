// Dates, labelled columns and Unicode text in expressions and in new data.

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "formula/column_types.hpp"
#include "skewfit/columns.hpp"
#include "skewfit/dates.hpp"
#include "skewfit/error.hpp"
#include "support.hpp"

namespace skewfit::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

const ValueLabels kids_labels{{0, "none"}, {1, "one"}, {2, "two"}};
const std::string composed = "Gen\u00e8ve";
const std::string decomposed = "Gene\u0300ve";

template <class T>
std::vector<T> to_vector(const Array<T>& values) {
  return {values.begin(), values.end()};
}

Table make_table(Column column) { return Table().add("x", std::move(column)); }

Vector evaluate_numbers(const Table& rows, const std::string& text) {
  return to_vector(Expression::parse(text, rows.names()).evaluate(rows).values());
}

void expect_subset_error(const Table& rows, const std::string& subset, const std::string& message) {
  EXPECT_THAT([&] { rows_in_subset(rows, subset); }, ThrowsMessage<InputError>(HasSubstr(message)))
      << subset;
}

TEST(DateExpressions, EveryRepresentationComparesAlike) {
  const Column day_first = to_text_column({"28/02/2021", "04/03/2021", "01/04/2021"});
  for (const Column& column :
       {Column::date({18'686, 18'690, 18'718}),
        Column::date({1'614'470'400, 1'614'816'000, 1'617'235'200}, DateUnit::seconds),
        to_text_column({"2021-02-28", "2021-03-04", "2021-04-01"}), day_first,
        infer_dates(day_first),
        infer_dates(to_text_column(
            {"2021-02-28T00:00+01:00", "2021-03-04T00:00+01:00", "2021-04-01T00:00+02:00"}))}) {
    const Table rows = make_table(column);
    EXPECT_THAT(rows_in_subset(rows, "x < '2021-03-04'"), ElementsAre(0));
    EXPECT_THAT(rows_in_subset(rows, "'2021-03-04' != x"), ElementsAre(0, 2));
    EXPECT_THAT(rows_in_subset(rows, "x >= as.Date('4 Mar 2021')"), ElementsAre(1, 2));
    EXPECT_THAT(rows_in_subset(rows, "x %in% c('2021-04-01', '2020-01-01')"), ElementsAre(2));
    EXPECT_THAT(rows_in_subset(rows, "x %in% as.Date(c('2021-03-04', NA))"), ElementsAre(1));
    EXPECT_THAT(evaluate_numbers(rows, "as.Date(x) - '2021-03-04'"), ElementsAre(-4, 0, 28));
    EXPECT_THAT(rows_in_subset(rows, "pmax(as.Date(x) + 4, '2021-03-08') == '2021-03-08'"),
                ElementsAre(0, 1));
  }
  EXPECT_THAT(rows_in_subset(make_table(infer_dates(day_first)), "x == '04/03/2021'"),
              ElementsAre(1));
}

TEST(DateExpressions, LiteralWithZoneIsAnInstant) {
  const Table zoned = make_table(infer_dates(to_text_column({"2021-03-04T10:00+01:00"})));
  EXPECT_THAT(rows_in_subset(zoned, "x == '2021-03-04T09:00Z'"), ElementsAre(0));
  EXPECT_THAT(rows_in_subset(zoned, "x == as.POSIXct('2021-03-04T09:00Z')"), ElementsAre(0));
  EXPECT_THAT(rows_in_subset(zoned, "x == '2021-03-04 10:00'"), ElementsAre(0));
}

TEST(DateExpressions, AmbiguousTextIsAnErrorOnlyWhereOrderMatters) {
  const Table rows = make_table(infer_dates(to_text_column({"01/02/2021", "01/03/2021"})));
  expect_subset_error(rows, "x < '2021-02-15'", "date_order");
  expect_subset_error(rows, "x != '2021-02-01'", "date_order");
  EXPECT_THAT([&] { make_design_spec("~ x", rows); },
              ThrowsMessage<InputError>(HasSubstr("date_order")));
  EXPECT_THAT(rows_in_subset(rows, "x == '01/03/2021'"), ElementsAre(1));
  EXPECT_THAT(rows_in_subset(rows, "x %in% c('1/3/2021', '1/4/2021')"), ElementsAre(1));
  EXPECT_EQ(make_design_spec("~ factor(x)", rows).list_column_names().size(), 2);
}

TEST(Comparisons, OperandsWithoutCommonKindAreErrors) {
  const Table dates = make_table(Column::date({18'690}));
  expect_subset_error(dates, "x > 44000", "cannot compare the date 'x'");
  expect_subset_error(dates, "x != 'yesterday'", "is not a date");
  expect_subset_error(make_table(to_text_column({"2021-03-04", "unknown"})), "x > '2021-01-01'",
                      "\"unknown\" in 'x' is not a date");
  for (const char* subset : {"x != '2021-03-04'", "x %in% c('a', 'b')", "'a' == x"}) {
    expect_subset_error(make_table(Column::numeric({1, 2})), subset, "cannot compare");
  }
  expect_subset_error(make_table(Column::logical({0, 1})), "x == 'yes'", "logical");
  for (const char* subset : {"x != 2", "x %in% 1:3", "x == TRUE"}) {
    expect_subset_error(make_table(to_text_column({"no", "yes"})), subset, "cannot compare");
  }
  EXPECT_THAT(rows_in_subset(dates, "x > NA"), IsEmpty());
}

TEST(Comparisons, TextWithSomeNumbersComparesInAnyNewRows) {
  const DesignSpec design_spec =
      make_design_spec("~ I(x == 2)", make_table(to_text_column({"1", "2", "3+"})));
  EXPECT_THAT(to_dense_columns(design_spec.build_design(make_table(to_text_column({"3+"}))))[1],
              ElementsAre(0));
}

TEST(LabelledColumns, CompareByCodeAndByLabelInEitherKind) {
  for (const LabelledAs kind : {LabelledAs::factor, LabelledAs::numeric}) {
    const Table rows = make_table(Column::labelled({2, 0, 1}, kids_labels, kind));
    EXPECT_THAT(rows_in_subset(rows, "x != 2"), ElementsAre(1, 2));
    EXPECT_THAT(rows_in_subset(rows, "x == 'two'"), ElementsAre(0));
    EXPECT_THAT(rows_in_subset(rows, "x >= 'one'"), ElementsAre(0, 2));
    EXPECT_THAT(rows_in_subset(rows, "x %in% c(0, 'two')"), ElementsAre(0, 1));
    EXPECT_THAT(evaluate_numbers(rows.take(std::vector<std::size_t>{2, 0}), "as.numeric(x)"),
                ElementsAre(1, 2));
    expect_subset_error(rows, "x == 'twoo'", "did you mean 'two'");
  }
  expect_subset_error(make_table(Column::labelled({0, 1}, {{0, "1"}, {1, "2"}})), "x == 1",
                      "ambiguous");
}

TEST(LabelledColumns, SingleLabelIsNumericWhicheverRowsArePresent) {
  EXPECT_FALSE(Column::labelled({90, 90}, {{90, "90 or older"}}).is_factor());
  EXPECT_THAT(to_vector(Column::labelled({2, 0}, kids_labels).levels()),
              ElementsAre("none", "two"));
}

Table conform_to_saved_types(const Column& fitted, const Column& given) {
  const nlohmann::json saved = save_column_types(extract_column_types(make_table(fitted)));
  return conform_columns(make_table(given), load_column_types(saved));
}

TEST(ColumnTypes, NewDataTakeFittedTypes) {
  const Column seconds = Column::date({0}, DateUnit::seconds);
  EXPECT_THAT(to_vector(conform_to_saved_types(seconds, Column::date({2}))["x"].values()),
              ElementsAre(172'800));
  EXPECT_THAT(
      to_vector(conform_to_saved_types(seconds, to_text_column({"1970-01-02"}))["x"].values()),
      ElementsAre(86'400));
  EXPECT_THROW(conform_to_saved_types(seconds, Column::numeric({2})), InputError);
  EXPECT_THROW(conform_to_saved_types(Column::numeric({2}), seconds), InputError);

  const Column labelled = Column::labelled({0, 2}, kids_labels);
  EXPECT_THAT(
      to_vector(conform_to_saved_types(Column::labelled({7}, kids_labels), labelled)["x"].values()),
      ElementsAre(0, 2));
  for (const Column& given : {Column::numeric({2}), to_text_column({"two"})}) {
    const Table rows = conform_to_saved_types(labelled, given);
    EXPECT_THAT(to_vector(rows["x"].levels()), ElementsAre("two"));
    EXPECT_THAT(rows_in_subset(rows, "x == 2"), ElementsAre(0));
  }
}

TEST(ColumnTypes, ModelWithoutTypesReadsDateSource) {
  const auto conform = [](const Column& column) {
    return conform_columns(make_table(column), std::nullopt)["x"];
  };
  EXPECT_THAT(to_vector(conform(convert_date_counts({44'259}, -25'569, 1)).values()),
              ElementsAre(44'259));
  EXPECT_THAT(to_vector(conform(infer_dates(to_text_column({"4 Mar 2021"}))).levels()),
              ElementsAre("4 Mar 2021"));
}

TEST(ColumnTypes, ModelWithoutTypesComparesTextVerbatim) {
  const Column dates = infer_dates(to_text_column({"25/03/2021", "01/04/2021"}));
  const Table rows = conform_columns(make_table(dates), std::nullopt);
  EXPECT_THAT(rows_in_subset(rows, "x < '15/03/2021'"), ElementsAre(1));
}

TEST(Unicode, EquivalentLevelsLiteralsAndNamesMatch) {
  const Table rows = Table().add(decomposed, to_text_column({composed, "Bern", decomposed}));
  EXPECT_THAT(to_vector(rows[composed].levels()), ElementsAre("Bern", composed));
  EXPECT_THAT(rows_in_subset(rows, composed + " == '" + decomposed + "'"), ElementsAre(0, 2));
  EXPECT_THAT(to_vector(Column::factor({0, 1, 2}, {decomposed, "Bern", composed}).codes()),
              ElementsAre(0, 1, 0));
  EXPECT_THAT(to_vector(to_text_column({"\xe8"}).levels()), ElementsAre("\xe8"));
}

TEST(Unicode, SavedLevelsNeedNotBeNormalised) {
  const Table rows = make_table(to_text_column({"Bern", composed}));
  nlohmann::json saved;
  make_design_spec("~ x", rows).to_json(saved);
  saved["variables"][0]["levels"] = {"Bern", decomposed};
  EXPECT_THAT(to_dense_columns(DesignSpec::from_json(saved).build_design(rows))[1],
              ElementsAre(0, 1));
  saved["variables"][0]["levels"] = {"Bern", decomposed, composed};
  EXPECT_THROW(DesignSpec::from_json(saved).build_design(rows), InputError);
}

}  // namespace
}  // namespace skewfit::test
