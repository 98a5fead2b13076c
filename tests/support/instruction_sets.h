// Runs a test once for each form of the Highway kernels that this machine supports:
//
//   using KernelTest = InstructionSetTest;
//   INSTANTIATE_TEST_SUITE_P(, KernelTest, InstructionSets(), InstructionSetName);
#ifndef TESTS_SUPPORT_INSTRUCTION_SETS_H_
#define TESTS_SUPPORT_INSTRUCTION_SETS_H_

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <cstdint>
#include <string>

namespace rowhouse {

class InstructionSetTest : public testing::TestWithParam<int64_t> {
 protected:
  void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }
};

inline auto InstructionSets() { return testing::ValuesIn(hwy::SupportedAndGeneratedTargets()); }

inline std::string InstructionSetName(const testing::TestParamInfo<int64_t>& test) {
  return hwy::TargetName(test.param);
}

}  // namespace rowhouse

#endif  // TESTS_SUPPORT_INSTRUCTION_SETS_H_
