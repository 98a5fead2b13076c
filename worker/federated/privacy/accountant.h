// What DP-SGD spends: the Renyi differential privacy of the sampled Gaussian (Mironov, Talwar and
// Zhang 2019), between data sets of which one has an example more. Safe to call from any thread; a
// repeated question is answered from memory.
#ifndef WORKER_FEDERATED_PRIVACY_ACCOUNTANT_H_
#define WORKER_FEDERATED_PRIVACY_ACCOUNTANT_H_

#include <cstdint>
#include <span>

namespace rowhouse {

// Steps in each of which an example takes part with probability `rate`, and the noise is `sigma`
// times the most that it can move the sum.
struct Spending {
  double rate = 0;
  double sigma = 0;
  uint64_t steps = 0;

  // A rate from 0 to 1, and a finite sigma of 0 or more.
  bool valid() const;
  // Throws InputError unless it is valid.
  void Check() const;
};

// For all of them together: 0 for no steps, and infinite for a step without noise. Throws
// InputError for an invalid entry, or a delta outside (0, 1).
double EpsilonOf(std::span<const Spending> spent, double delta);

// The least sigma, to 1 part in 10,000, with which those steps spend `epsilon` at most. Throws
// InputError if there is none.
double SigmaFor(double epsilon, double delta, double rate, uint64_t steps);

}  // namespace rowhouse

#endif  // WORKER_FEDERATED_PRIVACY_ACCOUNTANT_H_
