#ifndef TOOLS_PREDICTOR_MODEL_WATCHER_H_
#define TOOLS_PREDICTOR_MODEL_WATCHER_H_

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "tools/predictor/json_predictor.h"

namespace rowhouse {

// Keeps the newest model of a folder that can be opened. It looks for another on a thread of its
// own, so that no request waits while one is read.
class ModelWatcher {
 public:
  // Throws InputError if there is none to begin with.
  ModelWatcher(Path model_dir, const AnswerOptions& usual);

  // Only one thread may ask it for answers.
  std::shared_ptr<JsonPredictor> Current() const;

  uint64_t loaded() const { return loaded_; }
  uint64_t refused() const { return refused_; }

 private:
  void Watch(const std::stop_token& stop);
  void Load();

  const Path model_dir_;
  const AnswerOptions usual_;
  // Of the files when they were last tried.
  std::string stamp_;
  mutable std::mutex mutex_;
  std::shared_ptr<JsonPredictor> current_;
  std::atomic<uint64_t> loaded_ = 0;
  std::atomic<uint64_t> refused_ = 0;
  std::jthread thread_;
};

}  // namespace rowhouse

#endif  // TOOLS_PREDICTOR_MODEL_WATCHER_H_
