// A model's word and tag vectors in word2vec's text format. See docs/export.md.
#ifndef MODELS_EXPORT_VEC_H_
#define MODELS_EXPORT_VEC_H_

#include "models/export/inference_model.h"
#include "ps/base/disk.h"

namespace rowhouse {

// A reader sees the old file or the whole new one.
void PublishVec(Disk& disk, const Path& file, const InferenceModel& model);

}  // namespace rowhouse

#endif  // MODELS_EXPORT_VEC_H_
