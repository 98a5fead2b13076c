#include "worker/data/word_vectors.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <utility>

#include "tests/support/errors.h"
#include "tests/support/files.h"

namespace rowhouse {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(WordVectors, TakeTheFirstFormOfAWordWithOrWithoutAHeader) {
  const TempFolder folder;
  const std::string rows = "Red 1 2 \nred 3 4\nnew-york 5 6\n__label__t 7 8\n";
  const TextNames names{.words = Vocabulary::Parse("blue\nred\n", ""),
                        .tags = Vocabulary::Parse("t\n", "")};
  for (const std::string& text : {rows, "4 2\n" + rows}) {
    const auto tables =
        WordVectors(folder.Write("v", text), TokenizerKind::kPunctuation).WeightsFor(names);
    EXPECT_THAT(tables[0].keys, ElementsAre(1));
    EXPECT_THAT(tables[0].values, ElementsAre(1, 2));
    EXPECT_THAT(tables[1].values, ElementsAre(7, 8));
  }
}

TEST(WordVectors, AreRefusedAtTheLineOfAnyDamage) {
  const TempFolder folder;
  for (const auto& [text, cause] : {std::pair("2 2\na 1 2\nb 1\n", "v:3: 1 numbers"),
                                    {"a 1 2\nb 1 2 3\n", "v:2: 3 numbers"},
                                    {"a 1 2\nb 1 2 c 1 2\n", "v:2: 5 numbers"},
                                    {"1 2\na 1 nan\n", "v:2: \"nan\" is no finite number"},
                                    {"3 2\na 1 2\n", "v:2: the file ends after 1"},
                                    {"", "ends after 0"}}) {
    const Path file = folder.Write("v", text);
    EXPECT_THAT(ErrorOf([&] { return WordVectors(file, TokenizerKind::kPunctuation); }),
                HasSubstr(cause));
  }
}

}  // namespace
}  // namespace rowhouse
