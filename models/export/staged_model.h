#ifndef MODELS_EXPORT_STAGED_MODEL_H_
#define MODELS_EXPORT_STAGED_MODEL_H_

#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "models/export/model_files.h"
#include "models/text/text_names.h"
#include "ps/base/floats.h"
#include "ps/base/hash.h"
#include "ps/table/view.h"

namespace rowhouse {

// A model's folder while it is written: hidden, and removed unless it is published.
class StagedModel {
 public:
  // Makes the parents of `folder`, and writes the names, unless they are null.
  StagedModel(Disk& disk, Path folder, const TextNames* names);

  FileDigest AddFile(std::string_view name, std::string_view text);

  // These add to weights.safetensors. A weight that is not finite is the Error of a run that
  // diverged. AppendView returns the number of weights.
  void AppendBytes(std::string_view bytes);
  void AppendValues(std::span<const float> values, std::string_view table);
  uint64_t AppendView(const TableView& view, size_t width, std::string_view table);

  bool empty() const { return bytes_ == 0; }
  FileDigest weights() const { return {bytes_, hasher_.Value()}; }
  const std::optional<NameFiles>& names() const { return names_; }

  // Replaces whatever was at the folder.
  void Publish(std::string_view manifest);

 private:
  Disk& disk_;
  Path folder_;
  Staged staged_;
  std::optional<NameFiles> names_;
  std::unique_ptr<FileWriter> file_;
  Hasher hasher_;
  uint64_t bytes_ = 0;
  Floats piece_;
};

}  // namespace rowhouse

#endif  // MODELS_EXPORT_STAGED_MODEL_H_
