// A sum whose terms nobody sees, after Bonawitz et al. 2017: two state machines for one round,
// whose payloads the caller carries. Any trainer may drop out at any step.
//
//   trainers   Advertise     Share        Mask         Reveal
//   scheduler        Rosters     Deliver     Survivors      Unmask
//
// It holds against a scheduler and servers that follow the protocol and study all that they see,
// and not against ones that lie. docs/privacy.md has the threat model, and protocol.h the payloads.
#ifndef WORKER_FEDERATED_PRIVACY_SECURE_SUM_H_
#define WORKER_FEDERATED_PRIVACY_SECURE_SUM_H_

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "worker/federated/privacy/masks.h"
#include "worker/federated/privacy/secrets.h"

namespace rowhouse {

// By trainer id.
using Payloads = std::map<uint32_t, std::string>;

// One trainer's side. Each step works once and in order, and throws Error otherwise. It also throws
// for a payload that is malformed, that contradicts an earlier one, or that lists fewer trainers
// than the threshold or more than `most_members`; after that no step works.
class Masker {
 public:
  // Throws InputError unless 2 <= threshold <= most_members.
  Masker(uint32_t self, uint32_t threshold, uint32_t most_members);
  // A copy could answer a second request.
  Masker(Masker&&) = default;
  Masker& operator=(Masker&&) = default;

  std::string Advertise();
  std::string Share(std::string_view roster);
  // Adds the masks, modulo 2^32. If it throws, the words are still bare and must not be sent.
  void Mask(std::string_view shares, std::span<uint32_t> words);
  std::string Reveal(std::string_view survivors);

 private:
  enum class Step : uint8_t { kAdvertise, kShare, kMask, kReveal, kNone };
  // What this trainer has of the one at a place in the roster.
  struct Peer {
    Secret pair_key;
    // Of its own mask, and of its recovery key.
    std::array<Secret, 2> shares;
  };

  void Begin(Step step);
  void MeetPeers(std::string_view roster);
  void CheckList(std::span<const uint32_t> list, uint32_t own, std::string_view name) const;
  [[noreturn]] void Refuse(std::string_view name, std::string_view cause) const;

  uint32_t self_;
  uint32_t threshold_;
  uint32_t most_members_;
  Step next_ = Step::kAdvertise;
  std::array<uint8_t, 32> public_key_{};
  Secret secret_key_{};
  Secret own_mask_{};
  uint64_t round_ = 0;
  uint32_t place_ = 0;
  std::vector<Peer> peers_;
  // The places of those that shared.
  std::vector<uint32_t> sharers_;
};

// The scheduler's side. Each step gives the next payloads, or nothing if fewer trainers than the
// threshold are left; then nothing has changed, and the step may be tried again with more. A
// trainer whose payload is malformed has dropped out, and one that was not asked is ignored. A step
// out of order throws Error.
class Unmasker {
 public:
  // Throws InputError for a threshold below 2.
  explicit Unmasker(uint32_t threshold);

  std::optional<Payloads> Rosters(const Payloads& adverts);
  std::optional<Payloads> Deliver(const Payloads& shares);
  // The sum must be of the words of exactly those who get a payload.
  std::optional<Payloads> Survivors(std::span<const uint32_t> whose_words_arrived);
  // Adds what cancels the survivors' masks, to their sum or to zeros. If it returns false, the
  // words are as they were.
  bool Unmask(const Payloads& reveals, std::span<uint32_t> words);

 private:
  enum class Step : uint8_t { kRosters, kDeliver, kSurvivors, kUnmask, kNone };
  struct Sharer {
    uint32_t place;
    Secret commitment;
    std::string locked_seeds;
    bool survived = false;
  };

  void Expect(Step step) const;
  std::optional<std::vector<Secret>> RecoverSecrets(const Payloads& reveals) const;
  bool AddPairMasks(size_t dropout, const Secret& recovery_key,
                    std::vector<MaskStream>& masks) const;

  uint32_t threshold_;
  Step next_ = Step::kRosters;
  uint64_t round_ = 0;
  // By place in the roster.
  std::vector<uint32_t> ids_;
  std::vector<Sharer> sharers_;
};

}  // namespace rowhouse

#endif  // WORKER_FEDERATED_PRIVACY_SECURE_SUM_H_
