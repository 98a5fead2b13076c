// What makes a spec, a pull or a push valid. Clients check before they send, so that a call is
// refused whole, and servers check again. Each failure names the table.
#ifndef PS_TABLE_CHECKS_H_
#define PS_TABLE_CHECKS_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "ps/base/error.h"
#include "ps/table/spec.h"

namespace rowhouse {

inline constexpr size_t kLongestName = 200;
inline constexpr uint32_t kWidestRow = 1 << 20;
inline constexpr uint64_t kMostDenseRows = uint64_t{1} << 40;
inline constexpr size_t kMostDrops = 32;

// A push held a NaN or an infinity.
class NotFiniteError : public Error {
 public:
  using Error::Error;
};

// These throw InputError.
void CheckSpec(const TableSpec& spec);
void CheckKeys(const TableSpec& spec, std::span<const Key> keys);
void CheckValueCount(const TableSpec& spec, uint64_t rows, uint64_t values);
// Elements of a dense table, ascending, with a value for each.
void CheckIndices(const TableSpec& spec, std::span<const uint32_t> indices, uint64_t values);

// Throws NotFiniteError.
void CheckFinite(const TableSpec& spec, std::span<const float> values);
// That, and that the table's optimiser can square a gradient.
void CheckPushed(const TableSpec& spec, Action action, std::span<const float> values);

}  // namespace rowhouse

#endif  // PS_TABLE_CHECKS_H_
