#ifndef WORKER_DATA_DIRICHLET_H_
#define WORKER_DATA_DIRICHLET_H_

#include <cstdint>
#include <vector>

#include "ps/base/random.h"

namespace rowhouse {

// Draws one client's classes, with shares from a Dirichlet distribution: `size` of the rows that
// are `left` in each class, which it reduces. Returns a class for each row.
//
// A class's concentration is alpha x classes x its share of what is left. That is alpha for even
// classes, and keeps the first clients from using up a rare one. When a class runs out, the others
// make up for it in proportion.
std::vector<uint32_t> DrawDirichletClasses(std::vector<uint64_t>& left, uint64_t size, double alpha,
                                           Random& random);

}  // namespace rowhouse

#endif  // WORKER_DATA_DIRICHLET_H_
