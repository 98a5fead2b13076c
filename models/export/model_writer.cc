#include "models/export/model_writer.h"

#include <glog/logging.h>

#include <utility>

#include "ps/base/bytes.h"
#include "ps/base/fail.h"

namespace rowhouse {

ModelWriter::ModelWriter(Disk& disk, Path folder, const TagSpaceConfig& config,
                         const TextNames* names, std::optional<Calibration> calibration,
                         std::shared_ptr<const SubwordIndex> subwords)
    : staged_(disk, std::move(folder), names),
      manifest_{.config = config, .calibration = calibration},
      layout_(config),
      awaited_subwords_(std::move(subwords)) {
  if (awaited_subwords_) manifest_.subwords = awaited_subwords_->lengths();
  CHECK(names == nullptr ||
        (names->words.size() == config.words && names->tags.size() == config.tags));
  if (!config.has_ngrams()) staged_.AppendBytes(layout_.header);
}

void ModelWriter::AppendHashedKeys(std::span<const Key> keys, uint64_t total) {
  CHECK(manifest_.config.has_ngrams() && table_ == 0 && values_ == 0);
  if (total > UINT32_MAX)
    Fail("{} n-grams have rows, and a model holds {} at most; lower $ngrams", total, UINT32_MAX);
  if (staged_.empty()) {
    manifest_.ngram_rows = total;
    layout_ = WeightsLayout(manifest_.config, total);
    staged_.AppendBytes(layout_.header);
  }
  staged_.AppendBytes(AsBytes(keys));
}

void ModelWriter::Append(size_t table, const TableView& view) {
  if (!awaited_subwords_) return Write(table, view);
  const size_t width = manifest_.config.emb_dim;
  held_.tables[table].reserve(layout_.tensors[table].values());
  held_.Append(table, view, width);
  if (held_.tables[TagSpace::kSubwordEmb].size() < layout_.tensors[TagSpace::kSubwordEmb].values())
    return;
  held_.FoldSubwords(*std::exchange(awaited_subwords_, nullptr), width);
  for (size_t t = 0; t <= TagSpace::kSubwordEmb; ++t)
    Write(t, {std::exchange(held_.tables[t], {})});
}

void ModelWriter::Write(size_t table, const TableView& view) {
  if (view.dense.empty() && view.rows.empty()) return;
  CHECK_EQ(table, table_) << "the tables must come whole and in order";
  const Tensor& tensor = layout_.tensors.at(table);
  const Floats turned = tensor.transposed ? Transposed(view.dense, tensor.rows) : Floats();
  values_ +=
      staged_.AppendView(tensor.transposed ? TableView{turned} : view, tensor.width, tensor.name);
  CHECK_LE(values_, tensor.values());
  // A table of n-grams may be complete without a row.
  while (table_ < layout_.tensors.size() && values_ == layout_.tensors[table_].values()) {
    ++table_;
    values_ = 0;
  }
}

void ModelWriter::Publish() {
  CHECK_EQ(table_, layout_.tensors.size()) << "a table is missing";
  manifest_.weights = staged_.weights();
  manifest_.names = staged_.names();
  staged_.Publish(manifest_.Serialize());
}

}  // namespace rowhouse
