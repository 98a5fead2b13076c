// Cells that hold a list of tags, or a yes or no for one tag.

#ifndef WORKER_DATA_TAG_CELLS_H_
#define WORKER_DATA_TAG_CELLS_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "worker/data/input_files.h"

namespace rowhouse {

// The items of a list as Python, NumPy or JSON prints it: ['a', 'b'], ['a' 'b'], [1, 2] or []. A
// tuple or set will do too. Nothing for any other text, such as [bug].
std::optional<std::vector<std::string>> ParseTagList(std::string_view cell);

// Whether a tag applies, by a cell of its own column: 1, true, yes, y, x; or 0, false, no, n.
std::optional<bool> ParseFlag(std::string_view cell);

// The same, where any other value is an InputError.
bool FlagAt(std::string_view cell, std::string_view column, const Place& place);

// Whether nearly all of a column's values are flags, so that the others must be slips.
bool AreFlags(size_t flags, size_t values);

}  // namespace rowhouse

#endif  // WORKER_DATA_TAG_CELLS_H_
