#include "skewfit/dates.hpp"

#include <gtest/gtest.h>

#include <array>
#include <ctime>
#include <random>

#include "base/date_values.hpp"
#include "skewfit/error.hpp"

namespace skewfit {
namespace {

constexpr double march_4_2021 = 18'690;  // as.numeric(as.Date("2021-03-04")) in R

Column infer(const std::vector<std::string>& cells, DateOrder order = DateOrder::automatic) {
  return infer_dates(Column::text(cells), order);
}

TEST(Dates, ParsesUnambiguousSpellings) {
  for (const char* text : {"2021-03-04", "2021/3/4", "2021.03.04", "4 Mar 2021", "04mar2021",
                           "March 4, 2021", "04-Mar-21", " 2021-03-04 00:00:00 "}) {
    EXPECT_EQ(parse_date(text), march_4_2021) << text;
  }
  for (const char* text : {"2021-03-04T18:00", "2021-03-04 6:00:00 PM", "2021-03-04T18:00:00.000Z",
                           "2021-03-04T19:30+01:30", "2021-03-04 13:00:00 -0500"}) {
    EXPECT_EQ(parse_date(text), march_4_2021 + 0.75) << text;
  }
}

TEST(Dates, RejectsOtherText) {
  for (const char* text :
       {"", "may", "2021", "2021-03", "20210304", "2021-02-30", "2021-13-01", "1.2.10", "10-11-12",
        "2021-03/04", "2021-03-04 25:00", "2021-03-04x", "03/04/2021", "555-123-4567", "10:30"}) {
    EXPECT_EQ(parse_date(text), std::nullopt) << text;
  }
}

TEST(Dates, InfersFieldOrderFromWholeColumn) {
  EXPECT_EQ(infer({"04/03/2021", "25/03/2021"}).values()[0], march_4_2021);
  EXPECT_EQ(infer({"03/04/2021", "03/25/2021"}).values()[0], march_4_2021);
  EXPECT_FALSE(infer({"25/03/2021", "03/25/2021"}).is_date());
  EXPECT_TRUE(infer({"2021-03-04", ""}).is_missing(1));

  const std::vector<std::string> ambiguous{"04/03/2021", "05/03/2021"};
  EXPECT_TRUE(infer(ambiguous).has_ambiguous_dates());
  EXPECT_EQ(infer(ambiguous, parse_date_order("dmy")).values()[0], march_4_2021);
  EXPECT_EQ(infer(ambiguous, parse_date_order("mdy")).values()[0], march_4_2021 + 30);
  EXPECT_EQ(infer({"21.03.04"}, parse_date_order("ymd")).values()[0], march_4_2021);
  EXPECT_THROW(parse_date_order("dym"), InputError);
}

TEST(Dates, StoredCountsEqualParsedText) {
  const double expected = parse_date("2021-03-04T10:20:30").value();
  const double seconds = 37'230;
  EXPECT_EQ(convert_date_counts({44'259 + seconds / 86'400}, -25'569, 1).values()[0], expected);
  const double stata_milliseconds = 1000 * ((march_4_2021 + 3653) * 86'400 + seconds);
  EXPECT_EQ(convert_date_counts({stata_milliseconds}, -3653, 86'400'000).values()[0], expected);
}

TEST(Dates, FormattingMatchesStrftimeAndRoundTrips) {
  std::mt19937_64 generator(1);
  for (int i = 0; i < 500; ++i) {
    const auto seconds = static_cast<std::time_t>(generator() % 20'000'000'000) - 10'000'000'000;
    std::tm fields{};
    gmtime_r(&seconds, &fields);
    std::array<char, 32> expected{};
    std::strftime(expected.data(), expected.size(), "%FT%T", &fields);

    const Column dates = Column::date({static_cast<double>(seconds)}, DateUnit::seconds);
    const Column days = convert_date_unit(dates, DateUnit::days);
    EXPECT_EQ(format_date_time(days, 0), expected.data());
    EXPECT_EQ(parse_date(expected.data()), days.values()[0]);
    EXPECT_EQ(convert_date_unit(days, DateUnit::seconds).values()[0], seconds);
  }
}

TEST(Dates, FormatsInColumnTimeZone) {
  const Column dates = infer({"2021-03-04T00:00+01:00", "2021-03-04T09:30:00.25-05:00"});
  EXPECT_EQ(format_date(dates, 0), "2021-03-04");
  EXPECT_EQ(format_date(dates, 1), "2021-03-04T09:30:00.250000-05:00");
}

}  // namespace
}  // namespace skewfit
