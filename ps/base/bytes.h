// Plain values seen as bytes. Files and messages are little-endian, as the machine must be.
#ifndef PS_BASE_BYTES_H_
#define PS_BASE_BYTES_H_

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <span>
#include <string_view>
#include <vector>

namespace rowhouse {

static_assert(std::endian::native == std::endian::little);

// The bytes of a vector, span or array.
template <typename Items>
std::string_view AsBytes(const Items& items) {
  return {reinterpret_cast<const char*>(std::data(items)),
          std::size(items) * sizeof(*std::data(items))};
}

inline std::span<const uint8_t> AsUnsigned(std::string_view bytes) {
  return {reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()};
}

// The value whose bytes start there, aligned or not.
template <typename Value>
Value FromBytes(const char* bytes) {
  Value value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

// As many whole items as the bytes hold.
template <typename Item>
std::vector<Item> ItemsIn(std::string_view bytes) {
  std::vector<Item> items(bytes.size() / sizeof(Item));
  std::copy_n(bytes.data(), items.size() * sizeof(Item), reinterpret_cast<char*>(items.data()));
  return items;
}

}  // namespace rowhouse

#endif  // PS_BASE_BYTES_H_
