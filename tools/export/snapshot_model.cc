#include "tools/export/snapshot_model.h"

#include <glog/logging.h>

#include <algorithm>
#include <charconv>
#include <numeric>

#include "models/export/model_writer.h"
#include "models/export/saved_net.h"
#include "models/tagspace/tagspace.h"
#include "ps/base/fail.h"
#include "ps/base/interrupt.h"
#include "ps/table/sparse_table.h"
#include "worker/data/shape.h"
#include "worker/data/vocab_files.h"
#include "worker/federated/provenance.h"

namespace rowhouse {
namespace {

std::vector<TableSpec> TablesOf(const TagSpaceConfig& config) {
  return TagSpace(config, {}, 0).Tables();
}

[[noreturn]] void FailAsOtherModel(const TableSpec& wanted) {
  Fail<InputError>("the snapshot is not of a model of `train`: table {} is missing or misshapen",
                   Quote(wanted.name));
}

const TableSpec& SavedSpec(const TableSet& tables, const TableSpec& wanted) {
  if (!tables.all().contains(IdOf(wanted))) FailAsOtherModel(wanted);
  return tables.Find(IdOf(wanted)).spec();
}

// Their kinds may differ, as privacy makes sparse tables dense.
void CheckShapes(const TableSet& tables, const std::vector<TableSpec>& all_wanted) {
  for (const TableSpec& wanted : all_wanted) {
    const TableSpec& found = SavedSpec(tables, wanted);
    if (found.rows != wanted.rows || found.width != wanted.width) FailAsOtherModel(wanted);
  }
}

void WriteNet(const TableSet& tables, const Settings& job, const DataShape& shape,
              const Path& out) {
  const std::vector<std::string_view> names = NetNames();
  const std::string* name = FindSetting(job, "network");
  const auto kind = name == nullptr ? names.end() : std::ranges::find(names, *name);
  if (kind == names.end())
    Fail<InputError>("the snapshot's network is not known here; update Rowhouse");
  const NetConfig config{static_cast<NetKind>(kind - names.begin()),
                         shape.input.value_or(InputShape()), shape.tags};
  const Net net(config, {}, 0);
  CheckShapes(tables, net.Tables());
  ViewScratch unused;
  std::vector<TableView> views;
  for (const TableSpec& table : net.Tables())
    views.push_back(tables.Find(IdOf(table)).View({.range = {0, table.rows}}, unused));
  SaveNet(SystemDisk(), out, config, views);
}

// Keys do not tell how long their n-grams were.
uint32_t NgramsOf(const Settings& job) {
  uint32_t ngrams = 0;
  if (const std::string* text = FindSetting(job, "ngrams")) {
    std::from_chars(text->data(), text->data() + text->size(), ngrams);
  }
  if (ngrams < 2) Fail<InputError>("the snapshot has n-grams, but not from `train --ngrams`");
  return ngrams;
}

TagSpaceConfig ConfigOf(const TableSet& tables, const Settings& job) {
  const std::vector<TableSpec> conv = TablesOf({.words = 2, .tags = 2});
  const std::vector<TableSpec> bag =
      TablesOf({.words = 2, .tags = 2, .encoder = Encoder::kBag, .ngrams = 2});
  const TableSpec& words = SavedSpec(tables, conv[TagSpace::kTextEmb]);
  TagSpaceConfig config{
      .words = static_cast<uint32_t>(words.rows),
      .tags = static_cast<uint32_t>(SavedSpec(tables, conv[TagSpace::kTagEmb]).rows),
      .emb_dim = words.width,
      .encoder = Encoder::kBag};
  if (tables.all().contains(IdOf(bag[TagSpace::kNgramEmb]))) {
    config.ngrams = NgramsOf(job);
  } else if (tables.all().size() > TablesOf(config).size()) {
    config.encoder = Encoder::kConv;
    config.hid_dim = SavedSpec(tables, conv[TagSpace::kConvB]).width;
    config.win_size = SavedSpec(tables, conv[TagSpace::kConvW]).width / config.emb_dim;
  }
  CheckShapes(tables, TablesOf(config));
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

// A vocabulary of the same size would give the rows wrong names.
void CheckVocabulary(const Path& vocab_file, const TextNames& names, const SnapshotLabel& label) {
  const uint64_t recorded = Provenance::FromJson(label.appendix).vocabulary;
  const std::string* setting = FindSetting(label.job, "vocabulary checksum");
  if (recorded == 0 && setting == nullptr) {
    LOG(WARNING) << "the snapshot has no checksum of its words and tags, so only their numbers "
                    "were compared with those of "
                 << vocab_file.native();
    return;
  }
  const uint64_t given = ChecksumOf(names);
  if (recorded != 0 ? given == recorded : *setting == fmt::format("{:016x}", given)) return;
  Fail<InputError>(
      "{} has other words or tags than the snapshot; give the one that the job was trained with",
      vocab_file.native());
}

// Those that a model holds of a sparse table, ascending.
std::vector<Key> KeysOf(const Table& table) {
  std::vector<Key> keys(table.spec().rows);
  std::iota(keys.begin(), keys.end(), 0);
  if (IsHashed(table.spec())) {
    dynamic_cast<const SparseTable&>(table).Scan({}, SIZE_MAX, keys);
    std::ranges::sort(keys);
  }
  return keys;
}

void AppendTable(size_t place, const Table& table, ModelWriter& writer) {
  constexpr size_t kPieceRows = 4096;
  ViewScratch scratch;
  if (table.spec().kind == TableKind::kDense) {
    return writer.Append(place, table.View({.range = {0, table.spec().rows}}, scratch));
  }
  const std::vector<Key> keys = KeysOf(table);
  for (size_t first = 0; first < keys.size(); first += kPieceRows) {
    ThrowIfInterrupted();
    const auto piece = std::span(keys).subspan(first, std::min(kPieceRows, keys.size() - first));
    writer.Append(place, table.View({piece}, scratch));
  }
}

}  // namespace

void WriteModelOf(const GatheredSnapshot& snapshot, const std::optional<Path>& vocab_file,
                  const Path& out) {
  TableSet tables(TableMemoryLimit());
  snapshot.Load({}, tables);
  if (const auto shape = DataShape::OfNumbers(snapshot.label().job)) {
    if (vocab_file)
      Fail<InputError>("the snapshot's model takes numbers; leave --vocab_text_path out");
    return WriteNet(tables, snapshot.label().job, *shape, out);
  }
  const TagSpaceConfig config = ConfigOf(tables, snapshot.label().job);
  std::optional<TextNames> names;
  if (vocab_file) {
    names = ReadNames(*vocab_file, config);
    CheckVocabulary(*vocab_file, *names, snapshot.label());
  }
  ModelWriter writer(SystemDisk(), out, config, names ? &*names : nullptr);
  const std::vector<TableSpec> specs = TablesOf(config);
  if (HasNgrams(config)) writer.SetNgramKeys(KeysOf(tables.Find(IdOf(specs.back()))));
  for (size_t i = 0; i < specs.size(); ++i) AppendTable(i, tables.Find(IdOf(specs[i])), writer);
  writer.Publish();
}

}  // namespace rowhouse
