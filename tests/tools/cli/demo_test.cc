#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/files.h"
#include "tests/support/process.h"

namespace rowhouse {
namespace {

using testing::HasSubstr;

TEST(DemoTest, LearnsWordNetAndLeavesNothingBehind) {
  const TempFolder folder;
  const ProcessResult result =
      RunProcess({"demo"}, {.folder = folder.path(), .environment = {{"TMPDIR", folder.path()}}});
  ASSERT_EQ(result.status, 0) << result;
  EXPECT_THAT(result.out, HasSubstr("107659 of WordNet"));
  constexpr std::string_view kLabel = "Held-out accuracy: ";
  ASSERT_THAT(result.out, HasSubstr(kLabel));
  EXPECT_GE(std::stod(result.out.substr(result.out.find(kLabel) + kLabel.size())), 72);
  EXPECT_THAT(result.out, testing::ContainsRegex("\n  noun\\.[a-z]+ +noun\\.[a-z]+ +[a-z]"));
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

TEST(DemoTest, AMissingOrDamagedWordNetIsNamed) {
  const TempFolder folder;
  const ProcessOptions options = {.environment = {{"WNSEARCHDIR", folder.path()}}};
  const ProcessResult missing = RunProcess({"demo"}, options);
  EXPECT_EQ(missing.status, 2);
  EXPECT_THAT(missing.err, HasSubstr("install the package wordnet-base"));

  folder.Write("data.noun", "  1 A licence\n00000001 45 n 01 thing 0 000 | no such category\n");
  const ProcessResult damaged = RunProcess({"demo"}, options);
  EXPECT_EQ(damaged.status, 2);
  EXPECT_THAT(damaged.err, HasSubstr("data.noun:2: not a WordNet entry"));
}

}  // namespace
}  // namespace rowhouse
