#include "worker/data/click/column_finder.h"

#include "worker/data/column_names.h"

namespace rowhouse {

void ColumnFinder::Index::Add(std::string_view name, size_t column) {
  if (names.Add(name) == columns.size()) columns.push_back(column);
}

std::optional<size_t> ColumnFinder::Index::Find(std::string_view name) const {
  const std::optional<uint32_t> id = names.Find(name);
  return id ? std::optional(columns[*id]) : std::nullopt;
}

void ColumnFinder::Add(std::string_view name, size_t column) {
  exact_.Add(name, column);
  plain_.Add(PlainName(name), column);
}

std::optional<size_t> ColumnFinder::Find(std::string_view name) const {
  const std::optional<size_t> found = exact_.Find(name);
  return found ? found : plain_.Find(PlainName(name));
}

ColumnFinder FinderOf(std::span<const Column> columns) {
  ColumnFinder finder;
  for (size_t i = 0; i < columns.size(); ++i) finder.Add(columns[i].name, i);
  return finder;
}

}  // namespace rowhouse
