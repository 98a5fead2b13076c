#include "worker/threads/split_model.h"

#include <algorithm>

#include "ps/table/key_set.h"
#include "ps/table/vector_math.h"

namespace rowhouse {
namespace {

// One thread's examples. Its vectors have an item for each table.
struct Part {
  explicit Part(const Model& model)
      : computation(model.NewComputation()),
        indices(model.Tables().size()),
        rows(indices.size()),
        views(indices.size()),
        gradients(indices.size()) {}

  void Run(std::span<const TableView> parameters) {
    for (size_t t = 0; t < views.size(); ++t) {
      rows[t].clear();
      for (const uint32_t index : indices[t]) rows[t].push_back(parameters[t].rows[index]);
      views[t] = {parameters[t].dense, rows[t]};
    }
    score = computation->Run(views, gradients);
  }

  std::unique_ptr<Computation> computation;
  // Of the batch.
  float share = 0;
  // Where its keys are among those of the whole batch.
  std::vector<std::vector<uint32_t>> indices;
  std::vector<std::vector<const float*>> rows;
  std::vector<TableView> views;
  std::vector<Gradient> gradients;
  Score score;
};

class SplitComputation final : public Computation {
 public:
  SplitComputation(const Model& model, Workers& workers)
      : tables_(model.Tables()), workers_(workers), keys_(tables_.size()) {
    while (all_parts_.size() < workers.size()) all_parts_.emplace_back(model);
  }

  void Prepare(std::span<const Example> batch) override {
    const size_t count =
        std::clamp<size_t>(batch.size() / SplitModel::kLeastPart, 1, workers_.size());
    parts_ = std::span(all_parts_).first(count);
    ForEachPart([&](Part& part, Share share) {
      const size_t first = share.Begin(batch.size());
      const size_t size = share.End(batch.size()) - first;
      part.share = static_cast<float>(size) / static_cast<float>(batch.size());
      part.computation->Prepare(batch.subspan(first, size));
    });
    if (count == 1) return;
    for (size_t t = 0; t < tables_.size(); ++t) {
      if (tables_[t].kind == TableKind::kSparse) JoinKeys(t);
    }
  }

  std::span<const Key> Keys(size_t table) const override {
    return parts_.size() == 1 ? parts_[0].computation->Keys(table) : keys_[table].keys();
  }

  Score Run(std::span<const TableView> parameters, std::span<Gradient> gradients) override {
    if (parts_.size() == 1) return parts_[0].computation->Run(parameters, gradients);
    ForEachPart([&](Part& part, Share /*share*/) { part.Run(parameters); });
    for (size_t t = 0; t < tables_.size(); ++t) JoinGradients(t, gradients[t]);
    Score score;
    for (const Part& part : parts_) score += part.score;
    return score;
  }

 private:
  void ForEachPart(const std::function<void(Part&, Share)>& work) {
    if (parts_.size() == 1) return work(parts_[0], {});
    workers_.RunOnAll([&](Share share) {
      if (share.index < parts_.size()) work(parts_[share.index], {share.index, parts_.size()});
    });
  }

  static void Number(std::span<const Key> keys, KeySet& set, std::vector<uint32_t>& indices) {
    indices.clear();
    for (const Key key : keys) indices.push_back(set.Add(key));
  }

  void JoinKeys(size_t table) {
    size_t most = 0;
    for (const Part& part : parts_) most += part.computation->Keys(table).size();
    keys_[table].Reset(most);
    for (Part& part : parts_)
      Number(part.computation->Keys(table), keys_[table], part.indices[table]);
  }

  void JoinGradients(size_t table, Gradient& mean) {
    const size_t width = tables_[table].width;
    pushed_.Reset(keys_[table].size());
    mean.values.clear();
    for (const Part& part : parts_) {
      const auto& [keys, values] = part.gradients[table];
      if (values.empty()) continue;
      if (keys.empty()) {
        mean.values.resize(values.size(), 0.0F);
        Accumulate(part.share, values, mean.values.data());
      } else {
        Number(keys, pushed_, indices_);
        mean.values.resize(pushed_.size() * width, 0.0F);
        AccumulateRows(part.share, values.data(), width, indices_, mean.values.data());
      }
    }
    mean.keys.assign(pushed_.keys().begin(), pushed_.keys().end());
  }

  const std::vector<TableSpec>& tables_;
  Workers& workers_;
  std::vector<Part> all_parts_;
  // Those that the batch needs.
  std::span<Part> parts_;
  std::vector<KeySet> keys_;
  KeySet pushed_;
  std::vector<uint32_t> indices_;
};

}  // namespace

std::unique_ptr<Computation> SplitModel::NewComputation() const {
  if (workers_.size() == 1) return whole_.NewComputation();
  return std::make_unique<SplitComputation>(whole_, workers_);
}

}  // namespace rowhouse
