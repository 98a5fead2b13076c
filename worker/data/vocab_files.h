// The benchmark's two vocab files, and what `prepare` keeps beside them: the names and a manifest.
#ifndef WORKER_DATA_VOCAB_FILES_H_
#define WORKER_DATA_VOCAB_FILES_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/text/text_names.h"
#include "ps/base/disk.h"

namespace rowhouse {

inline constexpr std::string_view kPreparedFile = "prepared.json";
inline constexpr std::string_view kWordCountFile = "vocab_text.txt";
inline constexpr std::string_view kTagCountFile = "vocab_tag.txt";
inline constexpr std::string_view kWordNamesFile = "word_names.txt";
inline constexpr std::string_view kTagNamesFile = "tag_names.txt";
inline constexpr std::string_view kUnknownTagNamesFile = "unknown_tag_names.txt";

// The number in a vocab file, at least 1. Throws InputError if it holds anything else.
uint32_t ReadVocabularySize(const Path& file);

// Writes the six files above. `id_files` are relative to the folder.
void WriteVocabFiles(Disk& disk, const Path& folder, const TextNames& names,
                     const Vocabulary& unknown_tags, const std::vector<std::string>& id_files);

// The folder with a manifest in which an id file, a folder of them, or an id file's folder lies.
std::optional<Path> PreparedFolderOf(const Path& ids);

// Whether the folder's manifest is that of these words and tags, in this order.
bool WasPreparedWith(const Path& folder, const TextNames& names);

// The next three give nothing if the folder has no manifest, and throw InputError if what they read
// is damaged or of a later version.
std::optional<TextNames> ReadPreparedNames(const Path& folder);
Vocabulary ReadPreparedUnknownTags(const Path& folder);
std::optional<std::vector<std::string>> ReadPreparedIdFiles(const Path& folder);

}  // namespace rowhouse

#endif  // WORKER_DATA_VOCAB_FILES_H_
