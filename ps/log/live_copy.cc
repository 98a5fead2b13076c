#include "ps/log/live_copy.h"

#include <utility>

namespace rowhouse {

CopyPiece CopyOf(const TableSet& tables, const std::optional<CopyCursor>& from) {
  CopyPiece piece;
  FrameWriter writer(SIZE_MAX / 2, 0, [&](Frame frame) { piece.frame = std::move(frame); });
  if (!from) {
    for (const auto& [id, table] : tables.all()) {
      writer.Declared(*table);
      writer.Retimed(*table);
    }
    piece.rest.emplace();
  } else if (const auto next = tables.all().lower_bound(from->table); next != tables.all().end()) {
    const CopyCursor cursor = next->first == from->table ? *from : CopyCursor{next->first};
    if (const std::optional<ScanCursor> rest =
            next->second->Copy(cursor.journal, cursor.at, writer)) {
      piece.rest = {cursor.table, cursor.journal, *rest};
    } else if (cursor.journal == 0) {
      piece.rest = {cursor.table, 1};
    } else if (cursor.table != UINT64_MAX) {
      piece.rest = {cursor.table + 1};
    }
  }
  writer.Seal();
  return piece;
}

}  // namespace rowhouse
