#include "models/export/text_model.h"

#include "models/export/model_dir.h"
#include "ps/base/fail.h"

namespace rowhouse {

void CheckReadsText(const TextNames* names, const Path& folder) {
  if (names != nullptr) return;
  Fail<InputError>(
      "{}: the model knows ids but no words, so it cannot read text; train it on files that "
      "`rowhouse prepare` wrote, or score id files with `rowhouse infer`",
      folder.string());
}

InferenceModel OpenTextModel(const Path& path) {
  const Path folder = ResolveModel(path);
  InferenceModel model(folder);
  CheckReadsText(model.names(), folder);
  return model;
}

std::string_view BareTag(std::string_view name) {
  constexpr std::string_view kPrefix = "__label__";
  return name.starts_with(kPrefix) ? name.substr(kPrefix.size()) : name;
}

}  // namespace rowhouse
