// Whatever is inspected is described as JSON: plain values, and lists of objects that share their
// fields. The text form is made from that.
#ifndef TOOLS_INSPECT_DESCRIPTION_H_
#define TOOLS_INSPECT_DESCRIPTION_H_

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "ps/wire/server_report.h"

namespace rowhouse {

using Json = nlohmann::ordered_json;

Json DescribeTable(const ServerReport::Table& table);

// One line, with its end.
std::string ToJsonLine(const Json& description);
// A line for each field, and a list's columns under its length.
std::string ToText(const Json& description);
// The list must not be empty.
std::string ToColumns(const Json& list);

// Gives all entries of the list the same fields. What one lacks becomes null.
void ShareFields(Json& list);

}  // namespace rowhouse

#endif  // TOOLS_INSPECT_DESCRIPTION_H_
