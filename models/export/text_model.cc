#include "models/export/text_model.h"

#include "models/export/model_dir.h"
#include "ps/base/fail.h"

namespace rowhouse {

InferenceModel OpenTextModel(const Path& path) {
  const Path folder = ResolveModel(path);
  InferenceModel model(folder);
  if (model.names() == nullptr) {
    Fail<InputError>(
        "{}: the model knows ids but no words, so it cannot read text; train it on files that "
        "`rowhouse prepare` wrote, or score id files with `rowhouse infer`",
        folder.string());
  }
  return model;
}

std::string_view BareTag(std::string_view name) {
  constexpr std::string_view kPrefix = "__label__";
  return name.starts_with(kPrefix) ? name.substr(kPrefix.size()) : name;
}

}  // namespace rowhouse
