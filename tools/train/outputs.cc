#include "tools/train/outputs.h"

#include <fmt/format.h>
#include <glog/logging.h>

#include "models/export/model_dir.h"
#include "ps/base/fail.h"

namespace rowhouse {
namespace {

std::string ShowBytes(double bytes) {
  return bytes < 1e9 ? fmt::format("{:.1f} MB", bytes / 1e6)
                     : fmt::format("{:.1f} GB", bytes / 1e9);
}

// Room for only some epochs is no error: they may replace earlier ones, or be removed as they come.
void CheckRoom(const Path& folder, const Subject& subject, uint64_t wanted) {
  std::error_code error;
  const std::filesystem::space_info space = std::filesystem::space(folder, error);
  // Some network file systems give no figures.
  if (error || space.capacity == 0) return;
  const uint64_t bytes = subject.SavedBytes();
  const uint64_t epochs = space.available / bytes;
  if (epochs >= wanted) return;
  const std::string problem = fmt::format(
      "{}: a model of {} takes {}, and {} is free", folder.string(), subject.DescribeSizes(),
      ShowBytes(static_cast<double>(bytes)), ShowBytes(static_cast<double>(space.available)));
  if (epochs == 0)
    Fail<InputError>("{}; check those sizes, or choose another --model_dir", problem);
  LOG(WARNING) << fmt::format("{}: room for {} of the {} epochs", problem, epochs, wanted);
}

}  // namespace

void CheckOutputs(const TrainOptions& options, bool saves) {
  if (saves) {
    SystemDisk().MakeFolder(options.model_dir);
    CheckWritable(SystemDisk(), EpochFolder(options.model_dir, 1));
  }
  if (!options.summary.empty()) CheckWritable(SystemDisk(), options.summary);
}

void CheckModelFolder(const Path& folder, const Subject& subject, uint32_t last,
                      const std::function<bool(uint32_t)>& saves) {
  uint64_t wanted = 0;
  for (uint32_t epoch = 1; epoch <= last; ++epoch) wanted += saves(epoch) ? 1 : 0;
  CheckRoom(folder, subject, wanted);
  std::vector<uint32_t> earlier = SavedEpochs(folder);
  std::erase_if(earlier, [&](uint32_t epoch) { return epoch <= last && saves(epoch); });
  if (earlier.empty()) return;
  LOG(WARNING) << fmt::format("{}: epoch {} will stay, from an earlier run", folder.string(),
                              fmt::join(earlier, ", "));
}

}  // namespace rowhouse
