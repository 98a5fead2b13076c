#ifndef PS_CLIENT_TRAFFIC_H_
#define PS_CLIENT_TRAFFIC_H_

#include <array>
#include <cstddef>
#include <cstdint>

namespace rowhouse {

// With whom a trainer exchanges. Without a hierarchy, all servers are its cluster.
enum class Level : uint8_t { kCluster, kGlobal };

// The bytes of exchanges' messages, by Level.
struct Traffic {
  std::array<uint64_t, 2> up{};
  std::array<uint64_t, 2> down{};

  Traffic& operator+=(const Traffic& other) {
    for (size_t level = 0; level < up.size(); ++level) {
      up[level] += other.up[level];
      down[level] += other.down[level];
    }
    return *this;
  }
};

}  // namespace rowhouse

#endif  // PS_CLIENT_TRAFFIC_H_
