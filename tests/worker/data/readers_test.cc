#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <array>
#include <string>
#include <vector>

#include "tests/support/errors.h"
#include "tests/support/files.h"
#include "tests/worker/data/gzip.h"
#include "tests/worker/data/replaced.h"
#include "worker/data/text_reader.h"
#include "worker/data/untagged_reader.h"

namespace rowhouse {
namespace {

using std::string_view_literals::operator""sv;
using testing::AllOf;
using testing::HasSubstr;
using Strings = std::vector<std::string>;

// Each row as tag+tag=text.
Strings Rows(std::string_view bytes, const TextFormat& format = {}) {
  const TempFolder folder;
  Strings rows;
  TextReader(format, TokenizerKind::kUnicode)
      .Read({folder.Write("in", bytes)}, [&](const TextRow& row) {
        rows.push_back(fmt::format("{}={}", fmt::join(row.tags, "+"), row.text));
      });
  return rows;
}

std::string Refusal(std::string_view bytes, const TextFormat& format = {}) {
  return ErrorOf([&] { Rows(bytes, format); });
}

// Four rows, each written with a pattern in which {0} is the tag, {1} the text and {2} a number.
std::string Table(std::string_view pattern) {
  constexpr std::array kTexts = {"the team won the cup", "rain falls on the hills",
                                 "a late goal settles it", "cold and clear by night"};
  std::string table;
  for (size_t i = 0; i < kTexts.size(); ++i) {
    table += fmt::format(fmt::runtime(pattern), i % 2 == 0 ? "sport" : "météo", kTexts[i], i + 1);
  }
  return table;
}

TEST(TextReader, ReadsTheSameRowsHoweverTheyWereSaved) {
  const Strings expected = {"sport=the team won the cup", "météo=rain falls on the hills",
                            "sport=a late goal settles it", "météo=cold and clear by night"};
  const std::string plain = Table("{0},{1}\n");
  for (const std::string& bytes : Strings{
           plain,
           Table("{1};{0}\r"),
           Table("{0}\t{1}\r\n\r\n"),
           Table("{0}|{1}\n"),
           Table(" {0} , \"{1}\" \n,\n"),
           Table("{2},\"{1}\",\"{0}\"\n"),
           Table(",{0},{1},,\n"),
           Replaced(Replaced(plain, '\xC3', "e\xCC"), '\xA9', "\x81"),
           "label,text\n" + Table("__label__{0},{1}\n"),
           Table("__label__{0} {1}\n"),
           Table("{1}\t__label__{0}\r\n\r\n"),
           Table("\"__label__{0} {1}\"\n"),
           Table("  __label__{0}\u00A0{1} \n"),
           Table("{{\"id\": {2}, \"Text\": \"{1}\", \"label\": \"{0}\"}}\n\n"),
           Table("{{\"a\":{{\"b\":[\"{0}\"]}},\"c\":\"{1}\"}}\n"),
           Gzipped(plain),
           "\uFEFFlabel,text\n" + plain,
           "Rubrik;Inhalt\n" + Table("{0};{1}\n"),
           "sep=;\nText;ID;Class Index\n" + Table("{1};{2};{0}\n"),
           "News of the week\n\n" + plain,
           "News,\nExported, 2024\n,\ncategory,body\n" + plain,
           ",label,text,note\n" + Table("{2},{0},{1}\n"),
           "label,text\n" + Table("{0},{1}\nlabel,text\n"),
       }) {
    EXPECT_EQ(Rows(bytes), expected) << bytes;
  }
}

TEST(TextReader, KeepsWhatQuotesHold) {
  EXPECT_EQ(
      Rows("label,text\n\"a, b: c\",\"one\r\n\r\n\"\"two\"\"; nan\"\nnan,__label__x 5\" \0z"sv),
      (Strings{"a, b: c=one\n\n\"two\"; nan", std::string("nan=__label__x 5\" \0z"sv)}));
}

TEST(TextReader, IsNotMisledByPunctuationInEveryText) {
  EXPECT_EQ(Rows("a;yes, it is\nb;no, it is not\n"), (Strings{"a=yes, it is", "b=no, it is not"}));
  EXPECT_EQ(Rows("a,yes; it is\nb,no; it is not\n"), (Strings{"a=yes; it is", "b=no; it is not"}));
  EXPECT_EQ(Rows("a,\"it#39;s so\"\nb,\"it#39;s not\"\n"),
            (Strings{"a=it#39;s so", "b=it#39;s not"}));
}

TEST(TextReader, TakesQuotesAsTextWhereTabsShowThatTheyAre) {
  EXPECT_EQ(Rows("a\t\"never closed\nb\t12 by 5\"\na\t\"two\nlines\"\nb\t\"the end"),
            (Strings{"a=\"never closed", "b=12 by 5\"", "a=two\nlines", "b=\"the end"}));
}

TEST(TextReader, TakesNoRowForAHeaderOrATitle) {
  EXPECT_EQ(Rows("question,why not\nreview,it was good\nquestion,who is it\n").size(), 3);
  EXPECT_EQ(Rows("a,good food\nb,bad food\nquestion,why not\n").size(), 3);
  EXPECT_EQ(Rows("sport,\n" + Table("{0},{1}\n")).size(), 5);
  EXPECT_EQ(Rows("rare,a text of usual length\n" + Table("{0},{1}\n")).size(), 5);
}

TEST(TextReader, JoinsTheColumnsThatAreNamedOrThatHoldProse) {
  const std::string table = "Kind,Head Line,words,x\n" + Table("{0},day {2} news,{1},{0}\n");
  EXPECT_EQ(Rows(table, {.tag_column = "kind", .text_columns = {"words", "head_line"}})[0],
            "sport=the team won the cup day 1 news");
  EXPECT_EQ(Rows(table, {.tag_column = "4", .text_columns = {"2"}})[0], "sport=day 1 news");
  EXPECT_EQ(Rows(Table("{1},{0},day {2} news\n"))[0], "sport=day 1 news the team won the cup");
  EXPECT_EQ(Rows("text,label\n今天的天气很好,news_weather\n")[0], "news_weather=今天的天气很好");
}

TEST(TextReader, NamesTheFlagThatWouldSettleADoubt) {
  const std::string plain = Table("{0},{1}\n");
  EXPECT_THAT(Refusal(Table("{0},{1},web\n")), HasSubstr("set --tag_column to one of 1, 3"));
  EXPECT_THAT(Refusal("label,text,topic\n" + Table("{0},{1},{0}\n")),
              HasSubstr("--tag_column to one of 1 (\"label\"), 3 (\"topic\")"));
  EXPECT_THAT(Refusal("id,label\n" + Table("{2},{0}\n")), HasSubstr("--text_column"));
  EXPECT_THAT(Refusal("label,text\n" + plain, {.text_columns = {"body"}}),
              AllOf(HasSubstr("no column is named \"body\""), HasSubstr("2 (\"text\")")));
  EXPECT_THAT(Refusal(plain, {.tag_column = "0"}), HasSubstr("there is no column 0"));
  EXPECT_THAT(Refusal(plain, {.tag_column = "1", .text_columns = {"1"}}), HasSubstr("both"));
  EXPECT_THAT(Refusal(plain, {.input_format = InputFormat::kTsv}), HasSubstr("--input_format"));
}

TEST(TextReader, TakesProseThatANamedColumnWouldHide) {
  EXPECT_EQ(Rows("tag,headline,short_description\n" + Table("{0},day {2} news,{1}\n"))[0],
            "sport=day 1 news the team won the cup");
  EXPECT_EQ(Rows("tag,title,complaint\n" + Table("{0},Ms,{1}\n"))[0],
            "sport=Ms the team won the cup");
}

TEST(TextReader, ObeysColumnFlagsInWhatLooksLikeFastText) {
  EXPECT_EQ(Rows("a,the __label__x word\n", {.tag_column = "1", .text_columns = {"2"}}),
            Strings{"a=the __label__x word"});
}

TEST(TextReader, DoesNotTakeLongTagsForTheText) {
  std::string table;
  for (int row = 0; row < 200; ++row)
    table += fmt::format("lost or stolen {},it {}\n", row % 3, row % 70);
  EXPECT_THAT(Refusal(table), HasSubstr("--tag_column"));
}

TEST(TextReader, CountsManyUntaggedRowsAtTheTopAsRows) {
  const TempFolder folder;
  std::string table;
  for (int row = 0; row < 30; ++row) table += fmt::format(",no tag for row {}\n", row);
  TextReader reader({}, TokenizerKind::kUnicode);
  reader.Read({folder.Write("in", table + Table("{0},{1}\n"))}, [](const TextRow& /*row*/) {});
  EXPECT_EQ(reader.untagged_rows(), 30);
}

TEST(TextReader, SaysWhenThereAreNoLabels) {
  EXPECT_THAT(Refusal(Table("{1}\n") + "and one, with a comma\n"), HasSubstr("in:1: no labels"));
  EXPECT_THAT(Refusal("id,text\n" + Table("{2},{1}\n")), HasSubstr("no labels"));
  EXPECT_THAT(Refusal(R"({"text": "one"})"), HasSubstr("no labels"));
}

TEST(TextReader, FindsFastTextTagsAnywhereInALine) {
  EXPECT_EQ(
      Rows("__label__a one __label__b:c two\t__label__d\nno tag\nx__label__y, z __label__a\n"),
      (Strings{"a+b:c+d=one two", "a=x__label__y, z"}));
  EXPECT_EQ(Rows("label,text\na,the __label__x word\nb,and __label__y too\n"),
            (Strings{"a=the __label__x word", "b=and __label__y too"}));
  EXPECT_EQ(Rows("__label__a\tone\ttwo\n", {.tag_column = "1", .text_columns = {"3"}}),
            Strings{"a=two"});
}

TEST(TextReader, TakesJsonTagsFromStringsNumbersAndArrays) {
  EXPECT_EQ(Rows(R"({"tags": ["a b", 7, "a,c"], "body": "caf\u00e9 \"x\"", "title": "one"}
                    {"title": ["two", "words"], "tags": -1.50}
                    {"title": "untagged", "tags": NaN, "x": {"tags": "inner"}}
                    {"title": "untagged", "tags": []}
                    {"tags": [true, 10.00, "\"NaN"], "title": null})"),
            (Strings{"a b+7+a,c=one café \"x\"", "-1.50=two words", "true+10+\"NaN="}));
  const std::string nested = R"({"label": 1, "by": [{"name": "a"}, {"name": "b"}], "s": "one"})";
  EXPECT_EQ(Rows(nested, {.tag_column = "by.name", .text_columns = {"s"}}), Strings{"a+b=one"});
}

TEST(TextReader, RefusesJsonByLineOrNamesTheFlagThatIsNeeded) {
  const std::string rows = Table("{{\"tag\": \"{0}\", \"text\": \"{1}\"}}\n");
  std::string many;
  for (int copy = 0; copy < 100; ++copy) many += rows;
  EXPECT_THAT(Refusal(many + "\n{\"tag\": \"a\", \"te"), HasSubstr("in:402: the line ends before"));
  EXPECT_THAT(Refusal(rows + "{\"tag\": oops}"), HasSubstr("in:5: not valid JSON at byte 9"));
  EXPECT_THAT(Refusal("# News\n" + rows), HasSubstr("in:1: expected a JSON object"));
  EXPECT_THAT(Refusal(rows + "{}{}"), HasSubstr("in:5: not valid JSON"));
  EXPECT_THAT(Refusal(rows + "[1]"), HasSubstr("in:5: expected a JSON object"));
  EXPECT_THAT(Refusal(R"({"topic": "a", "label": 1, "text": "one"})"), HasSubstr("--tag_column"));
  EXPECT_THAT(Refusal(rows, {.text_columns = {"body"}}), HasSubstr("--text_column"));
}

TEST(TextReader, SplitsTagsOnlyAtTheSeparatorThatIsGiven) {
  const std::string table = "tags,text\n\"a, b||c ||\",one\n||,two\n";
  EXPECT_EQ(Rows(table)[0], "a, b||c ||=one");
  EXPECT_EQ(Rows(table, {.tag_separator = "||"}), Strings{"a, b+c=one"});
  EXPECT_EQ(Rows(R"({"tags": "a b", "text": "one"})", {.tag_separator = " "}), Strings{"a+b=one"});
}

TEST(TextReader, RefusesAMalformedRowByLine) {
  const std::string plain = Table("{0},{1}\n");
  const auto refusal = [&](const std::string& row) { return Refusal(plain + row + plain); };
  EXPECT_THAT(refusal("sport\n"), HasSubstr("in:5: the row has 1 field(s)"));
  EXPECT_THAT(refusal("sport,won, at last\n"), HasSubstr("in:5: the row has 3 field(s)"));
  EXPECT_THAT(refusal("sport,\"open\n"), HasSubstr("in:5: a quote opens"));
  EXPECT_THAT(refusal("sport,\"open\nsport,\"closed\"\n"), HasSubstr("in:5: a quote opens"));
  EXPECT_THAT(refusal("sport," + std::string(1 << 20, 'x') + "\n"),
              HasSubstr("in:5: the row is over"));
  EXPECT_THAT(refusal("sport,\"" + std::string(1 << 20, '\n') + "\"\n"), HasSubstr("within 1 MiB"));
}

Strings Texts(const Path& path, const TextFormat& format) {
  Strings texts;
  UntaggedReader reader(path, format);
  while (const auto text = reader.Next()) texts.emplace_back(*text);
  return texts;
}

TEST(UntaggedReader, GivesOneTextForEachRowEvenIfItIsBlank) {
  const TempFolder folder;
  const TextFormat named{.text_columns = {"words"}};
  for (const auto& [bytes, format] : std::vector<std::pair<std::string, TextFormat>>{
           {"one, two\n\n__label__a __label__b three\n", {}},
           {"one, two __label__a\n\nthree\n", {.input_format = InputFormat::kFastText}},
           {"id,words\n1,\"one, two\"\n,\n3,three\n", named},
           {"News\n\nwords\n\"one, two\"\n\"\"\nthree", named},
           {"text\n\"one, two\"\n\nthree", {.input_format = InputFormat::kCsv}},
           {"a\tone, two\nb\t\na\tthree\n", {.text_columns = {"2"}}},
           {"{\"words\": \"one, two\"}\n{}\n{\"n\": 3, \"words\": \"three\"}", named},
           {"{\"text\": \"one, two\"}\n\n{\"text\": \"three\"}",
            {.input_format = InputFormat::kJsonLines}},
       }) {
    EXPECT_EQ(Texts(folder.Write("in", bytes), format), (Strings{"one, two", "", "three"}))
        << bytes;
  }
}

TEST(UntaggedReader, TakesNoRowForATitle) {
  const TempFolder folder;
  const Path file = folder.Write("in", "one\ntwo,2\nthree,3\n");
  EXPECT_EQ(Texts(file, {.text_columns = {"1"}}), (Strings{"one", "two", "three"}));
}

TEST(UntaggedReader, ReadsEachFileOfAPattern) {
  const TempFolder folder;
  folder.Write("b.gz", Gzipped("text,id\ntwo,2\n"));
  folder.Write("a.gz", Gzipped(R"({"text": "one"})"));
  EXPECT_EQ(Texts(folder / "*.gz", {.text_columns = {"text"}}), (Strings{"one", "two"}));
}

TEST(UntaggedReader, AnswersAPipeOfJsonLineByLine) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  const Descriptor output(ends[0]);
  const Descriptor input(ends[1]);
  UntaggedReader reader(fmt::format("/dev/fd/{}", output.get()), {.text_columns = {"t"}});
  for (const char* text : {"one", "two"}) {
    const std::string line = fmt::format("{{\"t\": \"{}\"}}\n", text);
    ASSERT_EQ(write(input.get(), line.data(), line.size()), line.size());
    EXPECT_EQ(reader.Next(), text);
    EXPECT_FALSE(reader.RowWaiting());
  }
}

}  // namespace
}  // namespace rowhouse
