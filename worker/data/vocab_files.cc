#include "worker/data/vocab_files.h"

#include <charconv>
#include <nlohmann/json.hpp>

#include "models/text/unicode.h"
#include "ps/base/fail.h"
#include "ps/base/hash.h"
#include "worker/data/line_reader.h"

namespace rowhouse {
namespace {

constexpr int kFormatVersion = 1;
constexpr size_t kLargestManifest = 64 << 20;
constexpr size_t kLargestNamesFile = size_t{16} << 30;

struct Manifest {
  TokenizerKind tokenizer;
  std::string words_checksum;
  std::string tags_checksum;
  // Empty if the folder has no such file.
  std::string unknown_tags_checksum;
  std::vector<std::string> id_files;
};

std::string Checksum(std::string_view bytes) { return fmt::format("{:016x}", HashBytes(bytes)); }

std::string Serialize(const Manifest& manifest) {
  nlohmann::json json;
  json["format_version"] = kFormatVersion;
  json["tokenizer"] = TokenizerName(manifest.tokenizer);
  json["checksums"][std::string(kWordNamesFile)] = manifest.words_checksum;
  json["checksums"][std::string(kTagNamesFile)] = manifest.tags_checksum;
  json["checksums"][std::string(kUnknownTagNamesFile)] = manifest.unknown_tags_checksum;
  json["id_files"] = manifest.id_files;
  return json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

bool HasManifest(const Path& folder) {
  std::error_code error;
  return exists(folder / kPreparedFile, error);
}

std::optional<Manifest> ReadManifest(const Path& folder) {
  if (!HasManifest(folder)) return std::nullopt;
  const Path file = folder / kPreparedFile;
  try {
    const nlohmann::json json = nlohmann::json::parse(ReadFile(file, kLargestManifest));
    if (const int version = json.at("format_version"); version != kFormatVersion) {
      Fail<InputError>("{}: format version {}, and this build reads {}; use a newer Rowhouse",
                       file.string(), version, kFormatVersion);
    }
    if (const auto tokenizer = TokenizerNamed(json.at("tokenizer").get<std::string>())) {
      const nlohmann::json& checksums = json.at("checksums");
      return Manifest{
          .tokenizer = *tokenizer,
          .words_checksum = checksums.at(std::string(kWordNamesFile)),
          .tags_checksum = checksums.at(std::string(kTagNamesFile)),
          .unknown_tags_checksum = checksums.value(std::string(kUnknownTagNamesFile), ""),
          .id_files = json.at("id_files")};
    }
  } catch (const nlohmann::json::exception&) {
    // The remedy is the same whatever is wrong.
  }
  Fail<InputError>("{}: damaged, or not from `rowhouse prepare`; prepare the data in a new folder",
                   file.string());
}

// Returns the checksum.
std::string WriteNames(Disk& disk, const Path& file, const Vocabulary& names) {
  const std::string text = names.Serialize();
  WriteFile(disk, file, text);
  return Checksum(text);
}

Vocabulary ReadNames(const Path& file, std::string_view checksum) {
  const std::string text = ReadFile(file, kLargestNamesFile);
  if (Checksum(text) != checksum) {
    Fail<InputError>(
        "{}: changed since it was prepared (wrong checksum); run `rowhouse prepare` "
        "again",
        file.string());
  }
  return Vocabulary::Parse(text, file.string());
}

}  // namespace

uint32_t ReadVocabularySize(const Path& file) {
  LineReader lines(file);
  uint32_t size = 0;
  while (const std::optional<std::string_view> line = lines.Next()) {
    const std::string_view text = Strip(*line);
    if (text.empty()) continue;
    if (size > 0 || std::from_chars(text.begin(), text.end(), size).ptr != text.end() ||
        size == 0) {
      Fail<InputError>("{}:{}: found {}; a vocab file holds only the number of ids, from 1 to {}",
                       lines.name(), lines.line_number(), Quote(text), UINT32_MAX);
    }
  }
  if (size == 0) Fail<InputError>("{}: empty; a vocab file holds the number of ids", lines.name());
  return size;
}

void WriteVocabFiles(Disk& disk, const Path& folder, const TextNames& names,
                     const Vocabulary& unknown_tags, const std::vector<std::string>& id_files) {
  WriteFile(disk, folder / kWordCountFile, fmt::format("{}\n", names.words.size()));
  WriteFile(disk, folder / kTagCountFile, fmt::format("{}\n", names.tags.size()));
  const Manifest manifest{
      .tokenizer = names.tokenizer,
      .words_checksum = WriteNames(disk, folder / kWordNamesFile, names.words),
      .tags_checksum = WriteNames(disk, folder / kTagNamesFile, names.tags),
      .unknown_tags_checksum = WriteNames(disk, folder / kUnknownTagNamesFile, unknown_tags),
      .id_files = id_files};
  WriteFile(disk, folder / kPreparedFile, Serialize(manifest));
}

std::optional<Path> PreparedFolderOf(const Path& ids) {
  // Links are followed, as the ids belong with the manifest beside which they were written.
  std::error_code left_to_the_reader;
  const Path path = canonical(ids, left_to_the_reader);
  if (path.empty()) return std::nullopt;
  Path folder = path.parent_path();
  if (HasManifest(folder)) return folder;
  if (!is_directory(path, left_to_the_reader) && HasManifest(folder.parent_path())) {
    return folder.parent_path();
  }
  return std::nullopt;
}

bool WasPreparedWith(const Path& folder, const TextNames& names) {
  const std::optional<Manifest> manifest = ReadManifest(folder);
  return manifest && manifest->words_checksum == Checksum(names.words.Serialize()) &&
         manifest->tags_checksum == Checksum(names.tags.Serialize());
}

std::optional<TextNames> ReadPreparedNames(const Path& folder) {
  const std::optional<Manifest> manifest = ReadManifest(folder);
  if (!manifest) return std::nullopt;
  return TextNames{.tokenizer = manifest->tokenizer,
                   .words = ReadNames(folder / kWordNamesFile, manifest->words_checksum),
                   .tags = ReadNames(folder / kTagNamesFile, manifest->tags_checksum)};
}

Vocabulary ReadPreparedUnknownTags(const Path& folder) {
  const std::optional<Manifest> manifest = ReadManifest(folder);
  if (!manifest || manifest->unknown_tags_checksum.empty()) return {};
  return ReadNames(folder / kUnknownTagNamesFile, manifest->unknown_tags_checksum);
}

std::optional<std::vector<std::string>> ReadPreparedIdFiles(const Path& folder) {
  const std::optional<Manifest> manifest = ReadManifest(folder);
  return manifest ? std::optional(manifest->id_files) : std::nullopt;
}

}  // namespace rowhouse
