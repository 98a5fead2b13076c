#include "models/export/tagger.h"

#include <mutex>
#include <utility>

#include "models/export/tag_name.h"
#include "models/export/tag_ranker.h"
#include "models/export/text_model.h"

namespace rowhouse {

class Tagger::Impl {
 public:
  explicit Impl(const Path& path) : model_(OpenTextModel(path)) {}

  std::vector<Prediction> Tag(std::string_view text, size_t k, float threshold) {
    std::unique_ptr<Workspace> workspace = Borrow();
    const Example words = workspace->finder.Find(text);
    std::vector<Prediction> predictions;
    workspace->ranker.Rank({&words, 1}, {.k = k, .threshold = threshold},
                           [&](size_t /*text*/, auto best) {
                             for (const auto& [tag, cosine] : Reaching(threshold, best))
                               predictions.push_back({TagName(model_.names(), tag), cosine});
                           });
    const std::lock_guard lock(mutex_);
    idle_.push_back(std::move(workspace));
    return predictions;
  }

 private:
  // What one call needs to itself. It takes longer to make than a text takes to tag.
  struct Workspace {
    explicit Workspace(const InferenceModel& model) : finder(*model.names()), ranker(model) {}

    WordFinder finder;
    TagRanker ranker;
  };

  std::unique_ptr<Workspace> Borrow() {
    if (const std::lock_guard lock(mutex_); !idle_.empty()) {
      std::unique_ptr<Workspace> workspace = std::move(idle_.back());
      idle_.pop_back();
      return workspace;
    }
    return std::make_unique<Workspace>(model_);
  }

  const InferenceModel model_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Workspace>> idle_;
};

Tagger::Tagger(const std::filesystem::path& path) : impl_(std::make_shared<Impl>(path)) {}

std::vector<Tagger::Prediction> Tagger::Tag(std::string_view text, size_t k,
                                            float threshold) const {
  return impl_->Tag(text, k, threshold);
}

}  // namespace rowhouse
