// What all calls from Python have in common. Those are the functions named Rh..., which
// rowhouse/_native.py declares. They are private to the package, and run without the GIL.
//
// Each returns a status. Results whose size the caller cannot know, and an error's text, are left
// as the thread's outputs.
#ifndef TOOLS_PYTHON_NATIVE_BOUNDARY_H_
#define TOOLS_PYTHON_NATIVE_BOUNDARY_H_

#include <nlohmann/json.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace rowhouse {

// An array of the caller's. Its size counts elements.
template <typename T>
struct Borrowed {
  std::span<T> span() const { return {data, size}; }

  T* data;
  size_t size;
};

inline std::string_view TextOf(Borrowed<const char> bytes) { return {bytes.data, bytes.size}; }

// Strings in UTF-8, end to end.
struct BorrowedTexts {
  size_t size() const { return ends.size; }
  std::string_view operator[](size_t i) const {
    return TextOf(bytes).substr(0, ends.data[i]).substr(i == 0 ? 0 : ends.data[i - 1]);
  }

  Borrowed<const char> bytes;
  Borrowed<const uint64_t> ends;
};

// Runs a call. Returns 0, or the place of its error's class in _native.py.
int Guarded(const std::function<void()>& call) noexcept;

void Output(std::string bytes);
void OutputJson(const nlohmann::json& value);
template <typename T>
void OutputArray(std::span<const T> elements) {
  Output({reinterpret_cast<const char*>(elements.data()), elements.size_bytes()});
}

// Lets Python's signal handlers run, if this is the main thread. True if one raised an exception,
// which RhRaise then raises again.
bool PythonWasInterrupted();

}  // namespace rowhouse

#endif  // TOOLS_PYTHON_NATIVE_BOUNDARY_H_
