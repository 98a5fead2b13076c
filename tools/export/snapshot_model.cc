#include "tools/export/snapshot_model.h"

#include <algorithm>

#include "models/export/model_writer.h"
#include "models/tagspace/tagspace.h"
#include "ps/base/fail.h"
#include "ps/base/interrupt.h"
#include "worker/data/vocab_files.h"

namespace rowhouse {
namespace {

std::vector<TableSpec> TablesOf(const TagSpaceConfig& config) {
  return TagSpace(config, {}, 0).Tables();
}

[[noreturn]] void FailAsOtherModel(const TableSpec& wanted) {
  Fail<InputError>("the snapshot is not of a TagSpace model: table {} is missing or misshapen",
                   Quote(wanted.name));
}

TagSpaceConfig ConfigOf(const TableSet& tables) {
  std::vector<TableSpec> saved;
  for (const TableSpec& named : TablesOf({.words = 2, .tags = 2})) {
    if (!tables.all().contains(IdOf(named))) FailAsOtherModel(named);
    saved.push_back(tables.Find(IdOf(named)).spec());
  }
  const uint32_t emb_dim = saved[TagSpace::kTextEmb].width;
  const TagSpaceConfig config{.words = static_cast<uint32_t>(saved[TagSpace::kTextEmb].rows),
                              .tags = static_cast<uint32_t>(saved[TagSpace::kTagEmb].rows),
                              .emb_dim = emb_dim,
                              .hid_dim = saved[TagSpace::kConvB].width,
                              .win_size = saved[TagSpace::kConvW].width / emb_dim};
  for (const TableSpec& wanted : TablesOf(config)) {
    const TableSpec& found = tables.Find(IdOf(wanted)).spec();
    if (found.kind != wanted.kind || found.rows != wanted.rows || found.width != wanted.width) {
      FailAsOtherModel(wanted);
    }
  }
  return config;
}

TextNames ReadNames(const Path& vocab_file, const TagSpaceConfig& config) {
  std::optional<TextNames> names = ReadPreparedNames(vocab_file.parent_path());
  if (!names) {
    Fail<InputError>("{} has no {} beside it, so no names; leave --vocab_text_path out",
                     vocab_file.native(), kPreparedFile);
  }
  if (names->words.size() != config.words || names->tags.size() != config.tags) {
    Fail<InputError>("{} is for {} words and {} tags, and the snapshot for {} and {}",
                     vocab_file.native(), names->words.size(), names->tags.size(), config.words,
                     config.tags);
  }
  return std::move(*names);
}

void AppendTable(size_t place, const Table& table, ModelWriter& writer) {
  constexpr size_t kPieceRows = 4096;
  const uint64_t rows = table.spec().rows;
  ViewScratch scratch;
  if (table.spec().kind == TableKind::kDense) {
    return writer.Append(place, table.View({.range = {0, rows}}, scratch));
  }
  std::vector<Key> keys;
  for (Key key = 0; key < rows; keys.clear()) {
    ThrowIfInterrupted();
    while (key < rows && keys.size() < kPieceRows) keys.push_back(key++);
    writer.Append(place, table.View({keys}, scratch));
  }
}

}  // namespace

void WriteModelOf(const GatheredSnapshot& snapshot, const std::optional<Path>& vocab_file,
                  const Path& out) {
  TableSet tables(TableMemoryLimit());
  snapshot.Load({}, tables);
  const TagSpaceConfig config = ConfigOf(tables);
  std::optional<TextNames> names;
  if (vocab_file) names = ReadNames(*vocab_file, config);
  ModelWriter writer(SystemDisk(), out, config, names ? &*names : nullptr);
  const std::vector<TableSpec> specs = TablesOf(config);
  for (size_t i = 0; i < specs.size(); ++i) AppendTable(i, tables.Find(IdOf(specs[i])), writer);
  writer.Publish();
}

}  // namespace rowhouse
