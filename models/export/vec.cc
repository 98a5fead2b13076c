#include "models/export/vec.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <utf8proc.h>

#include <algorithm>
#include <string>
#include <vector>

#include "models/export/tag_name.h"
#include "ps/base/interrupt.h"

namespace rowhouse {
namespace {

// What marks a tag among the words, as in StarSpace's files.
constexpr std::string_view kTagPrefix = "__label__";

// Whether a reader might split a name there, or fail to decode it.
bool NeedsEscape(int32_t code_point) {
  if (code_point < 0 || code_point == '%') return true;
  const utf8proc_category_t category = utf8proc_category(code_point);
  return category == UTF8PROC_CATEGORY_CC || category == UTF8PROC_CATEGORY_ZS ||
         category == UTF8PROC_CATEGORY_ZL || category == UTF8PROC_CATEGORY_ZP;
}

// Percent-encodes as a URL does, so that distinct names stay distinct.
std::string AsToken(std::string_view name) {
  if (name.empty()) return "%";
  std::string token;
  while (!name.empty()) {
    int32_t code_point = -1;
    const ptrdiff_t size = utf8proc_iterate(reinterpret_cast<const uint8_t*>(name.data()),
                                            std::ssize(name), &code_point);
    const std::string_view letter = name.substr(0, std::max<ptrdiff_t>(size, 1));
    if (NeedsEscape(code_point)) {
      for (const char byte : letter) token += fmt::format("%{:02X}", static_cast<uint8_t>(byte));
    } else {
      token += letter;
    }
    name.remove_prefix(letter.size());
  }
  return token;
}

std::string WordToken(const TextNames* names, uint32_t word) {
  if (names == nullptr) return std::to_string(word);
  std::string token = AsToken(names->words.Name(word));
  // A word must not pass for a tag.
  if (token.starts_with(kTagPrefix)) token.replace(0, 1, "%5F");
  return token;
}

}  // namespace

void PublishVec(Disk& disk, const Path& file, const InferenceModel& model) {
  const TagSpaceConfig& config = model.config();
  Staged staged(disk, file);
  const std::unique_ptr<FileWriter> out = disk.Create(staged.path());
  const auto row_of = [&](TagSpace::Table table, size_t row) {
    return model.table(table).subspan(row * config.emb_dim, config.emb_dim);
  };
  const auto write = [&](std::string_view token, std::span<const float> vector) {
    ThrowIfInterrupted();
    out->Append(fmt::format("{} {}\n", token, fmt::join(vector, " ")));
  };
  out->Append(fmt::format("{} {}\n", uint64_t{config.words} + config.tags, config.emb_dim));
  for (uint32_t word = 0; word < config.words; ++word) {
    write(WordToken(model.names(), word), row_of(TagSpace::kTextEmb, word));
  }
  for (uint32_t tag = 0; tag < config.tags; ++tag) {
    std::vector<float> axis(config.has_axes() ? config.tags : 0);
    if (config.has_axes()) axis[tag] = 1;
    write(std::string(kTagPrefix) + AsToken(TagName(model.names(), tag)),
          config.has_axes() ? axis : row_of(TagSpace::kTagEmb, tag));
  }
  out->Close();
  staged.Publish();
}

}  // namespace rowhouse
