#include "worker/job/outputs.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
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
void CheckRoom(const Path& folder, const JobModel& model, uint64_t wanted) {
  std::error_code error;
  const std::filesystem::space_info space = std::filesystem::space(folder, error);
  // Some network file systems give no figures.
  if (error || space.capacity == 0) return;
  const uint64_t bytes = model.SavedBytes();
  const uint64_t epochs = space.available / bytes;
  if (epochs >= wanted) return;
  const std::string problem = fmt::format(
      "{}: a model of {} takes {}, and {} is free", folder.string(), model.sizes(),
      ShowBytes(static_cast<double>(bytes)), ShowBytes(static_cast<double>(space.available)));
  if (epochs == 0) Fail<InputError>("{}; check those sizes, or choose another $model_dir", problem);
  LOG(WARNING) << fmt::format("{}: room for {} of the {} epochs", problem, epochs, wanted);
}

}  // namespace

void CheckOutputs(const JobPlan& plan, bool saves) {
  if (saves) {
    if (IsModel(plan.model_dir))
      plan.config->model_dir.Refuse(
          "that is itself a model, which would hide the new epochs; give another folder");
    SystemDisk().MakeFolder(plan.model_dir);
    CheckWritable(SystemDisk(), EpochFolder(plan.model_dir, 1));
  }
  if (plan.summary.empty()) return;
  CheckOutputFile(plan.config->summary);
  CheckWritable(SystemDisk(), plan.summary);
}

void CheckOutputFile(const AnyOption& option) {
  std::error_code ignored;
  const auto status = std::filesystem::symlink_status(option.text(), ignored);
  if (exists(status) && !is_regular_file(status))
    option.Refuse("a folder, link or device is there; name an ordinary file");
}

void CheckModelFolder(const Path& folder, const JobModel& model, uint32_t last,
                      const std::function<bool(uint32_t)>& saves) {
  uint64_t wanted = 0;
  for (uint32_t epoch = 1; epoch <= last; ++epoch) wanted += saves(epoch) ? 1 : 0;
  CheckRoom(folder, model, wanted);
  std::vector<uint32_t> earlier = SavedEpochs(folder);
  std::erase_if(earlier, [&](uint32_t epoch) { return epoch <= last && saves(epoch); });
  if (earlier.empty()) return;
  LOG(WARNING) << fmt::format("{}: epoch {} will stay, from an earlier run", folder.string(),
                              fmt::join(earlier, ", "));
}

}  // namespace rowhouse
