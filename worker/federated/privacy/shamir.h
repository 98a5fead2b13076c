// Shamir's secret sharing, over the scalars of libsodium's Ristretto group. Holders are numbered
// from 0.
#ifndef WORKER_FEDERATED_PRIVACY_SHAMIR_H_
#define WORKER_FEDERATED_PRIVACY_SHAMIR_H_

#include <cstdint>
#include <span>
#include <vector>

#include "worker/federated/privacy/secrets.h"

namespace rowhouse {

// A number below the group's order, which is about 2^252.
using Scalar = Secret;

Scalar NewScalar();

// A share for each holder. Any `threshold` of them give the secret, and fewer say nothing of it.
std::vector<Scalar> Split(const Scalar& secret, uint32_t threshold, uint32_t holders);

// Recovers any number of secrets from the same distinct holders, for one inversion in all.
class Recovery {
 public:
  explicit Recovery(std::span<const uint32_t> holders);

  // From a share of each holder, in the same order.
  Scalar Join(std::span<const Scalar> shares) const;

 private:
  // Lagrange's.
  std::vector<Scalar> weights_;
};

}  // namespace rowhouse

#endif  // WORKER_FEDERATED_PRIVACY_SHAMIR_H_
