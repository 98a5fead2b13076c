// Questions about flags, by name. Each check throws an InputError that names the flag, its value
// and what is allowed. No flag is ever NaN or infinite: the parser refuses those.
#ifndef TOOLS_CLI_FLAGS_H_
#define TOOLS_CLI_FLAGS_H_

#include <gflags/gflags.h>

#include <string>
#include <string_view>
#include <vector>

#include "ps/base/settings.h"
#include "tools/cli/command.h"

namespace rowhouse {

// The flag must exist.
gflags::CommandLineFlagInfo FlagInfo(std::string_view name);

// Whether the command line set the flag, if only to its default.
bool FlagGiven(std::string_view name);

// Those of the flags that were given, as `--name=value`, for another process.
std::vector<std::string> GivenFlags(const FlagNames& names);

// The flag's current or default value, as messages and help show it.
std::string ShowFlagValue(const gflags::CommandLineFlagInfo& flag, const std::string& value);

// Throws "--name=value: problem".
[[noreturn]] void RefuseFlag(std::string_view name, std::string_view problem);

void RefuseIfGiven(const FlagNames& names, std::string_view problem);
// Unless they are `used`, logs "--name has no effect without NEEDS" for each that was given.
void WarnUnless(bool used, const FlagNames& names, std::string_view needs);

// As if the command line had. Throws InputError if the value is not of the flag's type.
void SetFlag(std::string_view name, const std::string& value);

// Flags that were given keep their values.
void SetFlagDefaults(const Settings& defaults);

// The text flag must not be empty.
void CheckFlagNotEmpty(std::string_view name);

// The flag names a file that will be published by renaming: it must not be a folder, link or
// device.
void CheckFlagOutputFile(std::string_view name);

// least <= value <= most.
void CheckFlagRange(std::string_view name, double least, double most);

// bound < value <= most.
void CheckFlagAbove(std::string_view name, double bound, double most);

// least <= value < bound.
void CheckFlagBelow(std::string_view name, double least, double bound);

// The position of the flag's value among the choices.
size_t CheckFlagChoice(std::string_view name, const std::vector<std::string_view>& choices);

}  // namespace rowhouse

#endif  // TOOLS_CLI_FLAGS_H_
