#include "models/export/model_dir.h"

#include <algorithm>
#include <charconv>
#include <string>

#include "models/export/json_file.h"
#include "models/export/model_files.h"
#include "ps/base/fail.h"

namespace rowhouse {
namespace {

constexpr JsonFormat kCurrentFormat{"rowhouse-current", 1};
constexpr std::string_view kCurrentFile = "current.json";
constexpr std::string_view kEpochPrefix = "epoch_";

// False too where the path cannot be examined.
bool Exists(const Path& path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored);
}

}  // namespace

Path EpochFolder(const Path& model_dir, uint32_t epoch) {
  return model_dir / fmt::format("{}{}", kEpochPrefix, epoch);
}

std::optional<uint32_t> EpochOf(const Path& folder) {
  const std::string name = (folder / "").lexically_normal().parent_path().filename();
  if (!name.starts_with(kEpochPrefix)) return std::nullopt;
  uint32_t epoch = 0;
  std::from_chars(name.data() + kEpochPrefix.size(), name.data() + name.size(), epoch);
  // Not epoch_07 or epoch_7.old.
  if (epoch == 0 || EpochFolder({}, epoch) != name) return std::nullopt;
  return epoch;
}

void PublishCurrent(Disk& disk, const Path& model_dir, uint32_t epoch,
                    std::optional<uint32_t> every) {
  JsonFile json(kCurrentFormat);
  json.Set("/epoch", epoch);
  if (every) json.Set("/every", *every);
  PublishFile(disk, model_dir / kCurrentFile, json.Serialize());
}

std::vector<uint32_t> SavedEpochs(const Path& model_dir) {
  std::error_code error;
  const std::filesystem::directory_iterator entries(model_dir, error);
  if (error) {
    Fail<InputError>("{}: cannot open the folder: {}; check $model_dir", model_dir.string(),
                     error.message());
  }
  std::vector<uint32_t> epochs;
  for (const auto& entry : entries) {
    if (const std::optional<uint32_t> epoch = EpochOf(entry.path())) epochs.push_back(*epoch);
  }
  std::ranges::sort(epochs);
  return epochs;
}

std::vector<uint32_t> EpochsOfLatestRun(const Path& model_dir) {
  std::vector<uint32_t> epochs = SavedEpochs(model_dir);
  if (!Exists(model_dir / kCurrentFile)) return epochs;
  const JsonFile json(kCurrentFormat, model_dir / kCurrentFile);
  if (!json.Has("/every")) return epochs;
  const uint64_t current = json.Number("/epoch");
  const uint64_t every = json.Number("/every");
  std::erase_if(epochs, [&](uint32_t epoch) {
    return epoch > current || (epoch < current && (every == 0 || epoch % every != 0));
  });
  return epochs;
}

bool IsModel(const Path& folder) { return Exists(folder / kManifestFile); }

Path ResolveModel(const Path& folder) {
  if (IsModel(folder)) return folder;
  if (Exists(folder / kCurrentFile)) {
    const uint32_t epoch = JsonFile(kCurrentFormat, folder / kCurrentFile).Number("/epoch");
    Path current = EpochFolder(folder, epoch);
    if (Exists(current)) return current;
    Fail<InputError>("{}: names {}, which is gone; give an epoch's folder as $model_dir",
                     (folder / kCurrentFile).string(), current.string());
  }
  const std::vector<uint32_t> epochs = SavedEpochs(folder);
  if (epochs.empty()) {
    Fail<InputError>("{}: has neither {} nor {}; give a folder that `rowhouse train` saved",
                     folder.string(), kManifestFile, kCurrentFile);
  }
  Fail<InputError>("{}: has no {}; choose an epoch, as in $model_dir={}", folder.string(),
                   kCurrentFile, EpochFolder(folder, epochs.back()).string());
}

}  // namespace rowhouse
