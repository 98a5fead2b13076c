#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cctype>
#include <map>
#include <string>
#include <vector>

#include "models/text/subwords.h"
#include "models/text/text_names.h"
#include "models/text/tokenizer.h"
#include "models/text/vocabulary.h"
#include "ps/base/random.h"
#include "tests/support/errors.h"

namespace rowhouse {
namespace {

using std::string_view_literals::operator""sv;
using testing::HasSubstr;

// Each token in brackets.
std::string Split(TokenizerKind kind, std::string_view text) {
  Tokenizer tokenizer(kind);
  std::string shown;
  for (const std::string_view token : tokenizer.Split(text))
    shown += "[" + std::string(token) + "]";
  return shown;
}

std::string Benchmark(std::string_view text) { return Split(TokenizerKind::kBenchmark, text); }
std::string Unicode(std::string_view text) { return Split(TokenizerKind::kUnicode, text); }

std::string RandomText(Random& random, std::string_view alphabet, size_t longest) {
  std::string text(random.Below(longest + 1), ' ');
  for (char& c : text) c = alphabet[random.Below(alphabet.size())];
  return text;
}

TEST(BenchmarkTokenizer, SplitsAsPythonDoes) {
  EXPECT_EQ(Benchmark(" Wall St. isn't_up.\n"), "[Wall][St][isn][t_up][]");
  EXPECT_EQ(Benchmark("(AP) 3.5"), "[][AP][3][5]");
  EXPECT_EQ(Benchmark("?!"), "[][]");
  EXPECT_EQ(Benchmark(" \t"), "[]");
  EXPECT_EQ(Benchmark("\u00A0Größe x² 中文—Ⅻ\u3000\x1C"), "[Größe][x²][中文][Ⅻ]");
  EXPECT_EQ(Benchmark("cafe\u0301s €"), "[cafe][s][]");
}

TEST(BenchmarkTokenizer, AgreesWithAPlainLoopAtEveryLength) {
  Random random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    const std::string text = RandomText(random, "azAZ09_aaaaaa/:@[`{\0"sv, 200);
    std::string expected = "[";
    bool in_gap = false;
    for (const char c : text) {
      const bool is_word = std::isalnum(c) != 0 || c == '_';
      if (is_word) expected += c;
      if (!is_word && !in_gap) expected += "][";
      in_gap = !is_word;
    }
    ASSERT_EQ(Benchmark(text), expected + "]");
  }
}

TEST(UnicodeTokenizer, GivesOneFormToWordsThatLookAlike) {
  EXPECT_EQ(Unicode("Hello, WORLD! feature:infant"), "[hello][world][feature][infant]");
  EXPECT_EQ(Unicode("Café CAFE\u0301 ｃａｆé ca\u00ADfé"), "[café][café][café][café]");
  EXPECT_EQ(Unicode("Straße ΟΔΟΣ οδος ﬁn 𝐀"), "[strasse][οδοσ][οδοσ][fin][a]");
  EXPECT_EQ(Unicode("हिन्दी भाषा 한국어 문장"), "[हिन्दी][भाषा][한국어][문장]");
  EXPECT_EQ(Unicode(" ...— "), "");
}

TEST(UnicodeTokenizer, CutsScriptsThatHaveNoSpaces) {
  EXPECT_EQ(Unicode("我爱iPhone12手机。"), "[我][爱][iphone12][手][机]");
  EXPECT_EQ(Unicode("東京のﾃﾚﾋﾞ"), "[東][京][のテ][テレ][レビ]");
  EXPECT_EQ(Unicode("กินข้าว ณ"), "[กิน][นข้][ข้า][าว][ณ]");
  EXPECT_EQ(Unicode("good👍👍"), "[good][👍][👍]");
}

TEST(UnicodeTokenizer, PartsWordsAtBytesThatAreNoText) {
  EXPECT_EQ(Unicode("a\0b\xFFz\xE4\xB8"sv), "[a][b][z]");
}

TEST(UnicodeTokenizer, TakesLongRunsOfMarksAndOfExpandingCharacters) {
  std::string marks = "a";
  std::string phrases;
  for (int i = 0; i < 20000; ++i) {
    marks += "\u0301\u0316";
    phrases += "\uFDFA";
  }
  Tokenizer tokenizer(TokenizerKind::kUnicode);
  EXPECT_EQ(tokenizer.Split(marks).size(), 1);
  // U+FDFA is four words, and the last joins the next one's first.
  EXPECT_EQ(tokenizer.Split(phrases).size(), 3 * 20000 + 1);
}

TEST(UnicodeTokenizer, GivesNoEmptyTokenWhateverTheBytes) {
  Random random(2);
  Tokenizer tokenizer(TokenizerKind::kUnicode);
  for (int trial = 0; trial < 5000; ++trial) {
    const std::string text = RandomText(random, "a \x80\x81\xB8\xCC\xE0\xE3\xE4\xF0\x9F", 40);
    for (const std::string_view token : tokenizer.Split(text)) ASSERT_NE(token, "");
  }
}

TEST(TokenizerKind, IsFoundByItsName) {
  EXPECT_EQ(TokenizerNamed("benchmark"), TokenizerKind::kBenchmark);
  EXPECT_EQ(TokenizerNamed("unicode"), TokenizerKind::kUnicode);
  EXPECT_EQ(TokenizerNamed("words"), std::nullopt);
}

TEST(Vocabulary, NumbersNamesAsAMapWouldAndSurvivesAFile) {
  Random random(3);
  Vocabulary vocabulary;
  std::map<std::string, uint32_t> model;
  for (int trial = 0; trial < 20000; ++trial) {
    const std::string name = RandomText(random, "n\\\n\t\r\0"sv, 12);
    ASSERT_EQ(vocabulary.Find(name).has_value(), model.contains(name));
    const uint32_t id = model.emplace(name, model.size()).first->second;
    ASSERT_EQ(vocabulary.Add(name), id);
    ASSERT_EQ(vocabulary.Find(name), id);
    ASSERT_EQ(vocabulary.Name(id), name);
  }
  EXPECT_TRUE(Vocabulary::Parse(vocabulary.Serialize(), "names") == vocabulary);
}

TEST(Vocabulary, IsWrittenOneEscapedNameALine) {
  Vocabulary vocabulary;
  for (const char* name : {"a b", "", "c\td\ne\\"}) vocabulary.Add(name);
  EXPECT_EQ(vocabulary.Serialize(), "a b\n\nc\\td\\ne\\\\\n");
}

TEST(Vocabulary, RefusesADamagedFileByLine) {
  for (const char* text : {"a\nb", "a\na\n", "a\nb\\\n", "a\n\\q\n"}) {
    EXPECT_THAT(ErrorOf([&] { Vocabulary::Parse(text, "names"); }), HasSubstr("names:2: ")) << text;
  }
}

std::vector<std::string> WithSigns(std::string_view text) {
  Tokenizer tokenizer(TokenizerKind::kPunctuation);
  const auto tokens = tokenizer.Split(text);
  return {tokens.begin(), tokens.end()};
}

TEST(PunctuationTokenizer, MakesATokenOfEachSign) {
  EXPECT_THAT(WithSigns("C++, C# :) a_b"),
              testing::ElementsAre("c", "+", "+", ",", "c", "#", ":", ")", "a_b"));
  EXPECT_THAT(WithSigns("¿Qué？ 5€。"), testing::ElementsAre("¿", "qué", "?", "5", "€", "。"));
}

TEST(PunctuationTokenizer, SplitsAsciiAsItDoesAnyOtherText) {
  Random random(1);
  for (int round = 0; round < 2000; ++round) {
    std::string text(random.Below(200), 'a');
    for (char& c : text) c = random.Below(2) == 0 ? c : static_cast<char>(random.Below(128));
    std::vector<std::string> expected = WithSigns(text);
    expected.emplace_back("é");
    ASSERT_EQ(WithSigns(text + " é"), expected) << text;
  }
}

TEST(SubwordIndex, GivesOneRowToTheNgramsOfTheSameWords) {
  const SubwordIndex index(Vocabulary::Parse("abc\nabé\nx\n", ""), {2, 3});
  // <a <ab ab; then those of abc alone, of abé alone, and of x.
  EXPECT_EQ(index.rows(), 4);
  EXPECT_THAT(index.RowsOf(0), testing::ElementsAre(0, 1));
  EXPECT_THAT(index.RowsOf(1), testing::ElementsAre(0, 2));
  std::vector<uint32_t> rows;
  EXPECT_TRUE(index.Find("abéx", rows));
  EXPECT_THAT(rows, testing::ElementsAre(0, 2, 3));
  EXPECT_FALSE(index.Find("azzzzz", rows));
  EXPECT_THAT(rows, testing::ElementsAre(0));
  EXPECT_FALSE(index.Find("ab" + std::string(SubwordIndex::kLongestWord - 1, 'c'), rows));
  EXPECT_TRUE(rows.empty());
}

TEST(SubwordLengths, AreTwoNumbersInOrderOrZero) {
  EXPECT_EQ(SubwordLengths::Parse("2,5"), (SubwordLengths{2, 5}));
  EXPECT_EQ(SubwordLengths::Parse("0"), SubwordLengths());
  for (const char* text : {"", "3", "5,2", "0,3", "2,9", "2,", ",5", "2,5,", "2-5"})
    EXPECT_FALSE(SubwordLengths::Parse(text)) << text;
}

TEST(WordFinder, DropsUnknownWordsAndNeverRestsOnTheEmptyToken) {
  const TextNames names{.tokenizer = TokenizerKind::kBenchmark,
                        .words = Vocabulary::Parse("\nred\nshoes\n", "words")};
  WordFinder finder(names);
  EXPECT_THAT(finder.Find("shoes not red.").words, testing::ElementsAre(2, 1, 0));
  EXPECT_EQ(finder.Find("shoes not red, no.").unknown_words, "not no ");
  EXPECT_TRUE(finder.Find("blue hats.").words.empty());
  EXPECT_TRUE(finder.Find("").words.empty());
}

}  // namespace
}  // namespace rowhouse
