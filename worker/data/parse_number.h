#ifndef WORKER_DATA_PARSE_NUMBER_H_
#define WORKER_DATA_PARSE_NUMBER_H_

#include <optional>
#include <string_view>

namespace rowhouse {

// The whole text as C writes numbers, or with a decimal comma, a plus or a typeset minus. NaN and
// infinity count as numbers. One that is too small for a float is zero, and too large infinite.
std::optional<float> ParseNumber(std::string_view text);

}  // namespace rowhouse

#endif  // WORKER_DATA_PARSE_NUMBER_H_
