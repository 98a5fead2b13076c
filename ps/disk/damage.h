// The one rule for passing over a snapshot, which is also the only way that one gets deleted before
// its time: only a failed checksum, or a file that is missing or has another size, is damage. Short
// memory, a refused permission or a read error proves nothing, and must stop the command instead.
#ifndef PS_DISK_DAMAGE_H_
#define PS_DISK_DAMAGE_H_

#include <optional>
#include <string>

#include "ps/base/error.h"

namespace rowhouse {

class DamageError : public Error {
 public:
  using Error::Error;
};

// Runs `read`, and returns the damage that it met. Every other exception passes through.
template <typename Read>
std::optional<std::string> DamageMetBy(const Read& read) {
  try {
    read();
    return std::nullopt;
  } catch (const DamageError& damage) {
    return damage.what();
  }
}

}  // namespace rowhouse

#endif  // PS_DISK_DAMAGE_H_
