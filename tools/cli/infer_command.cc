#include <fmt/core.h>

#include <cstdio>
#include <optional>
#include <vector>

#include "models/export/evaluation.h"
#include "models/export/evaluation_report.h"
#include "models/export/inference_model.h"
#include "models/export/model_dir.h"
#include "models/export/net_evaluation.h"
#include "ps/base/fail.h"
#include "tools/cli/commands.h"
#include "tools/cli/flags.h"
#include "tools/cli/shared_flags.h"
#include "tools/cli/text_flags.h"
#include "worker/data/dataset.h"
#include "worker/data/input_files.h"
#include "worker/data/numbers.h"

DEFINE_uint32(start_index, 1, "the first epoch to score");
DEFINE_uint32(last_index, 0, "the last epoch to score; 0 for the last that is saved");
DEFINE_bool(per_tag, false, "print a table of precision, recall and F1 for each tag");

namespace rowhouse {
namespace {

struct Epoch {
  uint32_t number;
  Path folder;
};

void CheckInferFlags() {
  if (!FLAGS_test_dir.empty() + !FLAGS_test_input.empty() + !FLAGS_data_dir.empty() != 1) {
    Fail<InputError>(
        "give either --test_dir, for id files, or --test_input, for labelled text, or --data_dir, "
        "for images or numbers");
  }
  if (!FLAGS_data_dir.empty()) {
    RefuseIfGiven({"input_format", "text_column", "tag_separator", "vocab_tag_path"},
                  "is for text, not --data_dir");
  }
  if (FLAGS_last_index != 0 && FLAGS_last_index < FLAGS_start_index) {
    RefuseFlag("last_index", fmt::format("must be at least --start_index, {}", FLAGS_start_index));
  }
}

std::vector<Epoch> ChosenEpochs(const Path& model_dir) {
  if (IsModel(model_dir)) {
    return {{EpochOf(std::filesystem::absolute(model_dir)).value_or(0), model_dir}};
  }
  const std::vector<uint32_t> saved = SavedEpochs(model_dir);
  if (saved.empty()) {
    Fail<InputError>("{}: has no saved epoch; give a folder that `rowhouse train` saved",
                     model_dir.string());
  }
  std::vector<Epoch> chosen;
  for (const uint32_t epoch : saved) {
    if (epoch >= FLAGS_start_index && (FLAGS_last_index == 0 || epoch <= FLAGS_last_index)) {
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
void CheckTagCount(const InferenceModel& model, const Path& folder) {
  const uint32_t tags = ReadVocabularySize(FLAGS_vocab_tag_path);
  if (tags != model.config().tags) {
    Fail<InputError>("{}: says {} tags, but {} has {}; give the files that it was trained with",
                     FLAGS_vocab_tag_path, tags, folder.string(), model.config().tags);
  }
}

Scores Evaluate(const InferenceModel& model, const Path& folder, bool ranks) {
  if (FlagGiven("vocab_tag_path")) CheckTagCount(model, folder);
  Evaluation evaluation(model, {.k = MostTagsFromFlags(), .ranks = ranks});
  const auto add = [&](const Example& example) { evaluation.Add(example); };
  if (!FLAGS_test_dir.empty()) {
    ScanIdFiles(FLAGS_test_dir, {folder, model.config().words, model.config().tags, model.names()},
                add);
  } else if (model.names() != nullptr) {
    ScanTextFiles(FLAGS_test_input, TextFormatFromFlags(), *model.names(), add);
  } else {
    Fail<InputError>("{}: the model knows ids but no words; give id files with --test_dir",
                     folder.string());
  }
  return evaluation.Result();
}

bool WantsAllScores() { return FlagGiven("k") || FLAGS_json; }

std::string Report(const Epoch& epoch, const Scores& scores, const TextNames* names) {
  if (FLAGS_json) return ScoresAsJson(epoch.number, scores, names, FLAGS_per_tag) + '\n';
  std::string text = fmt::format("epoch:{}\tacc:{:.6f}", epoch.number, scores.PrecisionAtOne());
  if (WantsAllScores()) text += '\t' + ScoresAsFields(scores);
  text += '\n';
  if (FLAGS_per_tag) text += TagTable(scores, names);
  return text;
}

std::string ReportOnText(const Epoch& epoch) {
  if (IsNet(epoch.folder)) {
    Fail<InputError>("{}: the model takes numbers, not text; give its test data with --data_dir",
                     epoch.folder.string());
  }
  const InferenceModel model(epoch.folder);
  return Report(epoch, Evaluate(model, epoch.folder, /*ranks=*/WantsAllScores()), model.names());
}

Dataset LoadTestNumbers() {
  Dataset data = LoadNumbers({.data_dir = FLAGS_data_dir,
                              .test_only = true,
                              .tag_column = TextFormatFromFlags().tag_column});
  if (!data.test) {
    Fail<InputError>("{}: has no test rows; name the test files test* or t10k*", FLAGS_data_dir);
  }
  return data;
}

// `data` is loaded for the first epoch, and kept for the others.
std::string ReportOnNumbers(const Epoch& epoch, std::optional<Dataset>& data) {
  const SavedNet net(epoch.folder);
  if (!data) data = LoadTestNumbers();
  if (*data->input != net.config().input) {
    Fail<InputError>(
        "{}: an example is {}, but {} takes {}; give data like those it was trained on",
        FLAGS_data_dir, ShowShape(*data->input), epoch.folder.string(),
        ShowShape(net.config().input));
  }
  NetEvaluation evaluation(net, MostTagsFromFlags());
  data->test->Scan([&](const Example& example) { evaluation.Add(example); });
  return Report(epoch, evaluation.Result(), /*names=*/nullptr);
}

void Infer(const Operands& /*operands*/) {
  if (FLAGS_use_cuda) RefuseFlag("use_cuda", "only training uses a GPU; leave the flag out");
  CheckInferFlags();
  const std::vector<Epoch> epochs = ChosenEpochs(FLAGS_model_dir);
  if (const auto pipe = FindPipe(FLAGS_test_dir + FLAGS_test_input); pipe && epochs.size() > 1) {
    Fail<InputError>(
        "{}: a pipe can be read for one epoch only; save it to a file, or give "
        "--start_index={}",
        pipe->string(), epochs.back().number);
  }
  std::optional<Dataset> numbers;
  for (const Epoch& epoch : epochs) {
    fmt::print("{}",
               FLAGS_data_dir.empty() ? ReportOnText(epoch) : ReportOnNumbers(epoch, numbers));
    std::fflush(stdout);
  }
}

}  // namespace

Command InferCommand() {
  return {.name = "infer",
          .summary = "Score each saved epoch on test data",
          .usage = "--model_dir=DIR (--test_dir=DIR | --test_input=PATH | --data_dir=DIR) [FLAGS]",
          .example = "--model_dir=model_ --test_dir=test_data --start_index=5",
          .flags = AllOf({{"model_dir", "test_dir", "test_input", "data_dir"},
                          {"start_index", "last_index", "k", "per_tag", "json"},
                          TextFormatFlags(),
                          {"vocab_tag_path", "batch_size", "use_cuda"}}),
          .run = Infer};
}

}  // namespace rowhouse
