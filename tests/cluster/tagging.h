// Made-up support tickets in a folder, and the commands that users run on them.
#ifndef TESTS_CLUSTER_TAGGING_H_
#define TESTS_CLUSTER_TAGGING_H_

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <nlohmann/json.hpp>

#include "ps/base/random.h"
#include "tests/cluster/cluster.h"

namespace rowhouse {

// Each tag has a word of its own, which is also its name.
inline constexpr std::array kTopics = {"invoice", "parcel",  "password",
                                       "refund",  "voucher", "warranty"};

// Rows of the topics [first, end). In a share of `noise`, the word is that of any of them.
inline std::string Tickets(int rows, uint64_t seed, float noise = 0, size_t first = 0,
                           size_t end = kTopics.size()) {
  Random random(seed);
  const auto topic = [&] { return kTopics.at(first + random.Below(end - first)); };
  std::string text;
  for (int row = 0; row < rows; ++row) {
    const char* tag = topic();
    const char* word = random.Unit() < noise ? topic() : tag;
    text +=
        fmt::format("__label__{} w{} my {} w{}!\n", tag, random.Below(50), word, random.Below(50));
  }
  return text;
}

class Tagging : public ::testing::Test {
 protected:
  ProcessResult Try(const Flags& flags, const std::string& input = "") const {
    return RunProcess(flags, {.folder = folder_.path(), .input = input});
  }

  // Returns its standard output.
  std::string Do(const Flags& flags, const std::string& input = "") const {
    const ProcessResult result = Try(flags, input);
    EXPECT_EQ(result.status, 0) << result;
    return result.out;
  }

  nlohmann::json Predict(const std::string& text, const Flags& flags = {}) const {
    return nlohmann::json::parse(
        Do(Flags{"predict", "--model_dir=m", "--json"} + flags, text + "\n"));
  }

  // Of the last epoch, on test.txt.
  nlohmann::json Infer(const Flags& flags = {}) const {
    const std::string out =
        Do(Flags{"infer", "--model_dir=m", "--test_input=test.txt", "--json"} + flags);
    return nlohmann::json::parse(out.substr(out.rfind("{\"epoch")));
  }

  // A file of a model_dir's current epoch.
  std::string Saved(const std::string& model_dir,
                    const std::string& file = "weights.safetensors") const {
    const int epoch = nlohmann::json::parse(folder_.Read(model_dir + "/current.json"))["epoch"];
    return folder_.Read(fmt::format("{}/epoch_{}/{}", model_dir, epoch, file));
  }

  void ExpectRefusal(const Flags& flags, const std::string& cause) const {
    const ProcessResult result = Try(flags);
    EXPECT_EQ(result.status, 2) << result;
    EXPECT_THAT(result.err, testing::HasSubstr(cause));
    EXPECT_EQ(std::ranges::count(result.err, '\n'), 1) << result;
  }

  const TempFolder folder_;
  const Flags train_ = {"--input=train.txt", "--model_dir=m"};
};

}  // namespace rowhouse

#endif  // TESTS_CLUSTER_TAGGING_H_
