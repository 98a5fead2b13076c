#include "tools/train/subject.h"

#include <fmt/core.h>

#include "models/export/evaluation.h"
#include "models/export/model_writer.h"
#include "models/export/saved_net.h"
#include "models/shortcuts.h"
#include "ps/base/scratch_folder.h"
#include "tools/train/devices.h"
#include "worker/federated/whole_model.h"
#include "worker/save_model.h"
#include "worker/strategy/whole_tables.h"
#include "worker/threads/split_model.h"

namespace rowhouse {
namespace {

class TextSubject final : public Subject {
 public:
  TextSubject(const TrainOptions& options, const TagSpaceConfig& config, const TextNames* names)
      : Subject(options, NewTagSpace(options, config)), config_(config), names_(names) {
    if (const auto* ids = std::get_if<IdOptions>(&options.data)) {
      words_source_ = fmt::format(" ({})", ids->vocab_text_path.string());
      tags_source_ = fmt::format(" ({})", ids->vocab_tag_path.string());
    }
  }

  uint64_t SavedBytes() const override { return WeightsBytes(config_); }
  std::string DescribeSizes() const override {
    return fmt::format("{} words{} and {} tags{} at --emb_dim={} --hid_dim={}", config_.words,
                       words_source_, config_.tags, tags_source_, config_.emb_dim, config_.hid_dim);
  }

  Task Save(Store& store, std::span<const TableSpec> tables, Path folder) const override {
    ModelWriter writer(SystemDisk(), folder, config_, names_);
    co_await SaveModel(store, tables, writer);
  }

  Task Test(Store& store, std::span<const TableSpec> tables, Path saved, const RowCache& rows,
            TestScores& scores) const override {
    std::optional<ScratchFolder> scratch;
    if (saved.empty()) {
      saved = scratch.emplace() / "model";
      co_await Save(store, tables, saved);
    }
    const InferenceModel model(saved);
    Evaluation evaluation(model);
    rows.Scan([&](const Example& example) { evaluation.Add(example); });
    scores.accuracy = evaluation.PrecisionAtOne();
  }

 private:
  TagSpaceConfig config_;
  const TextNames* names_;
  std::string words_source_;
  std::string tags_source_;
};

// Rows without a gradient may be passed over only where the tables are at hand, and nothing else
// would move those rows.
bool MayNameRows(const TrainOptions& options) {
  return options.federation && options.federation->prox_mu == 0 && options.threads == 1 &&
         options.optimizer.kind == OptimizerKind::kSgd && options.optimizer.weight_decay == 0;
}

// Otherwise any threads race, or each take a part of the batch.
bool NetUsesThreads(const TrainOptions& options) {
  return options.net && NormalisesBatches(*options.net);
}

Task PullWhole(Store& store, std::span<const TableSpec> tables, Transfer& transfer) {
  Exchange exchange{.pulls = PullsOf(tables)};
  co_await store.Run(exchange, transfer);
}

class NumberSubject final : public Subject {
 public:
  NumberSubject(const TrainOptions& options, const NetConfig& config)
      : Subject(options, std::make_unique<Net>(config, options.optimizer, options.trainer.seed,
                                               MayNameRows(options),
                                               NetUsesThreads(options) ? options.threads : 1)),
        config_(config) {}

  uint64_t SavedBytes() const override { return WeightsBytes(config_); }
  std::string DescribeSizes() const override {
    return fmt::format("{} inputs and {} classes", config_.input.values(), config_.classes);
  }

  Task Save(Store& store, std::span<const TableSpec> tables, Path folder) const override {
    Transfer weights;
    co_await PullWhole(store, tables, weights);
    SaveNet(SystemDisk(), folder, config_, weights.views);
  }

  Task Test(Store& store, std::span<const TableSpec> tables, Path /*saved*/, const RowCache& rows,
            TestScores& scores) const override {
    constexpr size_t kBatch = 100;
    Transfer weights;
    co_await PullWhole(store, tables, weights);
    const std::unique_ptr<Computation> computation = network().NewComputation();
    Batch batch;
    Score total;
    rows.Scan([&](const Example& example) {
      batch.Add(example);
      const size_t waiting = batch.examples().size();
      if (waiting < kBatch && total.examples + waiting < rows.rows()) return;
      computation->Prepare(batch.examples());
      total += dynamic_cast<Tests&>(*computation).Test(weights.views);
      batch.Clear();
    });
    const auto examples = static_cast<double>(total.examples);
    scores = {static_cast<double>(total.correct) / examples, total.loss / examples};
  }

 private:
  NetConfig config_;
};

}  // namespace

Subject::Subject(const TrainOptions& options, std::unique_ptr<Model> network) {
  models_.push_back(std::move(network));
  // Clipping must see each example, which parts of a batch would hide.
  if (options.threads > 1 && !options.races() && !options.privacy.enabled() &&
      !NetUsesThreads(options)) {
    models_.push_back(std::make_unique<SplitModel>(model(), options.threads));
  }
  if (options.hides_rows()) models_.push_back(std::make_unique<WholeModel>(model()));
}

std::unique_ptr<Subject> Subject::For(const TrainOptions& options, const DataShape& shape,
                                      const TextNames* names) {
  if (options.net) {
    return std::make_unique<NumberSubject>(
        options, NetConfig{*options.net, shape.input.value_or(InputShape()), shape.tags});
  }
  return std::make_unique<TextSubject>(options, options.NetworkFor(shape.words, shape.tags), names);
}

}  // namespace rowhouse
