// One line of JSON Lines, taken apart.
#ifndef WORKER_DATA_JSON_FIELDS_H_
#define WORKER_DATA_JSON_FIELDS_H_

#include <functional>
#include <string_view>

#include "worker/data/input_files.h"

namespace rowhouse {

using JsonFieldVisitor = std::function<void(std::string_view name, std::string_view value)>;
using JsonArrayVisitor = std::function<void(std::string_view name)>;

// Visits each string, number and Boolean of an object as text, and each null, NaN and array as an
// empty one. An array's items have its name, and a field of an inner object is named "outer.inner".
// `visit_array` is also told of each array. Throws InputError unless the line is one JSON object.
void VisitJsonFields(std::string_view line, const Place& place, const JsonFieldVisitor& visit,
                     const JsonArrayVisitor& visit_array = {});

}  // namespace rowhouse

#endif  // WORKER_DATA_JSON_FIELDS_H_
