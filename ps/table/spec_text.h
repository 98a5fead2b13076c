// Table specs as settings, the one form in which they are sent, saved, compared and shown.
#ifndef PS_TABLE_SPEC_TEXT_H_
#define PS_TABLE_SPEC_TEXT_H_

#include <string_view>
#include <vector>

#include "ps/base/settings.h"
#include "ps/table/spec.h"

namespace rowhouse {

Settings ToSettings(const TableSpec& spec);

// Settings that are absent keep their defaults. Throws InputError for an unknown name or value.
TableSpec ToTableSpec(const Settings& settings);

// For OptimizerKind and Precision: the names of their values, in order.
template <typename Enum>
std::vector<std::string_view> ValueNames();

}  // namespace rowhouse

#endif  // PS_TABLE_SPEC_TEXT_H_
