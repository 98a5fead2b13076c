#include "ps/log/segments.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <memory>
#include <string_view>

#include "ps/base/bytes.h"
#include "ps/base/fail.h"
#include "ps/base/interrupt.h"

namespace rowhouse {
namespace {

constexpr std::string_view kSegmentPrefix = "log_";
constexpr uint64_t kSegmentBytes = 64 << 20;
constexpr uint64_t kLogFormat = 1;

// What stands before each frame, as numbers of 8 bytes.
enum HeaderField : uint8_t {
  kFormat,
  kCommit,
  kFramesAfter,
  kFrameBytes,
  kFrameChecksum,
  kHeaderChecksum,
  kHeaderFields
};
using FrameHeader = std::array<uint64_t, kHeaderFields>;

uint64_t HeaderChecksumOf(const FrameHeader& header) {
  return HashBytes(AsBytes(std::span(header).first(kHeaderChecksum)));
}

// One segment's bytes.
class SegmentReader {
 public:
  SegmentReader(FileSystem files, Path path) : path_(std::move(path)), bytes_(files.Read(path_)) {}

  // Nothing unless that commit is next, and whole.
  std::optional<std::vector<Frame>> Next(uint64_t commit) {
    std::vector<Frame> frames;
    for (size_t at = offset_;;) {
      const std::optional<FrameHeader> header = HeaderAt(at);
      at += sizeof(FrameHeader);
      if (!header || (*header)[kCommit] != commit || (*header)[kFrameBytes] > bytes_.size() - at)
        return std::nullopt;
      // A copy, so that a frame which is kept does not keep the segment.
      const auto own = std::make_shared<std::vector<uint8_t>>(
          bytes_.data() + at, bytes_.data() + at + (*header)[kFrameBytes]);
      const std::optional<Frame> frame =
          HashBytes(AsBytes(*own)) == (*header)[kFrameChecksum] ? ToFrame(own, *own) : std::nullopt;
      if (!frame) return std::nullopt;
      frames.push_back(*frame);
      at += own->size();
      if ((*header)[kFramesAfter] > 0) continue;
      offset_ = at;
      return frames;
    }
  }

  // A commit is begun only when the one before it is done, so a crash can tear only the last.
  bool HasCommitAfter(uint64_t commit) const {
    for (size_t at = offset_; at < bytes_.size(); at += alignof(uint64_t)) {
      if (const std::optional<FrameHeader> header = HeaderAt(at);
          header && (*header)[kCommit] > commit)
        return true;
    }
    return false;
  }

  size_t offset() const { return offset_; }
  size_t left() const { return bytes_.size() - offset_; }

 private:
  std::optional<FrameHeader> HeaderAt(size_t at) const {
    if (bytes_.size() - at < sizeof(FrameHeader)) return std::nullopt;
    const auto header = FromBytes<FrameHeader>(reinterpret_cast<const char*>(bytes_.data() + at));
    if (header[kHeaderChecksum] != HeaderChecksumOf(header)) return std::nullopt;
    if (header[kFormat] > kLogFormat) {
      Fail<InputError>("{} has log format {}, and this version reads up to {}; upgrade Rowhouse",
                       path_.native(), header[kFormat], kLogFormat);
    }
    return header;
  }

  const Path path_;
  const std::vector<uint8_t> bytes_;
  size_t offset_ = 0;
};

}  // namespace

Path SegmentPath(const Path& folder, uint64_t first_commit) {
  return folder / fmt::format("{}{}", kSegmentPrefix, first_commit);
}

std::vector<uint64_t> ListSegments(FileSystem files, const Path& folder) {
  std::vector<uint64_t> firsts;
  for (const std::string& name : files.List(folder)) {
    if (!name.starts_with(kSegmentPrefix)) continue;
    uint64_t first = 0;
    std::from_chars(name.data() + kSegmentPrefix.size(), name.data() + name.size(), first);
    if (SegmentPath(folder, first).filename() == name) firsts.push_back(first);
  }
  std::ranges::sort(firsts);
  return firsts;
}

bool HasCommitsFrom(FileSystem files, const Path& folder, uint64_t commit) {
  return std::ranges::any_of(ListSegments(files, folder), [&](uint64_t first) {
    return first >= commit && files.Size(SegmentPath(folder, first)) > 0;
  });
}

void SegmentWriter::Begin(uint64_t commit) {
  file_.emplace(files_, SegmentPath(folder_, commit));
  file_bytes_ = 0;
  try {
    if (syncs_) files_.SyncFolder(folder_);
  } catch (const Error&) {
    End();
    throw;
  }
}

void SegmentWriter::Write(uint64_t commit, std::span<const Frame> frames) {
  // Small frames share a system call.
  constexpr size_t kCheaperToCopy = 16 << 10;
  if (!file_ || file_bytes_ >= kSegmentBytes) Begin(commit);
  try {
    std::string gathered;
    for (uint64_t after = frames.size(); const Frame& frame : frames) {
      const std::string_view bytes = AsBytes(frame.bytes);
      FrameHeader header{kLogFormat, commit, --after, bytes.size(), HashBytes(bytes)};
      header[kHeaderChecksum] = HeaderChecksumOf(header);
      gathered += AsBytes(header);
      file_bytes_ += sizeof header + bytes.size();
      if (bytes.size() < kCheaperToCopy) {
        gathered += bytes;
        continue;
      }
      file_->Append(std::exchange(gathered, {}));
      file_->Append(bytes);
    }
    if (!gathered.empty()) file_->Append(gathered);
    if (syncs_) file_->Sync();
  } catch (const Error&) {
    End();  // Nobody knows what has become of the file's end.
    throw;
  }
}

LogEnd ReadLog(FileSystem files, const Path& folder, LogPosition from,
               const std::function<void(const Frame&)>& visit) {
  std::vector<uint64_t> firsts = ListSegments(files, folder);
  // Each snapshot ends a segment.
  std::erase_if(firsts, [&](uint64_t first) { return first < from.commit; });
  LogEnd end{from};
  for (size_t i = 0; i < firsts.size(); ++i) {
    const Path path = SegmentPath(folder, firsts[i]);
    LogPosition& at = end.position;
    if (firsts[i] != at.commit)
      return {at, fmt::format("{} lacks the commits {} to {}, which come before {}",
                              folder.native(), at.commit, firsts[i] - 1, path.filename().native())};
    const bool is_last = i + 1 == firsts.size();
    SegmentReader segment(files, path);
    for (; is_last || at.commit < firsts[i + 1]; ++at.commit) {
      ThrowIfInterrupted();
      const std::optional<std::vector<Frame>> frames = segment.Next(at.commit);
      if (!frames) break;
      if (frames->front().previous != at.state)
        return {at, fmt::format("{} does not go on from the snapshot or the segment before it",
                                path.native())};
      std::ranges::for_each(*frames, visit);
      at.state = frames->back().id;
    }
    if (is_last ? segment.HasCommitAfter(at.commit)
                : segment.left() > 0 && at.commit < firsts[i + 1])
      return {at, fmt::format("{} is damaged at byte {}", path.native(), segment.offset())};
    end.torn_bytes = segment.left();
  }
  return end;
}

}  // namespace rowhouse
