// The part of PMIx that we use, laid out as the PMIx Standard's ABI has it. So a build needs none
// of its headers, and the library is loaded only when mpirun has started us.
#ifndef TOOLS_ENGINE_PMIX_H_
#define TOOLS_ENGINE_PMIX_H_

#include <array>
#include <cstddef>
#include <cstdint>

namespace rowhouse::pmix {

inline constexpr const char* kLibrary = "libpmix.so.2";

// pmix_status_t
using Status = int;
inline constexpr Status kSuccess = 0;
inline constexpr Status kInProgress = -156;
inline constexpr Status kDoneAtOnce = -157;

// pmix_scope_t
inline constexpr uint8_t kGlobalScope = 3;

// pmix_proc_t
struct Process {
  std::array<char, 256> job;
  uint32_t rank;
};

// pmix_value_t
struct Value {
  static constexpr uint16_t kBool = 1;
  static constexpr uint16_t kString = 3;

  uint16_t type;
  union {
    bool flag;
    char* string;
    std::array<std::byte, 24> widest;
  } data;
};

// pmix_info_t
struct Option {
  std::array<char, 512> key;
  uint32_t directives;
  Value value;
};

static_assert(sizeof(Process) == 260 && sizeof(Value) == 32 && sizeof(Option) == 552);

// A fence also gives every rank what the others have put.
inline constexpr Option kCollectData = {{"pmix.collect"}, 0, {Value::kBool, {true}}};
// Without this, Get waits for ever for a value that was not put.
inline constexpr Option kImmediate = {{"pmix.immediate"}, 0, {Value::kBool, {true}}};

// The types of the functions, named as those are after "PMIx_".
// NOLINTBEGIN(readability-identifier-naming)
using Init = Status(Process* own, Option* options, size_t option_count);
using Finalize = Status(const Option* options, size_t option_count);
using Put = Status(uint8_t scope, const char* key, Value* value);
using Commit = Status();
using Fence_nb = Status(const Process* processes, size_t process_count, const Option* options,
                        size_t option_count, void (*on_end)(Status, void* context), void* context);
using Get = Status(const Process* owner, const char* key, const Option* options,
                   size_t option_count, Value** value);
using Error_string = const char*(Status status);
// NOLINTEND(readability-identifier-naming)

}  // namespace rowhouse::pmix

#endif  // TOOLS_ENGINE_PMIX_H_
