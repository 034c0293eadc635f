#include <fmt/format.h>
#include <gmock/gmock.h>
#include <zlib.h>

#include <bit>
#include <cmath>
#include <random>

#include "base/numbers.hpp"
#include "io/read.hpp"
#include "io/write_csv.hpp"
#include "support/data.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

namespace skewfit::io {
namespace {

using namespace std::string_view_literals;
using Names = std::vector<std::string>;
using testing::HasSubstr;

constexpr std::string_view clean = "cost,age,zone\n1234.5,31,north\n-0.25,45,south\n,27,north\n";

Table read(std::string_view text, const ReadOptions& options = {}, const Names& names = {}) {
  const ChooseColumns choose = [&](const Names& header) { return names.empty() ? header : names; };
  return read_table(test::TemporaryDirectory().write("data.csv", text), options, choose);
}

// The table as CSV, or the message.
std::string outcome(std::string_view text, const ReadOptions& options = {},
                    const Names& names = {}) {
  try {
    return to_csv(read(text, options, names));
  } catch (const InputError& error) {
    return error.what();
  }
}

std::string repeat(std::string_view text, int times) {
  std::string result;
  while (times-- > 0) result += text;
  return result;
}

struct Case {
  std::string_view text;
  std::string_view expected;
};

TEST(Layout, TotalsAreRejectedAboveFootnotesAndUnderOtherLabels) {
  for (const std::string end : {"Total,7\nSource: ONS,\n", "Subtotal,7\n", "Total (30 rows),7\n",
                                "Average,2\n", "Total,7\nAverage,2\n"}) {
    EXPECT_THAT(outcome("id,y\na,1\nb,2\n" + end), HasSubstr("line 4 is a row of totals")) << end;
  }
  EXPECT_EQ(read("id,y\nAverage,1\nGood,2\nAverage,3\n").rows(), 3);
  EXPECT_EQ(read("id,y\nFire,1\nTotal loss,2\n").rows(), 2);
  EXPECT_THAT(outcome("id,y\na,1\nb,2\nSource: ONS\n"), HasSubstr("delete the line"));
}

TEST(Layout, NumPysHeaderNamesTheColumns) {
  EXPECT_EQ(outcome("# y x\n1.5 2\n3 4\n"), "y,x\n1.5,2\n3,4\n");
  EXPECT_EQ(outcome("# y,x\n1.5,2\n3,4\n"), "y,x\n1.5,2\n3,4\n");
  EXPECT_EQ(read("# of claims,x\n1,2\n3,4\n").names().front(), "# of claims");
}

TEST(Layout, UnbalancedQuotesDoNotMergeRows) {
  EXPECT_THAT(outcome("y,note\n1,ok\n2,\"big\n3,ok\n4,ok\n9,12\"\n6,ok\n7,ok\n"),
              HasSubstr("lines 3 to 6 look like rows"));
  EXPECT_EQ(read("y,note\n1,ok\n2,\"big\nred,old\nwet,cold\"\n3,\"Flat 2\n12, High St\"\n").rows(),
            3);
}

TEST(Dashes, AreZeroOrMissingOnlyWhenUnambiguous) {
  EXPECT_EQ(outcome("y,x\n $5 ,1\n $-   ,2\n -   ,3\n"), "y,x\n5,1\n0,2\n0,3\n");
  EXPECT_EQ(outcome("y;x\n5 €;1\n-   €;2\n"), "y,x\n5,1\n0,2\n");
  EXPECT_THAT(outcome("y,x\n$5,1\n$0,2\n-,3\n"), HasSubstr("--dash"));
  constexpr std::string_view bare = "y,x\n5,1\n -   ,2\n-,3\n";
  EXPECT_THAT(outcome(bare), HasSubstr("column 'y' has a dash in 2 cells, first on line 3"));
  EXPECT_EQ(outcome(bare, {.dash = Dash::zero}), "y,x\n5,1\n0,2\n0,3\n");
  EXPECT_EQ(outcome(bare, {.dash = Dash::missing}), "y,x\n5,1\n,2\n,3\n");
}

TEST(Dialects, EachGivesTheCleanTable) {
  const std::map<std::string_view, std::string_view> forms = {
      {"clean", clean},
      {"semicolons", "cost;age;zone\n1234,5;31;north\n-0,25;45;south\n;27;north\n"},
      {"semicolons, points", "cost;age;zone\n1234.5;31;north\n-0.25;45;south\n;27;north\n"},
      {"quoted commas", "cost,age,zone\n\"1234,5\",31,north\n\"-0,25\",45,south\n,27,north\n"},
      {"tabs", "cost\tage\tzone\n1234.5\t31\tnorth\n-0.25\t45\tsouth\n\t27\tnorth\n"},
      {"bars", "cost|age|zone\n1234.5|31|north\n-0.25|45|south\n|27|north\n"},
      {"aligned", "  cost age  zone\n1234.5  31 north\n -0.25\t45 south \n    NA  27 north\n"},
      {"aligned, commas", "cost age zone\n1234,5 31 north\n-0,25 45 south\n. 27 north\n"},
      {"aligned, title",
       "Claims of the last year\ncost age zone\n1234.5 31 north\n-.25 45 south\n. 27 north"},
      {"row names",
       "\"cost\" \"age\" \"zone\"\n\"1\" 1234.5 31 \"north\"\n"
       "\"2\" -0.25 45 \"south\"\n\"3\" NA 27 \"north\"\n"},
      {"index", ",cost,age,zone\n0,1234.5,31,north\n1,-0.25,45,south\n2,,27,north\n"},
      {"all quoted",
       "\"cost\",\"age\",\"zone\"\n\"1234.5\",\"31\",\"north\"\n"
       "\"-0.25\",\"45\",\"south\"\n\"\",\"27\",\"north\""},
      {"mark, CR LF", "\uFEFFcost,age,zone\r\n1234.5,31,north\r\n-0.25,45,south\r\n,27,north\r\n"},
      {"mixed ends", "cost,age,zone\r1234.5,31,north\r\r\n-0.25,45,south\n,27,north"},
      {"sep line", "sep=;\r\ncost;age;zone\r\n1234,5;31;north\r\n-0,25;45;south\r\n;27;north\r\n"},
      {"title", "Claims, 2020\n\ncost,age,zone\n1234.5,31,north\n-0.25,45,south\n,27,north\n"},
      {"padded title", "Claims;;\n;;\ncost;age;zone\n1234,5;31;north\n-0,25;45;south\n;27;north\n"},
      {"notes", "Year,2020,final\n\ncost,age,zone\n1234.5,31,north\n-0.25,45,south\n,27,north\n"},
      {"comments",
       "# a, b, c\ncost,age,zone\n1234.5,31,north\n# late\n-0.25,45,south\n,27,north\n"},
      {"blank rows",
       "\ncost,age,zone\n\n1234.5,31,north\n,,\n-0.25,45,south\n \n,27,north\n,,\n\n"},
      {"padded", "cost , age, zone\n 1234.5 ,31,\" north \"\n-0.25,\u00A045, south\n ,27 ,north\n"},
      {"comma and space", "cost, age, zone\n1234.5, 31, north\n-0.25, 45, south\nNA, 27, north\n"},
      {"tab stops", "cost\t\tage\tzone\n1234.5\t31\tnorth\n-0.25\t\t45\tsouth\nNA\t\t27\tnorth\n"},
      {"tabs, title",
       "The motor claims\ncost\tage\tzone\n1234.5\t31\tnorth\n-0.25\t45\tsouth\nNA\t27\tnorth\n"},
      {"end separators", "cost,age,zone,\n1234.5,31,north,\n-0.25,45,south,\n,27,north,\n"},
      {"only in data", "cost,age,zone\n1234.5,31,north,\n-0.25,45,south,\n,27,north,\n"},
      {"dollars", "cost,age,zone\n\"$1,234.50\",31,north\n($0.25),45,south\n,27,north\n"},
      {"euros", "cost;age;zone\n1.234,50 €;31;north\n−0,25 €;+45;south\n#N/A;27;north\n"},
  };
  for (const auto& [form, text] : forms) {
    EXPECT_EQ(outcome(text), clean) << form;
    EXPECT_FALSE(read(text)["cost"].is_factor()) << form;
  }
}

TEST(Dialects, OneColumn) {
  for (const auto& [text, expected] : std::vector<Case>{
           {"1.5\n2\n", "x\n1.5\n2\n"},
           {"NA\n2\n", "x\nNA\n2\n"},
           {"1\n2,5\n3,5\n", "x\n1\n2.5\n3.5\n"},
           {"# hours\n1\n2\n", "hours\n1\n2\n"},
           {"# hours of work\n1\n2\n", "x\n1\n2\n"},
           {"y\n1\n\n3\n\n\n", "y\n1\nNA\n3\n"},
           {"y\r1\r\r3\r", "y\n1\nNA\n3\n"},
           {"y\r\r\n1\r\r\n3\r\r\n", "y\n1\n3\n"},
           {"y\n1,5\n2\n3,25\n", "y\n1.5\n2\n3.25\n"},
           {"y\n1 200\n3 400\n", "y\n1200\n3400\n"},
           {"claim size\n1\n2\n", "claim size\n1\n2\n"},
           {"Claims in 2020\n\ny\n1\n2\n", "y\n1\n2\n"},
           {"city\nNew York\nSan Jose\n", "city\nNew York\nSan Jose\n"},
       }) {
    EXPECT_EQ(outcome(text), expected) << text;
  }
}

TEST(Dialects, Quotes) {
  const Table table = read("a,b\n\"x, \"\"y\"\"\nz\",1\n5'10\",2\n");
  EXPECT_THAT(std::span(table["a"].levels()), testing::ElementsAre("5'10\"", "x, \"y\"\nz"));
}

TEST(Dialects, OptionsResolveAmbiguousFormats) {
  const auto expect_settled = [](std::string_view text, const char* hint,
                                 const ReadOptions& options, std::string_view expected) {
    EXPECT_THAT(outcome(text), HasSubstr(hint)) << text;
    EXPECT_EQ(outcome(text, options), expected) << text;
  };
  expect_settled("y;z\n1,234;1\n", "--decimal", {.decimal = ','}, "y,z\n1.234,1\n");
  expect_settled("y;z\n1.234;1\n", "--decimal", {.decimal = ','}, "y,z\n1234,1\n");
  expect_settled("y,z\n\"1,234\",1\n", "--decimal", {.decimal = '.'}, "y,z\n1234,1\n");
  expect_settled("1,5\n2,5\n", "--decimal", {.decimal = ','}, "x\n1.5\n2.5\n");
  expect_settled("1,5\n2,5\n", "--no-header", {.header = false}, "x1,x2\n1,5\n2,5\n");
  expect_settled("0,1\n2,5\n", "--header", {.header = true}, "0,1\n2,5\n");
  expect_settled("Claims\ny\n1\n2\n", "--skip", {.skip = 1}, "y\n1\n2\n");
  expect_settled("\"New\" claims\r\ny,z\r\n1,2\r\n", "--skip", {.skip = 1}, "y,z\n1,2\n");
  expect_settled("1,,\n2,5,6\n3,4,5\n", "--no-header", {.header = false},
                 "x1,x2,x3\n1,,\n2,5,6\n3,4,5\n");
  expect_settled("y\n1\n2\n3+\n", "--text", {.text = {"y"}}, "y\n1\n2\n3+\n");
  expect_settled("y\nMalm\xF6\n", "--encoding", {.encoding = "windows-1252"}, "y\nMalmö\n");
  expect_settled("\xFF\xFEy\0\n\0\x37\0\n\0"sv, "--encoding", {.encoding = "utf-16"}, "y\n7\n");

  EXPECT_THAT(outcome("y:z\n1:2\n", {}, {"y"}), HasSubstr("--separator"));
  EXPECT_EQ(outcome("y:z\n1:2\n", {.separator = ':'}, {"y"}), "y\n1\n");
}

TEST(Dialects, ErrorsAreReported) {
  for (const auto& [text, expected] : std::vector<Case>{
           {"", "no data"},
           {"a,b\n", "no rows"},
           {"a,b\n1,2\n3\n4,5\n", "line 3 has 1 cell, but the table has 2 columns"},
           {"a,b\n1,2,5\n3,4,5\n", "line 2 has 3 cells"},
           {"a,b\n1,2\n3,\"x\n4,5\n", "line 3 opens a quote"},
           {"a,b\n1,2\n\"big\" deal,3\n\"x\",4\n", "line 3 has a quoted cell"},
           {"a,b\r\n\"x\r\ny\",1\r\n\r\nz,2\r\nz,oops\r\n", "line 6, column 'b': 'oops'"},
           {"a\tb\n1\t\t2\n2\t\t4\n", "line 2 has 3 cells"},
           {"Title\n\n1 2\n2 3\n", "line 3 has 2 cells"},
           {"a,a\n1,2\n", "'a' fits both column 1 and column 2"},
           {"a,b\nx,1\ny,2\nTotal,3\n", "line 4 is a row of totals"},
           {"a,b\n1.5,1\n2.5,1\n\"3,5\",1\n", "'3,5' is a number only with --decimal ,"},
           {"a,b\n$5,1\n€6,1\n", "mixes units"},
           {"a,b\n5%,1\n6,1\n", "percent sign"},
       }) {
    EXPECT_THAT(outcome(text), HasSubstr(std::string(expected))) << text;
  }
  EXPECT_THAT(outcome(clean, {.encoding = "klingon"}), HasSubstr("unknown --encoding"));
  EXPECT_THAT(outcome("y\n\xE9\n", {.encoding = "ascii"}), HasSubstr("not valid ascii"));
  EXPECT_THAT(outcome(clean, {.decimal = ';'}), HasSubstr("--decimal must"));
  EXPECT_THAT(outcome(clean, {.sheet = "1"}), HasSubstr("--sheet is for"));
  EXPECT_EQ(test::get_input_error_message([] { read_table("absent.csv"); }),
            "absent.csv: No such file or directory");
}

TEST(Numbers, ParsesFormattedNumbers) {
  const auto value = [](std::string_view cell, char decimal) {
    const Table table = read(fmt::format("y\n{}\n", cell), {.separator = ';', .decimal = decimal});
    return table["y"].values()[0];
  };
  for (const auto& [cell, expected] :
       std::map<std::string_view, double>{{"1,234,567.5", 1234567.5},
                                          {"12,34,567", 1234567},
                                          {"1'234.5", 1234.5},
                                          {"1 234", 1234},
                                          {"1.1%", 0.011},
                                          {"-£3", -3},
                                          {"$-3", -3},
                                          {"$(3)", -3},
                                          {"2.50-", -2.5},
                                          {"1E-3", 0.001},
                                          {"-Inf", -infinity},
                                          {"007", 7},
                                          {"12345678901234567168", 12345678901234567890.0}}) {
    EXPECT_EQ(value(cell, '.'), expected) << cell;
  }
  EXPECT_EQ(value("1\u202F234,5\u00A0€", ','), 1234.5);
  for (const char* cell : {"1,23,4", "1.2.3", "--3", "0,123,456", "1e", "0x10", "2-", "$", "1 2"}) {
    EXPECT_THAT(outcome(fmt::format("y;z\n1;1\n{};1\n", cell)), HasSubstr("is not a number"))
        << cell;
  }
}

TEST(Numbers, LateCellDeterminesDecimalMark) {
  const std::string top = "y;z\n" + repeat("1,234;1\n", 3000);
  EXPECT_EQ(read(top + "0,5;1\n")["y"].values()[0], 1.234);
  EXPECT_EQ(read(top + "1,234,567;1\n")["y"].values()[0], 1234);
}

TEST(Columns, MissingValues) {
  const Table table = read("y,z\n1,NA\nNA,None\nn/a,-\nNaN,\n.,a\nNULL,a\n?,a\nNone,a\n-,a\n",
                           {.dash = Dash::missing});
  for (std::size_t row = 1; row < table.rows(); ++row) EXPECT_TRUE(table["y"].is_missing(row));
  EXPECT_THAT(std::span(table["z"].levels()), testing::ElementsAre("-", "None", "a"));
  EXPECT_TRUE(table["z"].is_missing(0));
}

TEST(Columns, NonNumericCellDoesNotCreateFactor) {
  for (const int above : {0, 5, 5000}) {
    const std::string text = "y,z\n" + repeat("1.5,a\n", above) + "oops,a\n2,a\n3,a\n";
    EXPECT_THAT(outcome(text), HasSubstr(fmt::format("line {}, column 'y': 'oops'", above + 2)));
    EXPECT_EQ(read(text, {}, {"z"}).rows(), above + 3);
  }
  EXPECT_THAT(outcome("y\n" + repeat("<0.1\n", 9) + "0.2\n0.3\n"), HasSubstr("'<0.1' is not"));
  std::string weights = "y,z\n";
  for (int i = 0; i < 20; ++i) weights += fmt::format("{}.5 kg,a\n", i);
  EXPECT_THAT(outcome(weights), HasSubstr("'0.5 kg' is not a number"));
}

TEST(Columns, TextKeepsItsSpelling) {
  constexpr std::string_view text = "code\n01\n1.0\nA\nB\nC\n";
  EXPECT_EQ(outcome(text), text);
  EXPECT_TRUE(read("y\n01\n1\n", {.text = {"Y"}})["y"].is_factor());
}

TEST(Columns, LogicalValues) {
  const Table table = read("a,b\nTRUE,yes\nfalse,no\n,no\n");
  EXPECT_EQ(table["a"].kind(), Column::Kind::logical);
  EXPECT_EQ(to_csv(table), "a,b\nTRUE,yes\nFALSE,no\n,no\n");
}

TEST(Columns, AreChosenByName) {
  EXPECT_EQ(outcome("Cost,b,b\n1,2,3\n", {}, {"cost", "cost"}), "cost\n1\n");
  EXPECT_EQ(outcome("ab,AB\n1,2\n", {}, {"AB"}), "AB\n2\n");
  EXPECT_THAT(outcome("ab,AB\n1,2\n", {}, {"Ab"}), HasSubstr("fits both"));
  EXPECT_THAT(outcome(clean, {}, {"cots"}), HasSubstr("did you mean 'cost'?"));
  const auto none = [](const Names&) { return Names(); };
  EXPECT_EQ(read_table(test::TemporaryDirectory().write("a.csv", clean), {}, none).rows(), 3);
}

TEST(Sources, GzipAndStandardInput) {
  const test::TemporaryDirectory directory;
  const std::string path = directory.path("data.csv.gz");
  gzFile file = gzopen(path.c_str(), "wb");
  gzwrite(file, clean.data(), clean.size());
  gzclose(file);
  EXPECT_EQ(to_csv(read_table(path)), clean);

  ASSERT_NE(std::freopen(path.c_str(), "rb", stdin), nullptr);
  EXPECT_EQ(to_csv(read_table("-")), clean);

  std::filesystem::resize_file(path, 40);
  EXPECT_THAT(test::get_input_error_message([&] { read_table(path); }), HasSubstr("cut short"));
}

TEST(Sources, MultibyteCharacterMaySpanChunks) {
  const std::string text = "y\n" + repeat("日本\n", 50'000);
  EXPECT_TRUE(outcome(text, {.encoding = "utf-8"}) == text);
}

TEST(Sources, HousePrices) {
  SKEWFIT_SHARED_TABLE(houses, "house-prices.csv");
  EXPECT_EQ(houses.rows(), 546);
  EXPECT_EQ(houses["price"].values()[0], 42000);
  EXPECT_TRUE(houses["aircon"].is_factor());
}

TEST(Limits, AreEnforced) {
  EXPECT_THAT(outcome(repeat("a,", 50'001)), HasSubstr("more than 50000 columns"));
  EXPECT_THAT(outcome("a,b\n1,\"" + repeat("xxxxxxxxxx", 110'000)), HasSubstr("1000000 bytes"));
  EXPECT_THAT(outcome("a\nx\ny\nz\n", {.limits = {.levels = 2}}), HasSubstr("2 different values"));
  EXPECT_THAT(outcome("a,b\nlong,longer\n", {.limits = {.row_bytes = 8}}),
              HasSubstr("line 2 is longer"));
}

TEST(WriteCsv, TextStaysText) {
  const Names cells = {"=1+1", "@a", "-1", "+a,b", "-", "say \"a\"", "\t=1"};
  EXPECT_EQ(to_csv(Table().add("=x", Column::text(cells))),
            "'=x\n'=1+1\n'@a\n-1\n\"'+a,b\"\n-\n\"say \"\"a\"\"\"\n\"'\t=1\"\n");
}

TEST(WriteCsv, RandomTablesRoundTripExactly) {
  std::mt19937_64 random(1);
  const Names words = {"a", "b c", "d,e", "f;g", "h\"i", "j\nk", "l\tm", "n|o", "é"};
  const test::TemporaryDirectory directory;
  for (int trial = 0; trial < 100; ++trial) {
    const std::size_t rows = 1 + random() % 400;
    Vector numbers;
    Names cells;
    while (cells.size() < rows) {
      const auto any = std::bit_cast<double>(random());
      numbers.push_back(trial % 2 == 0 ? any : static_cast<double>(random() % 100'000) / 1000);
      cells.push_back(words[random() % words.size()]);
    }
    const Table table = Table().add("y", numbers).add("g", Column::text(cells));
    std::FILE* file = std::fopen(directory.path("t.csv").c_str(), "wb");
    write_csv(table, file);
    std::fclose(file);

    const Table back = read_table(directory.path("t.csv"));
    ASSERT_EQ(back.rows(), rows);
    for (std::size_t i = 0; i < rows; ++i) {
      const double y = back["y"].values()[i];
      ASSERT_TRUE(y == numbers[i] || (std::isnan(y) && std::isnan(numbers[i])));
      ASSERT_EQ(back["g"].levels()[back["g"].codes()[i]], cells[i]);
    }
  }
}

}  // namespace
}  // namespace skewfit::io
