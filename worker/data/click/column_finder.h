#ifndef WORKER_DATA_CLICK_COLUMN_FINDER_H_
#define WORKER_DATA_CLICK_COLUMN_FINDER_H_

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "models/click/columns.h"
#include "models/text/vocabulary.h"

namespace rowhouse {

// Finds columns by name: exactly, or else whatever its case, spaces, underscores and hyphens.
class ColumnFinder {
 public:
  // A name that it has already keeps its first column.
  void Add(std::string_view name, size_t column);
  std::optional<size_t> Find(std::string_view name) const;
  std::optional<size_t> FindExactly(std::string_view name) const { return exact_.Find(name); }

 private:
  struct Index {
    void Add(std::string_view name, size_t column);
    std::optional<size_t> Find(std::string_view name) const;

    Vocabulary names;
    std::vector<size_t> columns;
  };

  Index exact_;
  Index plain_;
};

ColumnFinder FinderOf(std::span<const Column> columns);

}  // namespace rowhouse

#endif  // WORKER_DATA_CLICK_COLUMN_FINDER_H_
