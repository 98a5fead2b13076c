// Plain values seen as bytes. Files and messages are little-endian, as the machine must be.
#ifndef PS_BASE_BYTES_H_
#define PS_BASE_BYTES_H_

#include <bit>
#include <iterator>
#include <string_view>

namespace rowhouse {

static_assert(std::endian::native == std::endian::little);

// The bytes of a vector, span or array.
template <typename Items>
std::string_view AsBytes(const Items& items) {
  return {reinterpret_cast<const char*>(std::data(items)),
          std::size(items) * sizeof(*std::data(items))};
}

}  // namespace rowhouse

#endif  // PS_BASE_BYTES_H_
