#ifndef WORKER_DATA_DIVIDE_UP_H_
#define WORKER_DATA_DIVIDE_UP_H_

#include <cstdint>

namespace rowhouse {

// The quotient, rounded up.
constexpr uint64_t DivideUp(uint64_t count, uint64_t by) { return (count + by - 1) / by; }

}  // namespace rowhouse

#endif  // WORKER_DATA_DIVIDE_UP_H_
