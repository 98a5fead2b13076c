#ifndef TESTS_TOOLS_CLI_COMMAND_TEST_H_
#define TESTS_TOOLS_CLI_COMMAND_TEST_H_

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "tests/support/files.h"
#include "tests/support/process.h"

namespace rowhouse {

// A test that runs `rowhouse` in a folder of its own.
class CommandTest : public testing::Test {
 protected:
  using Arguments = std::vector<std::string>;

  ProcessResult Run(const Arguments& arguments, const std::string& input) const {
    return RunProcess(arguments, {.folder = folder_.path(), .input = input});
  }

  // The stdout of a command that must succeed.
  std::string Output(const Arguments& arguments, const std::string& input = "") const {
    const ProcessResult result = Run(arguments, input);
    EXPECT_EQ(result.status, 0) << result;
    return result.out;
  }

  TempFolder folder_;
};

}  // namespace rowhouse

#endif  // TESTS_TOOLS_CLI_COMMAND_TEST_H_
