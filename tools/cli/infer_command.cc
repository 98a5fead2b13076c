#include <fmt/format.h>

#include <cstdio>
#include <optional>
#include <vector>

#include "models/export/decisions.h"
#include "models/export/evaluation.h"
#include "models/export/evaluation_report.h"
#include "models/export/model_dir.h"
#include "models/export/model_files.h"
#include "models/families.h"
#include "models/nn/architecture.h"
#include "ps/base/fail.h"
#include "tools/cli/commands.h"
#include "tools/cli/flag_groups.h"
#include "worker/data/click/click_data.h"
#include "worker/data/dataset.h"
#include "worker/data/input_files.h"
#include "worker/data/numbers.h"
#include "worker/job/resolve.h"

namespace rowhouse {
namespace {

struct Epoch {
  uint32_t number;
  Path folder;
};

void CheckInferFlags(const CommandFlags& flags) {
  if (!flags.test_dir->empty() + !flags.test_input->empty() + !flags.data_dir->empty() != 1) {
    Fail<InputError>(
        "give either --test_dir, for id files, or --test_input, for labelled text or clicks, or "
        "--data_dir, for images or numbers");
  }
  if (!flags.data_dir->empty()) {
    flags.every.RefuseIfGiven(
        {"input_format", "text_column", "tag_separator", "label_prefix", "vocab_tag_path"},
        "is for text, not --data_dir");
  }
  if (!flags.threshold.given()) flags.probabilities.RefuseIfGiven("it goes with --threshold");
  if (*flags.last_index != 0 && *flags.last_index < *flags.start_index) {
    flags.last_index.Refuse(fmt::format("must be at least --start_index, {}", *flags.start_index));
  }
}

std::vector<Epoch> ChosenEpochs(const CommandFlags& flags, const Path& model_dir) {
  if (IsModel(model_dir)) {
    return {{EpochOf(std::filesystem::absolute(model_dir)).value_or(0), model_dir}};
  }
  const std::vector<uint32_t> saved = EpochsOfLatestRun(model_dir);
  if (saved.empty()) {
    Fail<InputError>("{}: has no saved epoch; give a folder that `rowhouse train` saved",
                     model_dir.string());
  }
  std::vector<Epoch> chosen;
  for (const uint32_t epoch : saved) {
    if (epoch >= *flags.start_index && (*flags.last_index == 0 || epoch <= *flags.last_index)) {
      chosen.push_back({epoch, EpochFolder(model_dir, epoch)});
    }
  }
  if (chosen.empty()) {
    Fail<InputError>("{}: has no epoch from --start_index to --last_index; it has {} to {}",
                     model_dir.string(), saved.front(), saved.back());
  }
  return chosen;
}

// The model knows its own count, so the benchmark's flag is only a check that the data is its own.
void CheckTagCount(const CommandFlags& flags, const SavedModel& model, const Path& folder) {
  const uint32_t tags = ReadVocabularySize(*flags.vocab_tag_path);
  if (tags != model.shape().tags) {
    Fail<InputError>("{}: says {} tags, but {} has {}; give the files that it was trained with",
                     *flags.vocab_tag_path, tags, folder.string(), model.shape().tags);
  }
}

void ScanText(const CommandFlags& flags, const SavedModel& model, const Path& folder,
              const ExampleVisitor& visit) {
  const DataShape shape = model.shape();
  if (const auto columns = model.columns()) {
    flags.every.RefuseIfGiven(
        {"test_dir", "text_column", "tag_separator", "label_prefix", "vocab_tag_path"},
        "is for text, and this model takes a click log, from --test_input");
    return ScanClicks(*flags.test_input, ClickOptionsOf(flags).format, *columns, visit);
  }
  if (shape.input) {
    Fail<InputError>("{}: the model takes numbers, not text; give its test data with --data_dir",
                     folder.string());
  }
  if (flags.vocab_tag_path.given()) CheckTagCount(flags, model, folder);
  if (!flags.test_dir->empty()) {
    ScanIdFiles(*flags.test_dir, {folder, shape.words, shape.tags, model.names()}, visit);
  } else if (model.names() != nullptr) {
    TextFormat format = TextFormatOf(flags);
    format.keeps_untagged = true;
    ScanTextFiles(*flags.test_input, format, *model.names(), visit);
  } else {
    Fail<InputError>("{}: the model knows ids but no words; give id files with --test_dir",
                     folder.string());
  }
}

// `data` is loaded for the first epoch, and kept for the others.
void ScanNumbers(const CommandFlags& flags, const SavedModel& model, const Path& folder,
                 std::optional<Dataset>& data, const ExampleVisitor& visit) {
  const std::optional<InputShape> input = model.shape().input;
  if (model.columns())
    flags.data_dir.Refuse("this model takes a click log; give it with --test_input");
  if (!input) {
    Fail<InputError>(
        "{}: the network {} takes text, not numbers; give a model that was trained with --data_dir",
        (folder / kManifestFile).string(), ReadNetworkName(folder / kManifestFile));
  }
  if (!data) {
    data = LoadNumbers({.data_dir = *flags.data_dir,
                        .test_only = true,
                        .tag_column = TextFormatOf(flags).tag_column});
  }
  if (!data->test)
    Fail<InputError>("{}: has no test rows; name the test files test* or t10k*", *flags.data_dir);
  if (data->input != input) {
    Fail<InputError>(
        "{}: an example is {}, but {} takes {}; give data like those it was trained on",
        *flags.data_dir, ShowShape(*data->input), folder.string(), ShowShape(*input));
  }
  data->test->Scan(visit);
}

std::string ScoreEpoch(const CommandFlags& flags, const Epoch& epoch,
                       std::optional<Dataset>& numbers) {
  const std::unique_ptr<SavedModel> model = OpenModel(epoch.folder);
  std::optional<Decisions> decisions;
  if (flags.threshold.given())
    decisions.emplace(*model, flags.RankingFor(*model, /*takes_all=*/true));
  const auto scan = [&](const ExampleVisitor& rank) {
    const auto visit = [&](const Example& example) {
      if (decisions) decisions->Add(example);
      // A row to which no tag applies has no right ranking.
      if (!example.tags.empty()) rank(example);
    };
    flags.data_dir->empty() ? ScanText(flags, *model, epoch.folder, visit)
                            : ScanNumbers(flags, *model, epoch.folder, numbers, visit);
  };
  const bool all_scores = flags.k.given() || *flags.json;
  const Scores scores = model->Evaluate(scan, flags.MostTags(), /*ranks=*/all_scores);
  std::optional<Decided> decided;
  if (decisions) decided = {decisions->ranking(), decisions->Result()};
  if (*flags.json)
    return ScoresAsJson(epoch.number, scores, model->names(), *flags.per_tag, decided) + '\n';
  std::string text = fmt::format("epoch:{}\tacc:{:.6f}", epoch.number, scores.PrecisionAtOne());
  if (scores.clicks) text += '\t' + ClickScoresAsFields(*scores.clicks);
  if (all_scores) text += '\t' + ScoresAsFields(scores);
  if (decided) text += '\t' + DecisionsAsFields(*decided);
  return text + '\n' +
         (*flags.per_tag ? TagTable(decided ? decided->scores : scores, model->names()) : "");
}

void Infer(CommandFlags& flags, const Operands& /*operands*/) {
  if (*flags.use_cuda) flags.use_cuda.Refuse("only training uses a GPU; leave the flag out");
  CheckInferFlags(flags);
  const std::vector<Epoch> epochs = ChosenEpochs(flags, *flags.model_dir);
  if (const auto pipe = FindPipe(*flags.test_dir + *flags.test_input); pipe && epochs.size() > 1) {
    Fail<InputError>(
        "{}: a pipe can be read for one epoch only; save it to a file, or give "
        "--start_index={}",
        pipe->string(), epochs.back().number);
  }
  std::optional<Dataset> numbers;
  for (const Epoch& epoch : epochs) {
    fmt::print("{}", ScoreEpoch(flags, epoch, numbers));
    std::fflush(stdout);
  }
}

}  // namespace

Command InferCommand() {
  return {.name = "infer",
          .summary = "Score each saved epoch on test data",
          .usage = "--model_dir=DIR (--test_dir=DIR | --test_input=PATH | --data_dir=DIR) [FLAGS]",
          .example = "--model_dir=model_ --test_dir=test_data --start_index=5",
          .flags = AllOf(
              {{"model_dir", "test_dir", "test_input", "data_dir"},
               {"start_index", "last_index", "k", "threshold", "probabilities", "per_tag", "json"},
               UntaggedTextFlags(),
               {"tag_column", "tag_separator", "label_prefix"},
               {"vocab_tag_path", "batch_size", "use_cuda"}}),
          .run = Infer};
}

}  // namespace rowhouse
