// Writes an inference model (docs/model-format.md) from tables that arrive in pieces.
#ifndef MODELS_EXPORT_MODEL_WRITER_H_
#define MODELS_EXPORT_MODEL_WRITER_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "models/export/manifest.h"
#include "models/export/weights_layout.h"
#include "models/tagspace/config.h"
#include "models/text/text_names.h"
#include "ps/base/disk.h"
#include "ps/base/floats.h"
#include "ps/base/hash.h"
#include "ps/table/view.h"

namespace rowhouse {

// Throws the Error of a run that diverged, if a weight that is to be saved is not finite.
void CheckWeightsFinite(std::span<const float> values, std::string_view table, const Path& folder);

// Makes the hidden folder of a model, and its parents.
void MakeStagedFolder(Disk& disk, const Staged& staged);

// The size of the weights, which are nearly all of a large model. It leaves out the rows of
// n-grams, whose number depends on training.
uint64_t WeightsBytes(const TagSpaceConfig& config);

// Until Publish has returned, `folder` is as it was: a writer that throws or is destroyed leaves
// nothing behind. After an exception it may only be destroyed.
class ModelWriter {
 public:
  // Makes the parents of `folder`. `names` is null where only ids are known; otherwise its sizes
  // must be the config's.
  ModelWriter(Disk& disk, Path folder, const TagSpaceConfig& config, const TextNames* names);

  // Before any table, for a network with n-grams: the keys that have rows, ascending.
  void SetNgramKeys(std::span<const Key> keys);

  // Takes the tables in the order of TagSpace::Tables: a dense one whole, and a sparse one in
  // consecutive runs of rows, from key 0 or from the first n-gram. Throws Error if a weight is not
  // finite.
  void Append(size_t table, const TableView& view);

  // Once every table is complete, replaces whatever was at `folder`.
  void Publish();

 private:
  void AppendRows(std::span<const float* const> rows, size_t width);
  void AppendValues(std::span<const float> values);
  void AppendBytes(std::string_view bytes);

  Disk& disk_;
  Path folder_;
  Staged staged_;
  Manifest manifest_;
  WeightsLayout layout_;
  std::unique_ptr<FileWriter> weights_;
  Hasher hasher_;
  size_t table_ = 0;     // the first that is not complete
  uint64_t values_ = 0;  // written of that table
  Floats piece_;
};

}  // namespace rowhouse

#endif  // MODELS_EXPORT_MODEL_WRITER_H_
