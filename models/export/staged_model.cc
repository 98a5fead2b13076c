#include "models/export/staged_model.h"

#include <algorithm>
#include <cmath>

#include "ps/base/bytes.h"
#include "ps/base/fail.h"
#include "ps/base/interrupt.h"
#include "ps/table/vector_math.h"

namespace rowhouse {

StagedModel::StagedModel(Disk& disk, Path folder, const TextNames* names)
    : disk_(disk), folder_(std::move(folder)), staged_(disk, folder_) {
  const Path& path = staged_.path();
  // The parent first, so that an error names a path that the user gave.
  if (path.has_parent_path()) disk.MakeFolder(path.parent_path());
  disk.MakeFolder(path);
  if (names != nullptr) {
    names_ = {names->tokenizer, AddFile(kWordsFile, names->words.Serialize()),
              AddFile(kTagsFile, names->tags.Serialize())};
  }
  file_ = disk.Create(path / kWeightsFile);
}

FileDigest StagedModel::AddFile(std::string_view name, std::string_view text) {
  WriteFile(disk_, staged_.path() / name, text);
  return {text.size(), HashBytes(text)};
}

void StagedModel::AppendBytes(std::string_view bytes) {
  hasher_.Add(bytes);
  bytes_ += bytes.size();
  file_->Append(bytes);
}

void StagedModel::AppendValues(std::span<const float> values, std::string_view table) {
  ThrowIfInterrupted();
  // Tables keep an overflow as the largest float.
  if (!AllWithin(values, std::nextafter(FLT_MAX, 0.0F))) {
    Fail(
        "training diverged: {} has a weight that overflowed or is not finite, so {} is not saved; "
        "try a lower $base_lr",
        table, folder_.string());
  }
  AppendBytes(AsBytes(values));
}

uint64_t StagedModel::AppendView(const TableView& view, size_t width, std::string_view table) {
  if (!view.dense.empty()) AppendValues(view.dense, table);
  // Rows are short, so they are gathered into pieces that are worth checking and hashing.
  constexpr size_t kPieceRows = 1024;
  for (size_t first = 0; first < view.rows.size(); first += kPieceRows) {
    const size_t count = std::min(kPieceRows, view.rows.size() - first);
    piece_.resize(count * width);
    for (size_t i = 0; i < count; ++i) std::copy_n(view.rows[first + i], width, &piece_[i * width]);
    AppendValues(piece_, table);
  }
  return view.dense.size() + view.rows.size() * width;
}

void StagedModel::Publish(std::string_view manifest) {
  file_->Close();
  WriteFile(disk_, staged_.path() / kManifestFile, manifest);
  staged_.Publish();
}

}  // namespace rowhouse
