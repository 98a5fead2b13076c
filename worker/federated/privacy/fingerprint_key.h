// A secret that stays on a trainer's disk. With it a job can tell that private rows are the same as
// before, while a plain checksum would let the servers confirm a guess at them.
#ifndef WORKER_FEDERATED_PRIVACY_FINGERPRINT_KEY_H_
#define WORKER_FEDERATED_PRIVACY_FINGERPRINT_KEY_H_

#include <cstdint>
#include <optional>
#include <string_view>

#include "ps/base/disk.h"
#include "worker/federated/privacy/secrets.h"

namespace rowhouse {

class FingerprintKey {
 public:
  static constexpr std::string_view kFile = "fingerprint.key";

  // Nothing if the folder has none. Throws InputError if it is damaged or cannot be read.
  static std::optional<FingerprintKey> Read(const Path& folder);
  // Unless the folder has one. Several processes may do so at once.
  static void Make(const Path& folder);

  // These reveal nothing of the key or the fingerprint, and are never 0.
  uint64_t name() const { return Hash(0, 0); }
  uint64_t Hide(uint64_t fingerprint) const { return Hash(1, fingerprint); }

 private:
  uint64_t Hash(uint64_t purpose, uint64_t value) const;

  Secret secret_{};
};

}  // namespace rowhouse

#endif  // WORKER_FEDERATED_PRIVACY_FINGERPRINT_KEY_H_
