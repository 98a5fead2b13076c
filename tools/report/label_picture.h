#ifndef TOOLS_REPORT_LABEL_PICTURE_H_
#define TOOLS_REPORT_LABEL_PICTURE_H_

#include <span>
#include <string>
#include <string_view>

#include "models/text/vocabulary.h"
#include "worker/data/row_cache.h"

namespace rowhouse {

// An SVG file with a bar for each client, stacked by its rows' first tags. Without `names` the tags
// are shown as numbers. Rare ones share a colour, and clients after the first 200 are left out.
std::string DrawLabels(std::span<const RowCache> parts, const Vocabulary* names,
                       std::string_view caption);

}  // namespace rowhouse

#endif  // TOOLS_REPORT_LABEL_PICTURE_H_
