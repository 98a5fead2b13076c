#include "tools/cli/flags.h"

#include <fmt/format.h>
#include <glog/logging.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>

#include "ps/base/fail.h"

namespace rowhouse {
namespace {

std::string_view ValuesOf(std::string_view type) {
  if (type == "bool") return "0 or 1";
  if (type == "double") return "a finite number";
  if (type == "int32") return "a whole number between -2^31 and 2^31";
  if (type == "int64") return "a whole number between -2^63 and 2^63";
  return type == "uint32" ? "a whole number from 0 to 2^32 - 1"
                          : "a whole number from 0 to 2^64 - 1";
}

double NumberIn(std::string_view name) {
  return std::strtod(FlagInfo(name).current_value.c_str(), nullptr);
}

}  // namespace

gflags::CommandLineFlagInfo FlagInfo(std::string_view name) {
  return gflags::GetCommandLineFlagInfoOrDie(std::string(name).c_str());
}

bool FlagGiven(std::string_view name) { return !FlagInfo(name).is_default; }

std::vector<std::string> GivenFlags(const FlagNames& names) {
  std::vector<std::string> given;
  for (const std::string_view name : names) {
    if (FlagGiven(name))
      given.push_back(fmt::format("--{}={}", name, FlagInfo(name).current_value));
  }
  return given;
}

std::string ShowFlagValue(const gflags::CommandLineFlagInfo& flag, const std::string& value) {
  if (flag.type == "string") return Quote(value);
  if (flag.type == "bool") return value == "true" ? "1" : "0";
  // gflags writes 17 digits, so 0.1 would read 0.10000000000000001.
  if (flag.type == "double") return fmt::format("{}", std::strtod(value.c_str(), nullptr));
  return value;
}

void RefuseFlag(std::string_view name, std::string_view problem) {
  const gflags::CommandLineFlagInfo flag = FlagInfo(name);
  Fail<InputError>("--{}={}: {}", name, ShowFlagValue(flag, flag.current_value), problem);
}

void RefuseIfGiven(const FlagNames& names, std::string_view problem) {
  for (const std::string_view name : names) {
    if (FlagGiven(name)) RefuseFlag(name, problem);
  }
}

void WarnUnless(bool used, const FlagNames& names, std::string_view needs) {
  for (const std::string_view name : names) {
    LOG_IF(WARNING, !used && FlagGiven(name)) << "--" << name << " has no effect without " << needs;
  }
}

void SetFlagDefaults(const Settings& defaults) {
  for (const auto& [name, value] : defaults) {
    gflags::SetCommandLineOptionWithMode(name.c_str(), value.c_str(), gflags::SET_FLAGS_DEFAULT);
  }
}

void SetFlag(std::string_view name, const std::string& value) {
  const gflags::CommandLineFlagInfo flag = FlagInfo(name);
  const bool parsed = !gflags::SetCommandLineOption(flag.name.c_str(), value.c_str()).empty();
  if (!parsed ||
      (flag.type == "double" && !std::isfinite(*static_cast<const double*>(flag.flag_ptr)))) {
    Fail<InputError>("--{}={}: must be {}", name, Quote(value), ValuesOf(flag.type));
  }
}

void CheckFlagNotEmpty(std::string_view name) {
  const gflags::CommandLineFlagInfo flag = FlagInfo(name);
  if (flag.current_value.empty()) Fail<InputError>("--{} is needed: {}", name, flag.description);
}

void CheckFlagOutputFile(std::string_view name) {
  std::error_code ignored;
  const auto status = std::filesystem::symlink_status(FlagInfo(name).current_value, ignored);
  if (exists(status) && !is_regular_file(status)) {
    RefuseFlag(name, "a folder, link or device is there; name an ordinary file");
  }
}

void CheckFlagRange(std::string_view name, double least, double most) {
  const double value = NumberIn(name);
  if (value >= least && value <= most) return;
  RefuseFlag(name, fmt::format("must be from {} to {}", least, most));
}

void CheckFlagAbove(std::string_view name, double bound, double most) {
  const double value = NumberIn(name);
  if (value > bound && value <= most) return;
  RefuseFlag(name, fmt::format("must be above {} and at most {}", bound, most));
}

void CheckFlagBelow(std::string_view name, double least, double bound) {
  const double value = NumberIn(name);
  if (value >= least && value < bound) return;
  RefuseFlag(name, fmt::format("must be at least {} and below {}", least, bound));
}

size_t CheckFlagChoice(std::string_view name, const std::vector<std::string_view>& choices) {
  const auto found = std::find(choices.begin(), choices.end(), FlagInfo(name).current_value);
  if (found == choices.end()) {
    RefuseFlag(name, fmt::format("must be one of {}", fmt::join(choices, ", ")));
  }
  return found - choices.begin();
}

}  // namespace rowhouse
