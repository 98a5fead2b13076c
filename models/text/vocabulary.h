// The names of words or tags, and their ids.
#ifndef MODELS_TEXT_VOCABULARY_H_
#define MODELS_TEXT_VOCABULARY_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ps/base/pages.h"

namespace rowhouse {

// Numbers distinct names from 0, in the order in which they are added. A name is any bytes, or
// none. The const methods are safe to call from several threads.
class Vocabulary {
 public:
  // No name has this id.
  static constexpr uint32_t kFree = UINT32_MAX;

  // The name's id; a new name gets the next one.
  uint32_t Add(std::string_view name);

  std::optional<uint32_t> Find(std::string_view name) const {
    const uint32_t id = slots_[SlotOf(name, KeyOf(name))].id;
    return id == kFree ? std::nullopt : std::optional(id);
  }

  // Overwrites `ids` with that of each name, or kFree. It is several times quicker than Find, as
  // its cache misses overlap, and it tells a long name by its size and its 64-bit hash alone.
  void FindAll(std::span<const std::string_view> names, std::vector<uint32_t>& ids) const;

  // Makes a look-up that follows soon quicker.
  void Prefetch(std::string_view name) const;

  // Valid until the next Add.
  std::string_view Name(uint32_t id) const {
    return {names_.data() + starts_[id], starts_[id + 1] - starts_[id]};
  }

  uint32_t size() const { return starts_.size() - 1; }

  // One escaped name a line, in the order of the ids.
  std::string Serialize() const;

  // The inverse of Serialize. Throws InputError, with `source` as the file's name, if it is
  // damaged.
  static Vocabulary Parse(std::string_view text, std::string_view source);

  bool operator==(const Vocabulary& other) const {
    return names_ == other.names_ && starts_ == other.starts_;
  }

 private:
  // A name of up to 8 bytes is told by its key and size alone, which spares most look-ups a second
  // cache miss.
  struct Slot {
    uint64_t key = 0;
    uint32_t size = 0;
    uint32_t id = kFree;
  };

  using Slots = std::vector<Slot, HugePageAllocator<Slot>>;

  static uint64_t KeyOf(std::string_view name);
  // The slot that holds the name, or the free one where it belongs.
  size_t SlotOf(std::string_view name, uint64_t key) const;
  void Grow();

  std::string names_;
  std::vector<size_t> starts_ = {0};
  Slots slots_ = Slots(16);
};

// Appends the name with each tab, newline, carriage return and backslash as \t, \n, \r and \\.
void AppendEscaped(std::string_view name, std::string& out);

}  // namespace rowhouse

#endif  // MODELS_TEXT_VOCABULARY_H_
