// Table specs as settings, the one form in which they are sent, saved, compared and shown.
#ifndef PS_TABLE_SPEC_TEXT_H_
#define PS_TABLE_SPEC_TEXT_H_

#include <optional>
#include <string_view>

#include "ps/base/settings.h"
#include "ps/table/spec.h"

namespace rowhouse {

Settings ToSettings(const TableSpec& spec);

// Settings that are absent keep their defaults. Throws InputError for an unknown name or value.
TableSpec ToTableSpec(const Settings& settings);

// "sgd", "adagrad" and so on.
std::optional<OptimizerKind> OptimizerNamed(std::string_view name);

}  // namespace rowhouse

#endif  // PS_TABLE_SPEC_TEXT_H_
