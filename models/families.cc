#include "models/families.h"

#include <algorithm>

#include "models/click/family.h"
#include "models/export/model_files.h"
#include "models/nn/family.h"
#include "models/tagspace/family.h"

namespace rowhouse {

std::vector<const ModelFamily*>& Families() {
  static std::vector<const ModelFamily*> families = {
      &TagSpaceFamily(),
      &NetFamily(),
      &ClickFamily(),
  };
  return families;
}

std::vector<std::string_view> NetworkNames() {
  std::vector<std::string_view> names;
  for (const ModelFamily* family : Families())
    std::ranges::copy(family->networks(), std::back_inserter(names));
  return names;
}

const ModelFamily* FindFamily(std::string_view network) {
  for (const ModelFamily* family : Families()) {
    if (std::ranges::count(family->networks(), network) > 0) return family;
  }
  return nullptr;
}

std::unique_ptr<SavedModel> OpenModel(const Path& folder) {
  const std::string network = ReadNetworkName(folder / kManifestFile);
  const ModelFamily* family = FindFamily(network);
  if (family == nullptr) FailUnknown(folder / kManifestFile, "/network/kind", network);
  return family->Open(folder);
}

}  // namespace rowhouse
