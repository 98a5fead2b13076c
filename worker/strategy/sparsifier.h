#ifndef WORKER_STRATEGY_SPARSIFIER_H_
#define WORKER_STRATEGY_SPARSIFIER_H_

#include <span>
#include <vector>

#include "worker/store/local_store.h"
#include "worker/strategy/top_k.h"

namespace rowhouse {

// Top-k sparsification with error feedback and momentum masking (Abad et al., 2019). For each
// step's gradient g and the weights w at which it was taken:
//
//   u = momentum u + g + weight_decay w
//   v = e + u
//   M = the indices of the largest |v| in the whole model
//   send v M, and keep e = v (1 - M) and u = u (1 - M)
class Sparsifier {
 public:
  // It keeps u and e in `state`.
  Sparsifier(LocalStore& state, double fraction) : state_(state), fraction_(fraction) {}

  // The model's tables, which are dense and must outlive it.
  Task Declare(std::span<const TableSpec> tables);

  // Takes a whole gradient for each table, and leaves what is to be sent, valid until the next
  // call. Statistics pass as they are.
  void Sparsify(std::span<Push> pushes, std::span<const TableView> weights);

 private:
  LocalStore& state_;
  double fraction_;
  std::span<const TableSpec> tables_;
  std::vector<TableSpec> velocities_;
  std::vector<TableSpec> errors_;
  TopK top_k_;
  std::vector<Floats> chosen_;
};

}  // namespace rowhouse

#endif  // WORKER_STRATEGY_SPARSIFIER_H_
