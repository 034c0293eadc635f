#include <fmt/format.h>
#include <gmock/gmock.h>
#include <readstat.h>

#include <array>

#include "io/read.hpp"
#include "io/write_csv.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/workbook.hpp"

namespace skewfit::io {
namespace {

using Names = std::vector<std::string>;
using test::get_input_error_message;
using testing::ElementsAre;
using testing::HasSubstr;

Table read_rows(const std::string& rows, const ReadOptions& options = {}) {
  const std::string strings =
      "<si><t>cost</t></si><si><r><t>zo</t></r><r><t>ne</t></r><rPh><t>x</t></rPh></si>"
      "<si><t>R&amp;D</t></si>";
  return read_table(
      test::TemporaryDirectory().write_zip("a.XLSX", test::workbook_parts(rows, strings)), options);
}

std::string text(std::string_view cell) {
  return fmt::format(R"(<c t="inlineStr"><is><t>{}</t></is></c>)", cell);
}

std::string number(double value) { return fmt::format("<c><v>{}</v></c>", value); }

std::string row(const std::string& cells) { return "<row>" + cells + "</row>"; }

TEST(Workbook, EveryKindOfCellUnderATitle) {
  const std::string rows = row(text("Claims")) + R"(
    <row r="3"><c r="B3" t="s"><v>0</v></c><c r="C3" t="s"><v>1</v></c>
               <c r="D3" t="str"><f>A1</f><v>paid</v></c></row>
    <row r="4"><c r="B4"><v>1.234</v></c><c r="C4" t="s"><v>2</v></c>
               <c r="D4" t="b"><v>1</v></c></row>
    <row r="5"><c r="B5" s="1"/></row>
    <row r="7"><c r="B7"><f>1+1</f><v>2</v></c><c r="D7" t="b"><v>0</v></c>
               <c r="G7" t="str"><v>a note</v></c></row>
    <row r="8"><c r="B8" t="e"><v>#N/A</v></c><c r="C8" t="s"><v>2</v></c></row>
    <row r="9"><c r="B9" t="str"><v>3,5</v></c><c r="C9" t="s"><v>2</v></c>
               <c r="D9" t="b"><v>1</v></c></row>)";
  constexpr std::string_view expected =
      "cost,zone,paid\n1.234,R&D,TRUE\n2,,FALSE\n,R&D,\n3.5,R&D,TRUE\n";
  EXPECT_EQ(to_csv(read_rows(rows)), expected);
  EXPECT_EQ(to_csv(read_rows(rows, {.skip = 2})), expected);
}

TEST(Workbook, SheetsAreChosenByNameOrPosition) {
  EXPECT_EQ(to_csv(read_rows("", {.sheet = "notes"})), "x\n7\n");
  EXPECT_EQ(to_csv(read_rows("", {.sheet = "3"})), "x\n7\n");
  EXPECT_THAT(get_input_error_message([] { read_rows("", {.sheet = "Old"}); }),
              HasSubstr("no data"));
  EXPECT_THAT(get_input_error_message([] { read_rows("", {.sheet = "Note"}); }),
              HasSubstr("did you mean 'Notes'"));
  EXPECT_THAT(get_input_error_message([] { read_rows(""); }),
              HasSubstr("--sheet chooses among 'Old', 'Claims'"));
}

TEST(Workbook, SheetSpanningSeveralChunks) {
  constexpr int rows = 50'000;
  std::string xml = row(text("y") + text("z"));
  for (int i = 0; i < rows; ++i) xml += row(number(i) + number(0.5));
  const Table table = read_rows(xml);
  ASSERT_EQ(table.rows(), rows);
  for (int i = 0; i < rows; ++i) ASSERT_EQ(table["y"].values()[i], i);
}

TEST(Workbook, ErrorsAreReported) {
  const std::string top = row(text("y")) + row(number(1)) + row(number(2));
  for (const auto& [last, expected] : std::map<std::string, std::string>{
           {row(text("oops")), "sheet 'Claims': line 4, column 'y': 'oops'"},
           {row("<c><f>1+1</f><v/></c>"), "no saved value"},
           {row(R"(<c t="s"><v>3</v></c>)"), "text that is not there"},
           {row(R"(<c r="ZZZZZZZZZZZZZZZ4"/>)"), "a cell is out of place"},
           {R"(<row r="9999999999"/>)", "a row is out of place"},
           {"<row><c></row>", "damaged"},
           {row(text(std::string(1'000'001, 'x'))), "the limit of 1000000 bytes"}}) {
    const std::string xml = top + last;
    EXPECT_THAT(get_input_error_message([&] { read_rows(xml); }), HasSubstr(expected));
  }
  EXPECT_THAT(get_input_error_message([&] { read_rows(top, {.limits = {.sheet_bytes = 150}}); }),
              HasSubstr("unpacks to more than 150 bytes"));

  const test::TemporaryDirectory directory;
  EXPECT_THAT(get_input_error_message([&] { read_table(directory.write("a.xlsx", "y\n1\n")); }),
              HasSubstr("not an .xlsx"));
  EXPECT_THAT(get_input_error_message([&] {
                read_table(directory.write_zip("b.xlsx", {{"a", "b"}}));
              }),
              HasSubstr("no xl/workbook.xml"));
}

// Writes through ReadStat into a string.
class StatWriter {
 public:
  StatWriter() {
    readstat_set_data_writer(get(), [](const void* data, std::size_t size, void* out) {
      static_cast<std::string*>(out)->append(static_cast<const char*>(data), size);
      return static_cast<ssize_t>(size);
    });
  }

  readstat_writer_t* get() const { return writer_.get(); }

  readstat_label_set_t* labels(const char* name, readstat_type_t type,
                               const std::map<int, const char*>& texts) const {
    readstat_label_set_t* set = readstat_add_label_set(get(), type, name);
    for (const auto& [code, label] : texts) readstat_label_int32_value(set, code, label);
    return set;
  }

  std::string bytes;

 private:
  std::unique_ptr<readstat_writer_t, void (*)(readstat_writer_t*)> writer_{readstat_writer_init(),
                                                                           readstat_writer_free};
};

const std::map<int, const char*> risk_labels = {{1, "low"}, {2, "high"}, {3, "unused"}};

// AGE has a label for one value only, and in SPSS 99 is declared missing.
std::string stat_file(decltype(readstat_begin_writing_dta)* begin) {
  StatWriter writer;
  const bool is_stata = begin == readstat_begin_writing_dta;
  const readstat_type_t code_type = is_stata ? READSTAT_TYPE_INT32 : READSTAT_TYPE_DOUBLE;
  auto* age = readstat_add_variable(writer.get(), "AGE", READSTAT_TYPE_DOUBLE, 8);
  auto* risk = readstat_add_variable(writer.get(), "RISK", READSTAT_TYPE_DOUBLE, 8);
  auto* zone = readstat_add_variable(writer.get(), "ZONE", READSTAT_TYPE_STRING, 8);
  readstat_variable_set_label_set(age, writer.labels("AGES", code_type, {{90, "90 or older"}}));
  readstat_variable_set_label_set(risk, writer.labels("RISKS", code_type, risk_labels));
  if (begin == readstat_begin_writing_sas7bdat) readstat_variable_set_format(risk, "RISKS");
  const bool is_spss = begin == readstat_begin_writing_sav;
  if (is_spss) readstat_variable_add_missing_double_value(age, 99);

  EXPECT_EQ(begin(writer.get(), &writer.bytes, 3), READSTAT_OK);
  for (int i = 0; i < 3; ++i) {
    EXPECT_EQ(readstat_begin_row(writer.get()), READSTAT_OK);
    if (i < 2 || is_spss) {
      readstat_insert_double_value(writer.get(), age, std::array{31.5, 90.0, 99.0}[i]);
    } else {
      readstat_insert_missing_value(writer.get(), age);
    }
    readstat_insert_double_value(writer.get(), risk, std::array{2, 1, 2}[i]);
    readstat_insert_string_value(writer.get(), zone, std::array{"01", "", "b"}[i]);
    readstat_end_row(writer.get());
  }
  EXPECT_EQ(readstat_end_writing(writer.get()), READSTAT_OK);
  return writer.bytes;
}

constexpr std::string_view labelled = "AGE,RISK,ZONE\n31.5,high,01\n90,low,\n,high,b\n";
constexpr std::string_view coded = "AGE,RISK,ZONE\n31.5,2,01\n90,1,\n,2,b\n";

TEST(StatFile, StataAndSpssWithTheirLabels) {
  const test::TemporaryDirectory directory;
  for (const std::string& path :
       {directory.write("a.dta", stat_file(readstat_begin_writing_dta)),
        directory.write("a.sav", stat_file(readstat_begin_writing_sav)),
        directory.write("a.por", stat_file(readstat_begin_writing_por))}) {
    const Table table = read_table(path);
    EXPECT_EQ(to_csv(table), labelled) << path;
    EXPECT_THAT(std::span(table["RISK"].levels()), ElementsAre("low", "high")) << path;
  }
}

TEST(StatFile, SasTakesLabelsFromACatalog) {
  const test::TemporaryDirectory directory;
  EXPECT_EQ(to_csv(read_table(directory.write("a.xpt", stat_file(readstat_begin_writing_xport)))),
            coded);
  const std::string path =
      directory.write("a.sas7bdat", stat_file(readstat_begin_writing_sas7bdat));
  EXPECT_EQ(to_csv(read_table(path)), coded);

  StatWriter catalog;
  catalog.labels("RISKS", READSTAT_TYPE_DOUBLE, risk_labels);
  readstat_begin_writing_sas7bcat(catalog.get(), &catalog.bytes);
  ASSERT_EQ(readstat_end_writing(catalog.get()), READSTAT_OK);
  directory.write("formats.sas7bcat", catalog.bytes);
  EXPECT_EQ(to_csv(read_table(path)), labelled);
}

TEST(StatFile, OptionsAndErrors) {
  const test::TemporaryDirectory directory;
  const std::string bytes = stat_file(readstat_begin_writing_dta);
  const std::string path = directory.write("a.dta", bytes);
  EXPECT_EQ(to_csv(read_table(path, {},
                              [](const Names&) {
                                return Names{"zone", "risk"};
                              })),
            "zone,risk\n01,high\n,low\nb,high\n");
  EXPECT_EQ(to_csv(read_table(path, {.text = {"age"}}, [](const Names&) { return Names{"AGE"}; })),
            "AGE\n31.5\n90 or older\nNA\n");
  EXPECT_THAT(get_input_error_message([&] { read_table(path, {.limits = {.columns = 2}}); }),
              HasSubstr("2 columns"));
  EXPECT_THAT(
      get_input_error_message([&] { read_table(directory.write("b.dta", bytes.substr(0, 500))); }),
      HasSubstr("cannot read this as a Stata"));
}

}  // namespace
}  // namespace skewfit::io
