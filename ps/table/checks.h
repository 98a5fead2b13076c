// What makes a spec, a pull or a push valid. Clients check before they send, so that a call is
// refused whole, and servers check again. Each failure names the table.
#ifndef PS_TABLE_CHECKS_H_
#define PS_TABLE_CHECKS_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "ps/base/error.h"
#include "ps/table/spec.h"
#include "ps/table/table_change.h"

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
// For a table that holds so many rows.
void CheckChange(const TableSpec& spec, uint64_t rows, const TableChange& change);
// `verb` is what is to be done with its rows, such as "erased".
void CheckSparse(const TableSpec& spec, std::string_view verb);
void CheckStateCount(const TableSpec& spec, uint64_t rows, uint64_t floats);
// That, and that the optimiser could have come to those states.
void CheckStates(const TableSpec& spec, uint64_t rows, std::span<const float> states);
void CheckKeyCount(const TableSpec& spec, uint64_t keys);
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
