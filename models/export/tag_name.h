#ifndef MODELS_EXPORT_TAG_NAME_H_
#define MODELS_EXPORT_TAG_NAME_H_

#include <cstdint>
#include <string>

#include "models/export/text_model.h"
#include "models/text/text_names.h"

namespace rowhouse {

// A tag as people are shown it: its bare name, or its id if `names` is null.
inline std::string TagName(const TextNames* names, uint32_t tag) {
  return names == nullptr ? std::to_string(tag) : std::string(BareTag(names->tags.Name(tag)));
}

}  // namespace rowhouse

#endif  // MODELS_EXPORT_TAG_NAME_H_
