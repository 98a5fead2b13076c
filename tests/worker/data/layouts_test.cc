// The ways in which people lay out tags, other than one in a cell or after __label__.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "ps/base/random.h"
#include "tests/support/errors.h"
#include "tests/support/files.h"
#include "worker/data/text_reader.h"

namespace rowhouse {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// Each row as "tag|tag:text".
std::vector<std::string> RowsAt(const Path& path, TextFormat format = {}) {
  format.keeps_untagged = true;
  TextReader reader(format, TokenizerKind::kPunctuation);
  std::vector<std::string> rows;
  for (const TextInput& input : TextInputs(path, format))
    reader.Read(input, [&](const TextRow& row) {
      rows.push_back(fmt::format("{}:{}", fmt::join(row.tags, "|"), row.text));
    });
  return rows;
}

std::vector<std::string> RowsIn(std::string_view bytes, const TextFormat& format = {}) {
  return RowsAt(TempFolder().Write("file", bytes), format);
}

std::string RefusalOf(std::string_view bytes, const TextFormat& format = {}) {
  return ErrorOf([&] { RowsIn(bytes, format); });
}

TEST(Layouts, ACellMayBeAListAsPythonOrJsonPrintsIt) {
  EXPECT_THAT(
      RowsIn(R"(text,labels
one,"['a', 'b c']"
two,['a' 'b']
three,"[""it's"", 'x\'y']"
four,"[1, 20]"
five,[]
six,[bug]
seven,
)"),
      ElementsAre("a|b c:one", "a|b:two", "it's|x'y:three", "1|20:four", ":five", "[bug]:six"));
}

TEST(Layouts, NumPysItemsAreReadAndAListOfFlagsIsRefused) {
  EXPECT_THAT(RowsIn("text,labels\none,\"[np.str_('a'), np.int64(2)]\"\ntwo,set()\n"),
              ElementsAre("a|2:one", ":two"));
  EXPECT_THAT(RefusalOf(R"({"text": "one", "labels": [1.0, 0.0, 0.0]})"),
              HasSubstr("file:1: the tags are a list of zeros and ones"));
  EXPECT_THAT(
      RefusalOf("text,source,a,b\nit is one,web,1,0\nit is two,web,0,1\nit is three,app,0,1\n"),
      HasSubstr("--tag_column=3,4"));
}

TEST(Layouts, AnEmptyArraySaysThatNoTagAppliesAndNullSaysNothing) {
  EXPECT_THAT(RowsIn(R"({"text": "one", "labels": ["a"]}
{"text": "two", "labels": []}
{"text": "three", "labels": null}
{"text": "four"})"),
              ElementsAre("a:one", ":two"));
}

TEST(Layouts, EachTagMayHaveAColumn) {
  const auto expected = ElementsAre("a:it is one", "a|question:it is two", ":it is three");
  EXPECT_THAT(
      RowsIn("id,what_they_said,a,question\n1,it is one,1,0\n2,it is two,1,1\n3,it is three,0,0\n"),
      expected);
  EXPECT_THAT(
      RowsIn("text;a;question\nit is one;TRUE;FALSE\nit is two;True;yes\nit is three;0.0;no\n"),
      expected);
  EXPECT_THAT(RowsIn("text,a,question\nit is one,1,\nit is two,1,1\nit is three\n"), expected);
  EXPECT_THAT(RowsIn("text,a,other,question\nit is one,1,1,0\nit is two,1,0,1\nit is three,0,1,0\n",
                     {.tag_column = "a, question"}),
              expected);
  EXPECT_THAT(RowsIn(R"({"text": "it is one", "source": "x", "cats": {"a": 1.0, "question": 0.0}}
{"text": "it is two", "source": "x", "cats": {"a": true, "question": 1}}
{"text": "it is three", "source": "y", "cats": {}})"),
              expected);
  EXPECT_THAT(RowsIn("text,label,seen,paid\nit is one,a,1,0\nit is two,b,0,1\n"),
              ElementsAre("a:it is one", "b:it is two"));
}

TEST(Layouts, RaggedTagColumnsAreRefusedAtTheirLine) {
  const std::string start = "text,a,b\nit is one,1,0\nit is two,0,1\nit is three,0,1\n";
  EXPECT_THAT(RefusalOf(start + "it is four,1\n"), HasSubstr("file:5: the row has 2 field(s)"));
  EXPECT_THAT(RefusalOf(start + "it is four,1,\n"),
              HasSubstr("file:5: the tag column \"b\" has no value"));
  EXPECT_THAT(RefusalOf(start + "it is four,maybe,0\n"),
              HasSubstr("file:5: the tag column \"a\" has \"maybe\""));
  EXPECT_THAT(RefusalOf(R"({"text": "one", "a": 1, "b": 0}
{"text": "two", "a": 1})",
                        {.tag_column = "a,b"}),
              HasSubstr("file:2: the tag column \"b\" has no value"));
}

TEST(Layouts, AJsonArrayReadsAsItsObjectsDoHoweverItIsIndented) {
  Random random(1);
  nlohmann::json array;
  std::string lines;
  // More than one piece of a file, with every character that means something to JSON.
  for (int row = 0; row < 4000; ++row) {
    std::string text = "x";
    while (random.Below(12) != 0) text += "\"\\[]{},: y"[random.Below(10)];
    array.push_back({{"text", text}, {"labels", {std::to_string(row % 3), "b"}}});
    lines += array.back().dump() + "\n";
  }
  for (const int indent : {-1, 0, 2})
    EXPECT_EQ(RowsIn(array.dump(indent)), RowsIn(lines)) << indent;
  EXPECT_THAT(RefusalOf("[\n {\"text\": \"a\",\n  \"label\": 1},\n {\"text\" 2}\n]"),
              HasSubstr("file:4: not valid JSON"));
  EXPECT_THAT(RefusalOf(R"([{"text": "a", "label": 1},)"),
              HasSubstr("ends before its JSON array does"));
}

TEST(Layouts, LabelsMayBeGluedQuotedOrFollowedByAComma) {
  EXPECT_THAT(RowsIn("__label__a__label__b one\n__label__\"a b\" two\n__label__'s three\n"),
              ElementsAre("a|b:one", "a b:two", "'s:three"));
  EXPECT_THAT(RowsIn("__label__a,one 1\n__label__a,two 2\n__label__b,three 3\n"),
              ElementsAre("a:one 1", "a:two 2", "b:three 3"));
}

TEST(Layouts, HashtagsAndFirstWordsAreReadWithTheFlagThatTheMessageNames) {
  const std::string hashtags = "one #a\ntwo #b, #a.\nc# three #b\n";
  EXPECT_THAT(RefusalOf(hashtags), HasSubstr("--label_prefix='#'"));
  EXPECT_THAT(RowsIn(hashtags, {.label_prefix = "#"}),
              ElementsAre("a:one", "b|a:two", "b:c# three"));
  const std::string first = "A one\nB two 2\nA three\n";
  EXPECT_THAT(RefusalOf(first), HasSubstr("--input_format=tag_first"));
  EXPECT_THAT(RowsIn(first, {.input_format = InputFormat::kTagFirst}),
              ElementsAre("A:one", "B:two 2", "A:three"));
}

TEST(Layouts, AFolderOrAFileMayBeNamedForEachTag) {
  const TempFolder folder;
  folder.Write("docs/a/1.txt", "one, and\nmore");
  folder.Write("docs/b/1.txt", "two");
  folder.Write("docs/README.md", "about");
  EXPECT_THAT(RowsAt(folder / "docs"), ElementsAre("a:one, and\nmore\n", "b:two\n"));
  folder.Write("lines/a.txt", "one, and\n\nmore\n");
  folder.Write("lines/b.txt", "two\n");
  EXPECT_THAT(RowsAt(folder / "lines"), ElementsAre("a:one, and", "a:more", "b:two"));
  for (const char* name :
       {"parts/part-1.txt", "parts/part-2.txt", "splits/train.txt", "splits/test.txt"})
    folder.Write(name, "one\n");
  for (const char* name : {"parts", "splits"})
    EXPECT_THAT(ErrorOf([&] { RowsAt(folder / name); }), HasSubstr("no labels"));
}

TEST(Layouts, RaggedTablesAreNoFilesOfTagsAndATagMayBeAboutLicences) {
  const TempFolder folder;
  for (const char* name :
       {"shops/north.txt", "shops/south.txt", "years/2020/d.txt", "years/2021/d.txt"})
    folder.Write(name, "label\ttext\tnote\na\tone\nb\ttwo\tx\nb\tthree\n");
  EXPECT_EQ(RowsAt(folder / "shops")[0], "a:one");
  EXPECT_THAT(ErrorOf([&] { RowsAt(folder / "years"); }), HasSubstr("only folders"));
  for (const char* name : {"lines/billing.txt", "lines/driving_license.txt"})
    folder.Write(name, "one\n");
  EXPECT_THAT(RowsAt(folder / "lines"), ElementsAre("billing:one", "driving_license:one"));
}

TEST(Layouts, WhatOverflowedIntoUnnamedColumnsFollowsItsText) {
  EXPECT_THAT(RowsIn("a,this is row one,,\nb,this is row two,and its rest,\na,this is row "
                     "three,,\nb,this is row four,,\n")[1],
              testing::StartsWith("b:this is row two and its rest"));
}

}  // namespace
}  // namespace rowhouse
