#include "worker/federated/privacy/shamir.h"

#include <sodium.h>

#include <cstring>

namespace rowhouse {
namespace {

Scalar ToScalar(uint64_t number) {
  Scalar scalar{};
  std::memcpy(scalar.data(), &number, sizeof number);
  return scalar;
}

// The secret lies at 0.
Scalar PointOf(uint32_t holder) { return ToScalar(uint64_t{holder} + 1); }

template <auto Operation>
Scalar Apply(const Scalar& a, const Scalar& b) {
  Scalar result;
  Operation(result.data(), a.data(), b.data());
  return result;
}

constexpr auto kPlus = Apply<crypto_core_ristretto255_scalar_add>;
constexpr auto kMinus = Apply<crypto_core_ristretto255_scalar_sub>;
constexpr auto kTimes = Apply<crypto_core_ristretto255_scalar_mul>;

// Replaces each value, none of which is 0, by numerator / value. An inversion costs 300 products,
// so only the product of all is inverted.
void DivideInto(const Scalar& numerator, std::span<Scalar> values) {
  std::vector<Scalar> products = {ToScalar(1)};
  for (const Scalar& value : values) products.push_back(kTimes(products.back(), value));
  Scalar quotient;
  crypto_core_ristretto255_scalar_invert(quotient.data(), products.back().data());
  quotient = kTimes(quotient, numerator);
  for (size_t i = values.size(); i-- > 0;) {
    const Scalar value = values[i];
    values[i] = kTimes(quotient, products[i]);
    quotient = kTimes(quotient, value);
  }
}

}  // namespace

Scalar NewScalar() {
  StartSodium();
  Scalar scalar;
  crypto_core_ristretto255_scalar_random(scalar.data());
  return scalar;
}

std::vector<Scalar> Split(const Scalar& secret, uint32_t threshold, uint32_t holders) {
  // Horner's rule for all holders at once, from the highest coefficient down.
  std::vector<Scalar> shares(holders);
  for (uint32_t power = threshold; power-- > 0;) {
    const Scalar coefficient = power == 0 ? secret : NewScalar();
    for (uint32_t holder = 0; holder < holders; ++holder) {
      shares[holder] = kPlus(kTimes(shares[holder], PointOf(holder)), coefficient);
    }
  }
  return shares;
}

Recovery::Recovery(std::span<const uint32_t> holders) {
  Scalar all_points = ToScalar(1);
  for (const uint32_t holder : holders) {
    const Scalar point = PointOf(holder);
    all_points = kTimes(all_points, point);
    Scalar divisor = point;
    for (const uint32_t other : holders) {
      if (other != holder) divisor = kTimes(divisor, kMinus(PointOf(other), point));
    }
    weights_.push_back(divisor);
  }
  DivideInto(all_points, weights_);
}

Scalar Recovery::Join(std::span<const Scalar> shares) const {
  Scalar secret{};
  for (size_t i = 0; i < weights_.size(); ++i)
    secret = kPlus(secret, kTimes(weights_[i], shares[i]));
  return secret;
}

}  // namespace rowhouse
