#include "ps/snapshot/newest.h"

#include <algorithm>
#include <filesystem>

#include "ps/snapshot/folder.h"

namespace rowhouse {

std::optional<NewestSnapshot> FindNewestSnapshot(const Path& folder) {
  namespace fs = std::filesystem;
  std::optional<NewestSnapshot> newest;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    const std::optional<uint64_t> step = NumberIn(entry->path().filename().native(), kStepPrefix);
    if (!step || (newest && newest->step > *step)) continue;
    std::error_code deleted;
    const fs::file_time_type written = fs::last_write_time(entry->path() / kLabelFile, deleted);
    if (deleted) continue;
    // A file server's clock may be ahead of ours.
    newest = {*step, std::max<Duration>(fs::file_time_type::clock::now() - written, {})};
  }
  return newest;
}

}  // namespace rowhouse
