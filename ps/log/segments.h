// The log's files. docs/snapshot-format.md describes them.
//
// A segment is named after its first commit, and holds the commits up to the next segment's.
// Whatever follows those in it is left over from a write that failed. No segment is ever appended
// to again.
#ifndef PS_LOG_SEGMENTS_H_
#define PS_LOG_SEGMENTS_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "ps/disk/file_system.h"
#include "ps/log/frame.h"
#include "ps/log/position.h"

namespace rowhouse {

// The first commit of each in the folder, in order.
std::vector<uint64_t> ListSegments(FileSystem files, const Path& folder);
Path SegmentPath(const Path& folder, uint64_t first_commit);

// Whether the folder's log has anything from that commit on.
bool HasCommitsFrom(FileSystem files, const Path& folder, uint64_t commit);

class SegmentWriter {
 public:
  SegmentWriter(FileSystem files, Path folder, Durability durability)
      : files_(files), folder_(std::move(folder)), syncs_(durability == Durability::kPowerCut) {}

  // Returns once the commit is as durable as was asked. After an Error it may be tried again.
  void Write(uint64_t commit, std::span<const Frame> frames);
  // Ends the segment before that commit, and begins one without any.
  void Begin(uint64_t commit);
  // The next commit begins a segment.
  void End() { file_.reset(); }

 private:
  const FileSystem files_;
  const Path folder_;
  const bool syncs_;
  std::optional<AppendFile> file_;
  uint64_t file_bytes_ = 0;
};

struct LogEnd {
  LogPosition position;
  // Why the log cannot be read on from there although it has more. Empty if that is its end.
  std::string damage{};
  // Of a commit that a crash has cut short.
  uint64_t torn_bytes = 0;
};

// Gives each whole commit's frames from that position on. It changes nothing, and throws if a file
// cannot be read.
LogEnd ReadLog(FileSystem files, const Path& folder, LogPosition from,
               const std::function<void(const Frame&)>& visit);

}  // namespace rowhouse

#endif  // PS_LOG_SEGMENTS_H_
