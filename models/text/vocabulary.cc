#include "models/text/vocabulary.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "ps/base/fail.h"
#include "ps/base/hash.h"

namespace rowhouse {
namespace {

// Each special character is written as a backslash and the letter in the same place.
constexpr std::string_view kSpecials = "\t\n\r\\";
constexpr std::string_view kLetters = "tnr\\";

constexpr size_t kLongestInlineName = sizeof(uint64_t);

uint64_t Load32(const char* bytes) {
  uint32_t value = 0;
  std::memcpy(&value, bytes, sizeof(value));
  return value;
}

// False if a backslash starts no escape.
bool Unescape(std::string_view line, std::string& name) {
  name.clear();
  for (size_t i = 0; i < line.size(); ++i) {
    if (line[i] != '\\') {
      name += line[i];
      continue;
    }
    if (++i == line.size()) return false;
    const size_t special = kLetters.find(line[i]);
    if (special == std::string_view::npos) return false;
    name += kSpecials[special];
  }
  return true;
}

}  // namespace

uint64_t Vocabulary::KeyOf(std::string_view name) {
  const size_t size = name.size();
  if (size > kLongestInlineName) return HashBytes(name);
  // Overlapping loads cover every byte, and none past the end.
  if (size >= 4) return Load32(name.data()) | Load32(name.data() + size - 4) << 32;
  if (size == 0) return 0;
  const auto byte = [name](size_t i) -> uint64_t { return static_cast<uint8_t>(name[i]); };
  return byte(0) | byte(size / 2) << 8 | byte(size - 1) << 16;
}

size_t Vocabulary::SlotOf(std::string_view name, uint64_t key) const {
  const size_t mask = slots_.size() - 1;
  for (size_t at = Mix(key) & mask;; at = (at + 1) & mask) {
    const Slot& slot = slots_[at];
    if (slot.id == kFree) return at;
    if (slot.key == key && slot.size == name.size() &&
        (name.size() <= kLongestInlineName || Name(slot.id) == name)) {
      return at;
    }
  }
}

void Vocabulary::Prefetch(std::string_view name) const {
  __builtin_prefetch(&slots_[Mix(KeyOf(name)) & (slots_.size() - 1)]);
}

void Vocabulary::FindAll(std::span<const std::string_view> names,
                         std::vector<uint32_t>& ids) const {
  const size_t mask = slots_.size() - 1;
  ids.resize(names.size());
  std::array<uint64_t, 64> keys;
  for (size_t first = 0; first < names.size(); first += keys.size()) {
    const size_t count = std::min(keys.size(), names.size() - first);
    for (size_t i = 0; i < count; ++i) {
      keys[i] = KeyOf(names[first + i]);
      __builtin_prefetch(&slots_[Mix(keys[i]) & mask]);
    }
    for (size_t i = 0; i < count; ++i) {
      size_t at = Mix(keys[i]) & mask;
      while ((slots_[at].key != keys[i] || slots_[at].size != names[first + i].size()) &&
             slots_[at].id != kFree)
        at = (at + 1) & mask;
      ids[first + i] = slots_[at].id;
    }
  }
}

uint32_t Vocabulary::Add(std::string_view name) {
  const uint64_t key = KeyOf(name);
  Slot& slot = slots_[SlotOf(name, key)];
  if (slot.id != kFree) return slot.id;
  const uint32_t id = size();
  if (id == kFree) Fail<InputError>("over {} distinct names; a vocabulary holds no more", kFree);
  slot = {.key = key, .size = static_cast<uint32_t>(name.size()), .id = id};
  names_ += name;
  starts_.push_back(names_.size());
  if (size() > slots_.size() / 2) Grow();
  return id;
}

void Vocabulary::Grow() {
  Slots larger(2 * slots_.size());
  const size_t mask = larger.size() - 1;
  for (const Slot& slot : slots_) {
    if (slot.id == kFree) continue;
    size_t at = Mix(slot.key) & mask;
    while (larger[at].id != kFree) at = (at + 1) & mask;
    larger[at] = slot;
  }
  slots_ = std::move(larger);
}

std::string Vocabulary::Serialize() const {
  std::string text;
  text.reserve(names_.size() + size());
  for (uint32_t id = 0; id < size(); ++id) {
    AppendEscaped(Name(id), text);
    text += '\n';
  }
  return text;
}

Vocabulary Vocabulary::Parse(std::string_view text, std::string_view source) {
  Vocabulary vocabulary;
  std::string name;
  for (uint32_t id = 0; !text.empty(); ++id) {
    const auto fail = [&](std::string_view cause) {
      Fail<InputError>("{}:{}: {}; the file is damaged, so restore it", source, id + 1, cause);
    };
    const size_t end = text.find('\n');
    if (end == std::string_view::npos) fail("the last name is cut short");
    if (!Unescape(text.substr(0, end), name)) fail("a backslash starts no escape");
    if (vocabulary.Add(name) != id) fail(Quote(name) + " comes twice");
    text.remove_prefix(end + 1);
  }
  return vocabulary;
}

void AppendEscaped(std::string_view name, std::string& out) {
  for (const char c : name) {
    const size_t special = c == '\\' || c <= '\r' ? kSpecials.find(c) : std::string_view::npos;
    if (special == std::string_view::npos) {
      out += c;
    } else {
      out += '\\';
      out += kLetters[special];
    }
  }
}

}  // namespace rowhouse
