#include "worker/data/line_reader.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <array>
#include <string>
#include <vector>

#include "ps/base/random.h"
#include "tests/support/errors.h"
#include "tests/support/files.h"
#include "tests/worker/data/gzip.h"
#include "tests/worker/data/replaced.h"

namespace rowhouse {
namespace {

using std::string_view_literals::operator""sv;
using testing::HasSubstr;
using Strings = std::vector<std::string>;

template <typename Unit>
std::string WideBytes(std::basic_string_view<Unit> text, bool big_endian) {
  std::string bytes;
  for (const Unit unit : text) {
    for (size_t i = 0; i < sizeof(Unit); ++i) {
      bytes += static_cast<char>(unit >> 8 * (big_endian ? sizeof(Unit) - 1 - i : i));
    }
  }
  return bytes;
}

Strings Lines(std::string_view bytes) {
  const TempFolder folder;
  LineReader reader(folder.Write("file", bytes));
  Strings lines;
  while (const auto line = reader.Next()) lines.emplace_back(*line);
  return lines;
}

TEST(LineReader, GivesTheSameLinesInEveryEncodingAndWithEveryLineEnd) {
  const Strings expected = {"café “ok”", "", "last"};
  for (const std::string& bytes : Strings{
           "café “ok”\n\nlast\n",
           "\uFEFFcafé “ok”\r\n\r\nlast",
           "café “ok”\r\rlast\r",
           "café “ok”\r\r\n\r\r\n\uFEFFlast\r\r\n",
           "caf\xE9 \x93ok\x94\n\nlast\n",
           WideBytes(u"\uFEFFcafé “ok”\r\n\r\nlast"sv, false),
           WideBytes(u"\uFEFFcafé “ok”\n\nlast\n"sv, true),
           WideBytes(u"café “ok”\n\nlast\n"sv, false),
           Gzipped("café “ok”\n\nlast\n"),
           Gzipped("café “o") + Gzipped("") + Gzipped("k”\n\nlast") + std::string(9, '\0'),
           Gzipped(WideBytes(u"\uFEFFcafé “ok”\r\n\r\nlast"sv, false)),
           WideBytes(U"\uFEFFcafé “ok”\r\rlast"sv, false),
       }) {
    EXPECT_EQ(Lines(bytes), expected) << bytes;
  }
}

TEST(LineReader, KeepsStrayBytesInTheirLine) {
  EXPECT_EQ(Lines("a\rb\0c\n中文\xE4\nd\n"sv),
            (Strings{std::string("a\rb\0c"sv), "中文\xE4", "d"}));
}

TEST(LineReader, JoinsWhatAReadCutsInTwo) {
  Random random(1);
  Strings expected(3000);
  std::string narrow;
  std::u16string wide = u"\uFEFF";
  for (std::string& line : expected) {
    for (uint64_t left = random.Below(100); left > 0; --left) {
      const bool is_emoji = random.Below(2) == 0;
      line += is_emoji ? "😀" : "a";
      wide += is_emoji ? u"😀" : u"a";
    }
    narrow += line + "\n";
    wide += u"\r\n";
  }
  for (const char* end : {"\n", "\r\n", "\r"})
    EXPECT_EQ(Lines(Replaced(narrow, '\n', end)), expected);
  EXPECT_EQ(Lines(WideBytes<char16_t>(wide, false)), expected);
  EXPECT_EQ(Lines(Gzipped(narrow)), expected);
}

TEST(LineReader, AnswersAPipeLineByLineAndKnowsWhenItWouldWait) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  const Descriptor output(ends[0]);
  Descriptor input(ends[1]);
  LineReader reader(fmt::format("/dev/fd/{}", output.get()));
  ASSERT_EQ(write(input.get(), "a\n", 2), 2);
  EXPECT_EQ(reader.Next(), "a");
  ASSERT_EQ(write(input.get(), "b\nc\nd", 5), 5);
  EXPECT_EQ(reader.Next(), "b");
  EXPECT_TRUE(reader.LineWaiting());
  EXPECT_EQ(reader.Next(), "c");
  EXPECT_FALSE(reader.LineWaiting());
  input = Descriptor();
  EXPECT_EQ(reader.Next(), "d");
  EXPECT_EQ(reader.Next(), std::nullopt);
}

TEST(LineReader, RefusesEndlessLinesAndPackedFiles) {
  EXPECT_THAT(ErrorOf([] { Lines("a\n" + std::string(LineReader::kLongestLine + 1, 'x')); }),
              HasSubstr("file:2: the line is over 16 MiB"));
  EXPECT_THAT(ErrorOf([] { Lines("BZh91AY&SY"); }), HasSubstr("bzip2"));
  EXPECT_THAT(ErrorOf([] { Lines(Gzipped(std::string(257, '\0') + "ustar" + '\0')); }),
              HasSubstr("tar archive"));
}

TEST(LineReader, RefusesGzipThatIsCutShortOrDamaged) {
  std::string packed = Gzipped("one\ntwo\n");
  for (size_t size = 2; size < packed.size(); ++size) {
    EXPECT_THAT(ErrorOf([&] { Lines(packed.substr(0, size)); }),
                HasSubstr("file: the gzip file is cut short"));
  }
  EXPECT_THAT(ErrorOf([&] { Lines(packed + "three\n"); }), HasSubstr("damaged"));
  ++packed[packed.size() - 5];
  EXPECT_THAT(ErrorOf([&] { Lines(packed); }), HasSubstr("damaged"));
}

}  // namespace
}  // namespace rowhouse
