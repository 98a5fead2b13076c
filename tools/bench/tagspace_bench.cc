// Times TagSpace's Prepare and Run at the default sizes, for each instruction set of this machine.
#include <benchmark/benchmark.h>
#include <fmt/format.h>
#include <hwy/targets.h>

#include <vector>

#include "models/tagspace/tagspace.h"
#include "models/text/id_lists.h"
#include "ps/base/random.h"

namespace rowhouse {
namespace {

constexpr size_t kExamples = 2000;

// Texts of 20 to 50 words, as news summaries are.
std::vector<Example> RandomExamples(const TagSpaceConfig& config, IdLists& ids) {
  Random random(1);
  for (size_t i = 0; i < kExamples; ++i) {
    ids.Push(random.Below(config.tags));
    for (size_t left = 20 + random.Below(31); left > 0; --left)
      ids.Push(random.Below(config.words));
    ids.EndList();
  }
  std::vector<Example> examples(kExamples);
  for (size_t i = 0; i < kExamples; ++i) examples[i] = {ids[i].first(1), ids[i].subspan(1), i};
  return examples;
}

Floats RandomTable(const TableSpec& spec) {
  Random random(HashBytes(spec.name));
  Floats values(spec.rows * spec.width);
  for (float& value : values) value = random.Around(spec.initializer.spread);
  return values;
}

// With two tags and no margin, half of the examples go backward too; in training, fewer do.
void TrainingStep(benchmark::State& state, int64_t target) {
  hwy::SetSupportedTargetsForTest(target);
  const TagSpace model({.words = 10000, .tags = 2, .margin = 0}, {}, 1);
  IdLists ids;
  const std::vector<Example> examples = RandomExamples(model.config(), ids);
  std::vector<Floats> tables;
  for (const TableSpec& spec : model.Tables()) tables.push_back(RandomTable(spec));
  std::vector<std::vector<const float*>> rows(tables.size());
  std::vector<TableView> views(tables.size());
  std::vector<Gradient> gradients(tables.size());
  const auto computation = model.NewComputation();
  const size_t batch = state.range(0);
  Score score;
  while (state.KeepRunningBatch(state.range(0))) {
    computation->Prepare(std::span(examples).subspan(score.examples % kExamples, batch));
    for (size_t table = 0; table < tables.size(); ++table) {
      rows[table].clear();
      for (const Key key : computation->Keys(table)) {
        rows[table].push_back(&tables[table][key * model.config().emb_dim]);
      }
      views[table] = {tables[table], rows[table]};
    }
    score += computation->Run(views, gradients);
  }
  state.counters["backward"] =
      1 - static_cast<double>(score.correct) / static_cast<double>(score.examples);
}

}  // namespace
}  // namespace rowhouse

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    const std::string name = fmt::format("example/{}", hwy::TargetName(target));
    benchmark::RegisterBenchmark(name.c_str(), rowhouse::TrainingStep, target)
        ->ArgName("batch")
        ->Arg(5)
        ->Arg(500)
        ->Unit(benchmark::kMicrosecond);
  }
  benchmark::RunSpecifiedBenchmarks();
}
