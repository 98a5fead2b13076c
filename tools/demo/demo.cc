#include "tools/demo/demo.h"

#include <cstdio>

#include "models/export/model_dir.h"
#include "models/export/tag_ranker.h"
#include "ps/base/clock.h"
#include "ps/base/fail.h"
#include "ps/base/random.h"
#include "ps/base/scratch_folder.h"
#include "tools/demo/wordnet.h"
#include "tools/launch/job_summary.h"
#include "tools/launch/local_job.h"

namespace rowhouse {
namespace {

constexpr size_t kHeldOut = 10'000;
constexpr size_t kShown = 8;
constexpr int kServers = 2;
constexpr int kTrainers = 2;

std::string PathFlag(std::string_view name, const Path& path) {
  return fmt::format("--{}={}", name, path.string());
}

void Announce(std::string_view stage) {
  fmt::print("{}\n", stage);
  std::fflush(stdout);
}

// Returns the accuracy on the test data.
double Train(std::span<const Gloss> train, std::span<const Gloss> test,
             const ScratchFolder& scratch) {
  WriteFile(SystemDisk(), scratch / "train.csv", ToCsv(train));
  WriteFile(SystemDisk(), scratch / "test.csv", ToCsv(test));
  const LocalJob job = {.pservers = kServers,
                        .trainers = kTrainers,
                        .train_flags = {PathFlag("input", scratch / "train.csv"),
                                        PathFlag("test_input", scratch / "test.csv"),
                                        PathFlag("model_dir", scratch / "model")},
                        .shows_log = false,
                        .summary = scratch / "summary.json"};
  RunLocalJob(job);
  return FinalAccuracy(job.summary);
}

std::string Shorten(const std::string& text) {
  constexpr size_t kLongest = 56;
  if (text.size() <= kLongest) return text;
  return text.substr(0, text.rfind(' ', kLongest - 4)) + " ...";
}

void PrintTagged(std::span<const Gloss> glosses, const InferenceModel& model) {
  const TextNames& names = *model.names();
  WordFinder finder(names);
  Batch texts;
  for (const Gloss& gloss : glosses) texts.Add(finder.Find(gloss.text));
  constexpr std::string_view kRow = "  {:20} {:20} {}\n";
  fmt::print(kRow, "Predicted", "WordNet's", "Gloss");
  TagRanker(model).Rank(texts.examples(), {}, [&](size_t i, std::span<const ScoredTag> best) {
    fmt::print(kRow, best.empty() ? "" : names.tags.Name(best.front().tag), glosses[i].category,
               Shorten(glosses[i].text));
  });
}

}  // namespace

void RunDemo() {
  const Time start = SystemClock().Now();
  std::vector<Gloss> glosses = ReadGlosses(WordNetFolder());
  if (glosses.size() <= kHeldOut) {
    Fail<InputError>("{}: only {} glosses; install wordnet-base again", WordNetFolder().string(),
                     glosses.size());
  }
  Random(1).Shuffle(glosses);
  const auto test = std::span(glosses).first(kHeldOut);
  const auto train = std::span(glosses).subspan(kHeldOut);

  const ScratchFolder scratch;
  Announce(fmt::format("Training on {} of WordNet's glosses, with {} servers and {} trainers",
                       train.size(), kServers, kTrainers));
  const double accuracy = Train(train, test, scratch);

  const InferenceModel model(ResolveModel(scratch / "model"));
  fmt::print("\nHeld-out accuracy: {:.1f}% over {} tags, after {:.0f} s\n\n", 100 * accuracy,
             model.config().tags, ToSeconds(SystemClock().Now() - start));
  PrintTagged(test.first(kShown), model);
  fmt::print("\nTo train on your own text, run `rowhouse train --input=FILE --model_dir=DIR`.\n");
}

}  // namespace rowhouse
