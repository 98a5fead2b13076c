#ifndef WORKER_DATA_CLICK_CLICK_LOG_H_
#define WORKER_DATA_CLICK_CLICK_LOG_H_

#include <deque>
#include <memory>
#include <optional>

#include "worker/data/click/cell_rows.h"

namespace rowhouse {

// The rows of all files of a click log, one file after another. Each file is recognised by itself.
class ClickLog {
 public:
  // `path` is a file, a folder or a pattern; or nothing, for standard input. `columns` must outlive
  // it. If it has none yet, it gets the first file's layout and names.
  ClickLog(const std::optional<Path>& path, InputFormat format, ClickUse use,
           ClickColumns& columns);
  ClickLog(const ClickLog&) = delete;
  ClickLog& operator=(const ClickLog&) = delete;

  // As CellRows::Next.
  bool Next(CellRow& row);
  // Whether Next has a line at hand.
  bool RowWaiting() const { return lines_ && lines_->LineWaiting(); }
  // That of the last row.
  const std::string& file() const { return file_; }

 private:
  void Open(LineReader file);

  const InputFormat format_;
  const ClickUse use_;
  ClickColumns& columns_;
  std::deque<Path> files_;
  std::string file_;
  std::optional<LineQueue> lines_;
  // Null for a blank file.
  std::unique_ptr<CellRows> rows_;
};

}  // namespace rowhouse

#endif  // WORKER_DATA_CLICK_CLICK_LOG_H_
