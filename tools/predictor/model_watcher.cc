#include "tools/predictor/model_watcher.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <glog/logging.h>
#include <malloc.h>
#include <sys/stat.h>

#include <condition_variable>
#include <set>

#include "models/export/model_dir.h"
#include "ps/base/interrupt.h"

namespace rowhouse {
namespace {

constexpr std::chrono::milliseconds kLookEvery(200);

// Differs whenever another model is meant, or one of its files has been written.
std::string StampOf(const Path& model_dir) {
  try {
    std::set<std::string> files;
    for (const Path& file : std::filesystem::directory_iterator(ResolveModel(model_dir))) {
      struct stat status {};
      stat(file.c_str(), &status);
      files.insert(fmt::format("{} {} {} {}.{}", file.native(), status.st_ino, status.st_size,
                               status.st_ctim.tv_sec, status.st_ctim.tv_nsec));
    }
    return fmt::format("{}", fmt::join(files, "\n"));
  } catch (const std::exception& error) {
    return error.what();
  }
}

}  // namespace

ModelWatcher::ModelWatcher(Path model_dir, const AnswerOptions& usual)
    : model_dir_(std::move(model_dir)), usual_(usual), stamp_(StampOf(model_dir_)) {
  Load();
  thread_ = std::jthread([this](const std::stop_token& stop) { Watch(stop); });
}

std::shared_ptr<JsonPredictor> ModelWatcher::Current() const {
  const std::lock_guard lock(mutex_);
  return current_;
}

void ModelWatcher::Load() {
  auto other = std::make_shared<JsonPredictor>(ResolveModel(model_dir_), usual_);
  const std::lock_guard lock(mutex_);
  current_.swap(other);
  ++loaded_;
}

void ModelWatcher::Watch(const std::stop_token& stop) {
  std::mutex unshared;
  std::unique_lock lock(unshared);
  std::condition_variable_any stopped;
  while (!stopped.wait_for(lock, stop, kLookEvery, [&] { return stop.stop_requested(); })) {
    const std::string before = std::exchange(stamp_, StampOf(model_dir_));
    if (before == stamp_) continue;
    try {
      Load();
      LOG(INFO) << "now serving " << Current()->folder().native();
    } catch (const Interrupted&) {
      return;
    } catch (const std::exception& error) {
      // Files that are still being written will be tried again.
      if (StampOf(model_dir_) != stamp_) continue;
      LOG(WARNING) << "still serving the model that was read from " << Current()->folder().native()
                   << ": " << error.what();
      ++refused_;
    }
    // The process keeps freed memory, and a model may have been much of it.
    malloc_trim(0);
  }
}

}  // namespace rowhouse
