#ifndef WORKER_DATA_TAG_WARNINGS_H_
#define WORKER_DATA_TAG_WARNINGS_H_

#include "models/text/vocabulary.h"
#include "ps/base/disk.h"

namespace rowhouse {

// Logs signs that the tags of `input` were misread: one tag spelt in two ways, or several tags
// taken for one.
void WarnOfSuspectTags(const Path& input, const Vocabulary& tags);

}  // namespace rowhouse

#endif  // WORKER_DATA_TAG_WARNINGS_H_
