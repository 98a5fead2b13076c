// Writing and applying the frames of frame.fbs.
#ifndef PS_LOG_FRAME_H_
#define PS_LOG_FRAME_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "ps/plan/plan.h"
#include "ps/table/table_set.h"

namespace rowhouse {

// Copies share the bytes, which are aligned to 8.
struct Frame {
  std::shared_ptr<const void> owner;
  std::span<const uint8_t> bytes;
  uint64_t previous = 0;
  uint64_t id = 0;
  // Empty unless that is what it holds.
  std::string_view sessions{};
};

// Nothing if the bytes are no frame.
std::optional<Frame> ToFrame(std::shared_ptr<const void> owner, std::span<const uint8_t> bytes);
Frame FrameOfSessions(uint64_t state, std::string_view sessions);

// Turns changes into frames.
class FrameWriter final : public ChangeSink {
 public:
  // A frame is sealed before records that would take it past `usual_bytes`, and given to `sealed`.
  // No other writer may have the seed.
  FrameWriter(size_t usual_bytes, uint64_t seed, std::function<void(Frame)> sealed);
  ~FrameWriter() override;

  void Declared(const Table& table) override;
  void Dropped(uint64_t table) override;
  void Retimed(const Table& table) override;
  char* Records(const RecordsTag& tag, size_t bytes) override;

  bool empty() const { return open_ == nullptr; }
  // Unless it is empty.
  void Seal();

  // The id of the last frame.
  uint64_t state() const { return state_; }
  void set_state(uint64_t state) { state_ = state; }
  // For tables that have changed without a frame: drops what is not sealed, and takes a new state.
  void Skip();

 private:
  struct Open;

  Open& Room(size_t bytes);
  uint64_t NewId() { return Mix(seed_, ++ids_); }

  const size_t usual_bytes_;
  const uint64_t seed_;
  const std::function<void(Frame)> sealed_;
  uint64_t ids_ = 0;
  uint64_t state_ = NewId();
  std::unique_ptr<Open> open_;
};

bool DropsTables(const Frame& frame);
// Whether it drops a table, or has keys that a client has erased.
bool RemovesRows(const Frame& frame);
// Throws Error if its new rows would pass the memory limit.
void CheckRoomFor(const Frame& frame, const TableSet& tables);

// These two make its changes, or throw Error after some of them. The first is for tables in use,
// and the second for those of a restore.
void ReplayFrame(const Frame& frame, ShardId shard, TableSet& tables);
void LoadFrame(const Frame& frame, ShardId shard, TableSet& tables);

}  // namespace rowhouse

#endif  // PS_LOG_FRAME_H_
