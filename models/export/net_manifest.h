// The model.json of a network for images or numbers.
#ifndef MODELS_EXPORT_NET_MANIFEST_H_
#define MODELS_EXPORT_NET_MANIFEST_H_

#include <string>
#include <string_view>

#include "models/export/model_files.h"
#include "models/nn/config.h"
#include "ps/base/disk.h"

namespace rowhouse {

struct NetManifest {
  NetConfig config{};
  FileDigest weights{};

  std::string Serialize() const;

  // Throws InputError, also for another family's. The config that it returns is valid.
  static NetManifest Read(const Path& file);
};

// As model.json and `rowhouse inspect` spell it.
std::string_view ValueName(InputShape::Value value);

}  // namespace rowhouse

#endif  // MODELS_EXPORT_NET_MANIFEST_H_
