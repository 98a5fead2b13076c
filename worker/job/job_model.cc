#include "worker/job/job_model.h"

#include <glog/logging.h>

#include "models/export/evaluation.h"
#include "models/shortcuts.h"
#include "ps/base/scratch_folder.h"
#include "worker/federated/whole_model.h"
#include "worker/save_model.h"
#include "worker/strategy/whole_tables.h"
#include "worker/threads/split_model.h"

namespace rowhouse {
namespace {

std::string DescribeSizes(const JobPlan& plan, const ModelSpec& spec) {
  const DataShape& shape = spec.shape;
  if (spec.columns) return fmt::format("{} columns", spec.columns->fields());
  if (shape.input)
    return fmt::format("{} inputs and {} classes", shape.input->values(), shape.tags);
  const auto* ids = std::get_if<IdOptions>(&plan.data);
  const auto from = [&](Path IdOptions::*file) {
    return ids != nullptr ? fmt::format(" ({})", (ids->*file).native()) : "";
  };
  std::string sizes =
      fmt::format("{} words{} and {} tags{}", shape.words, from(&IdOptions::vocab_text_path),
                  shape.tags, from(&IdOptions::vocab_tag_path));
  for (const char* joint = " at"; const auto& [name, value] : plan.settings) {
    if (name.ends_with("_dim")) sizes += Spell("{} ${}={}", std::exchange(joint, ""), name, value);
  }
  return sizes;
}

TestScores TestInPlace(Computation& computation, Tests& tests, std::span<const TableView> weights,
                       const RowCache& rows) {
  constexpr size_t kBatch = 100;
  Batch batch;
  Score total;
  rows.Scan([&](const Example& example) {
    batch.Add(example);
    const size_t waiting = batch.examples().size();
    if (waiting < kBatch && total.examples + waiting < rows.rows()) return;
    computation.Prepare(batch.examples());
    total += tests.Test(weights);
    batch.Clear();
  });
  const auto examples = static_cast<double>(total.examples);
  return {static_cast<double>(total.correct) / examples, total.loss / examples};
}

}  // namespace

JobModel::JobModel(const JobPlan& plan, const DataShape& shape, const Dataset* data)
    : family_(*plan.family),
      origin_(plan.origin),
      spec_(plan.SpecFor(shape, data)),
      sizes_(DescribeSizes(plan, spec_)) {
  models_.push_back(family_.Build(spec_));
  // Clipping must see each example, which parts of a batch would hide.
  if (plan.threads > 1 && !plan.races() && !plan.privacy.enabled() && !plan.traits.mixes_examples)
    models_.push_back(std::make_unique<SplitModel>(model(), plan.threads));
  if (plan.hides_rows()) models_.push_back(std::make_unique<WholeModel>(model()));
}

Task JobModel::Save(Store& store, std::span<const TableSpec> tables, Path folder) const {
  const std::unique_ptr<ModelSink> sink = family_.NewSink(spec_, folder);
  co_await SaveModel(store, tables, *sink);
}

Task JobModel::Test(Store& store, std::span<const TableSpec> tables, Path saved,
                    const RowCache& rows, TestScores& scores) const {
  // A scheduler has no GPU to make a computation on.
  const std::unique_ptr<Computation> computation =
      spec_.gpus == 0 ? models_.front()->NewComputation() : nullptr;
  if (auto* tests = dynamic_cast<Tests*>(computation.get())) {
    Exchange exchange{.pulls = PullsOf(tables)};
    Transfer weights;
    co_await store.Run(exchange, weights);
    scores = TestInPlace(*computation, *tests, weights.views, rows);
    co_return;
  }
  std::optional<ScratchFolder> scratch;
  if (saved.empty()) {
    saved = scratch.emplace() / "model";
    co_await Save(store, tables, saved);
  }
  const auto scan = [&](const ExampleVisitor& visit) { rows.Scan(visit); };
  const Scores all = family_.Open(saved)->Evaluate(scan, 1, /*ranks=*/false);
  scores = {all.PrecisionAtOne(), all.clicks ? all.clicks->log_loss : NAN, all.clicks};
}

void OpenDevices(const JobPlan& plan) {
  if (plan.gpus == 0) return;
  const std::string names = plan.family->OpenGpus(plan.gpus);
  LOG(INFO) << "computing on " << names;
}

}  // namespace rowhouse
