#include "worker/data/column_names.h"

#include <algorithm>
#include <sstream>

#include "models/text/unicode.h"

namespace rowhouse {

std::string PlainName(std::string_view name) {
  std::string plain;
  Fold(Strip(name), plain);
  std::erase_if(plain, [](char c) { return c == ' ' || c == '_' || c == '-' || c == '\n'; });
  return plain;
}

bool IsNameAmong(std::span<const std::string_view> names, std::string_view name) {
  return std::ranges::find(names, PlainName(name)) != names.end();
}

std::vector<size_t> FindColumns(std::span<const std::string> header, std::string_view name) {
  std::vector<size_t> exact;
  std::vector<size_t> alike;
  for (size_t column = 0; column < header.size(); ++column) {
    if (header[column] == name) exact.push_back(column);
    if (PlainName(header[column]) == PlainName(name)) alike.push_back(column);
  }
  return exact.empty() ? alike : exact;
}

std::vector<std::string> ListedColumns(const std::string& given,
                                       std::span<const std::string> header) {
  if (!FindColumns(header, given).empty()) return {given};
  std::vector<std::string> names;
  std::istringstream list(given);
  for (std::string name; std::getline(list, name, ',');) names.emplace_back(Strip(name));
  return names;
}

}  // namespace rowhouse
