#include "tools/python/native/boundary.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <utility>

#include "ps/base/error.h"
#include "ps/base/hash.h"
#include "tools/cli/version.h"

namespace rowhouse {

// Of Python's stable ABI. The interpreter that loads this library provides them.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
int PyGILState_Ensure();
void PyGILState_Release(int state);
int PyErr_CheckSignals();
void PyErr_Fetch(void** type, void** value, void** traceback);
void PyErr_Restore(void* type, void* value, void* traceback);
}
// NOLINTEND(readability-identifier-naming)

namespace {

bool IsMainThread() { return syscall(SYS_gettid) == getpid(); }

enum class Status : uint8_t { kDone, kError, kInput, kNotFound, kTimeout, kMemory, kInterrupted };

thread_local std::vector<std::string> outputs;

// The exception that a Python signal handler raised. Only the main thread uses it.
struct {
  void* type = nullptr;
  void* value = nullptr;
  void* traceback = nullptr;
} interruption;

Status StatusOf(const std::exception& error) {
  if (IsMainThread() && interruption.type != nullptr) return Status::kInterrupted;
  if (dynamic_cast<const NotFoundError*>(&error) != nullptr) return Status::kNotFound;
  if (dynamic_cast<const InputError*>(&error) != nullptr) return Status::kInput;
  if (dynamic_cast<const TimeoutError*>(&error) != nullptr) return Status::kTimeout;
  return dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? Status::kMemory : Status::kError;
}

}  // namespace

int Guarded(const std::function<void()>& call) noexcept {
  outputs.clear();
  try {
    call();
    // An interrupt may have ended a wait during clean-up, whose error is dropped. Report it anyway.
    const bool interrupted = interruption.type != nullptr && IsMainThread();
    return static_cast<int>(interrupted ? Status::kInterrupted : Status::kDone);
  } catch (const std::exception& error) {
    outputs = {error.what()};
    return static_cast<int>(StatusOf(error));
  }
}

void Output(std::string bytes) { outputs.push_back(std::move(bytes)); }

void OutputJson(const nlohmann::json& value) {
  Output(value.dump(-1, ' ', /*ensure_ascii=*/false, nlohmann::json::error_handler_t::replace));
}

bool PythonWasInterrupted() {
  if (!IsMainThread()) return false;
  if (interruption.type != nullptr) return true;
  // A handler may make calls of its own.
  std::vector<std::string> unfinished = std::exchange(outputs, {});
  const int state = PyGILState_Ensure();
  if (PyErr_CheckSignals() != 0)
    PyErr_Fetch(&interruption.type, &interruption.value, &interruption.traceback);
  PyGILState_Release(state);
  outputs = std::move(unfinished);
  return interruption.type != nullptr;
}

extern "C" {

// Null beyond the last.
Borrowed<const char> RhOutput(size_t index) {
  if (index >= outputs.size()) return {nullptr, 0};
  return {outputs[index].data(), outputs[index].size()};
}

// This one is called with the GIL.
void RhRaise() {
  const auto [type, value, traceback] = std::exchange(interruption, {});
  PyErr_Restore(type, value, traceback);
}

int RhVersion() {
  return Guarded([] { Output(std::string(kVersion)); });
}

int RhHashKeys(Borrowed<const char> field, BorrowedTexts values, Borrowed<uint64_t> keys) {
  return Guarded([&] {
    const uint64_t field_hash = HashBytes(TextOf(field));
    for (size_t i = 0; i < keys.size; ++i) keys.data[i] = FeatureKey(field_hash, values[i]);
  });
}

}  // extern "C"

}  // namespace rowhouse
