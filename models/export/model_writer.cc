#include "models/export/model_writer.h"

#include <glog/logging.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "ps/base/bytes.h"
#include "ps/base/fail.h"
#include "ps/base/interrupt.h"
#include "ps/table/vector_math.h"

namespace rowhouse {
namespace {

FileDigest WriteNames(Disk& disk, const Path& file, const Vocabulary& names, uint32_t count) {
  CHECK_EQ(names.size(), count);
  const std::string text = names.Serialize();
  WriteFile(disk, file, text);
  return {text.size(), HashBytes(text)};
}

}  // namespace

void CheckWeightsFinite(std::span<const float> values, std::string_view table, const Path& folder) {
  // Tables keep an overflow as the largest float.
  if (AllWithin(values, std::nextafter(FLT_MAX, 0.0F))) return;
  Fail(
      "training diverged: {} has a weight that overflowed or is not finite, so {} is not saved; "
      "try a lower --base_lr",
      table, folder.string());
}

void MakeStagedFolder(Disk& disk, const Staged& staged) {
  // The parent first, so that an error names a path that the user gave.
  if (staged.path().has_parent_path()) disk.MakeFolder(staged.path().parent_path());
  disk.MakeFolder(staged.path());
}

uint64_t WeightsBytes(const TagSpaceConfig& config) { return WeightsLayout(config).file_bytes; }

ModelWriter::ModelWriter(Disk& disk, Path folder, const TagSpaceConfig& config,
                         const TextNames* names)
    : disk_(disk),
      folder_(std::move(folder)),
      staged_(disk, folder_),
      manifest_{config},
      layout_(config) {
  const Path& path = staged_.path();
  MakeStagedFolder(disk, staged_);
  if (names != nullptr) {
    manifest_.names = {names->tokenizer,
                       WriteNames(disk, path / kWordsFile, names->words, config.words),
                       WriteNames(disk, path / kTagsFile, names->tags, config.tags)};
  }
  weights_ = disk.Create(path / kWeightsFile);
  if (!HasNgrams(config)) AppendBytes(layout_.header);
}

void ModelWriter::SetNgramKeys(std::span<const Key> keys) {
  CHECK(HasNgrams(manifest_.config) && table_ == 0 && values_ == 0);
  CHECK_LE(keys.size(), UINT32_MAX);
  manifest_.ngram_rows = keys.size();
  layout_ = WeightsLayout(manifest_.config, keys.size());
  AppendBytes(layout_.header);
  AppendBytes(AsBytes(keys));
}

void ModelWriter::Append(size_t table, const TableView& view) {
  if (view.dense.empty() && view.rows.empty()) return;
  CHECK_EQ(table, table_) << "the tables must come whole and in order";
  const Tensor& tensor = layout_.tensors.at(table);
  if (view.dense.empty()) {
    AppendRows(view.rows, tensor.width);
  } else {
    CHECK_EQ(view.dense.size(), tensor.values());
    AppendValues(tensor.transposed ? Transposed(view.dense, tensor.rows) : view.dense);
  }
  CHECK_LE(values_, tensor.values());
  // A table of n-grams may be complete without a row.
  while (table_ < layout_.tensors.size() && values_ == layout_.tensors[table_].values()) {
    ++table_;
    values_ = 0;
  }
}

void ModelWriter::Publish() {
  CHECK_EQ(table_, layout_.tensors.size()) << "a table is missing";
  weights_->Close();
  manifest_.weights = {layout_.file_bytes, hasher_.Value()};
  WriteFile(disk_, staged_.path() / kManifestFile, manifest_.Serialize());
  staged_.Publish();
}

// Rows are short, so they are gathered into pieces that are worth checking and hashing.
void ModelWriter::AppendRows(std::span<const float* const> rows, size_t width) {
  constexpr size_t kPieceRows = 1024;
  for (size_t first = 0; first < rows.size(); first += kPieceRows) {
    const size_t count = std::min(kPieceRows, rows.size() - first);
    piece_.resize(count * width);
    for (size_t i = 0; i < count; ++i) std::copy_n(rows[first + i], width, &piece_[i * width]);
    AppendValues(piece_);
  }
}

void ModelWriter::AppendValues(std::span<const float> values) {
  ThrowIfInterrupted();
  CheckWeightsFinite(values, layout_.tensors[table_].name, folder_);
  AppendBytes(AsBytes(values));
  values_ += values.size();
}

void ModelWriter::AppendBytes(std::string_view bytes) {
  hasher_.Add(bytes);
  weights_->Append(bytes);
}

}  // namespace rowhouse
