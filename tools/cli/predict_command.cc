#include <cstdio>

#include "models/click/family.h"
#include "models/export/model_dir.h"
#include "models/export/text_model.h"
#include "models/families.h"
#include "tools/cli/answer_printer.h"
#include "tools/cli/commands.h"
#include "tools/cli/flag_groups.h"
#include "tools/predictor/prediction_server.h"
#include "worker/data/click/click_data.h"
#include "worker/data/example_lines.h"
#include "worker/job/cluster.h"
#include "worker/job/resolve.h"

namespace rowhouse {
namespace {

// Explaining asks the model again, so it waits until the batch has been ranked.
void PrintExplained(SavedModel& model, std::span<const Example> batch, const Ranking& ranking,
                    AnswerPrinter& printer) {
  std::vector<std::vector<ScoredTag>> answers;
  model.Rank(batch, ranking, [&](size_t /*row*/, std::span<const ScoredTag> best) {
    best = Reaching(ranking.threshold, best);
    answers.emplace_back(best.begin(), best.end());
  });
  for (size_t row = 0; row < batch.size(); ++row)
    printer.PrintTags(answers[row], Explain(model, batch[row], answers[row]));
}

void CheckPredictFlags(const CommandFlags& flags, SavedModel& model, const Path& folder) {
  if (model.columns()) {
    return flags.every.RefuseIfGiven(
        {"text_column", "k", "threshold", "explain", "embed"},
        "is for tags, and this model gives one probability for each row");
  }
  model.shape().input
      ? flags.every.RefuseIfGiven(AllOf({UntaggedTextFlags(), {"explain"}}),
                                  "is for text, and this model takes lines of numbers")
      : CheckReadsText(model.names(), folder);
  if (!*flags.embed) return;
  flags.every.RefuseIfGiven({"k", "threshold", "probabilities", "explain"},
                            "is for tags, and --embed prints none");
  if (!model.Embed({}, {})) flags.embed.Refuse("this model makes no vectors");
}

Endpoint ListeningAddressOf(const CommandFlags& flags) {
  std::string text = *flags.listen;
  if (text.find(':') == std::string::npos) text.insert(0, ":");
  try {
    Endpoint address = Resolve(ParseEndpoint(text.starts_with(':') ? "127.0.0.1" + text : text));
    if (IsLoopback(address) || AllowsInsecure(flags)) return address;
  } catch (const InputError& error) {
    flags.listen.Refuse(error.what());
  }
  flags.listen.Refuse(
      "that is beyond loopback, where anyone who reaches the port could ask the model; behind a "
      "proxy or on a trusted network, give --allow_insecure");
}

void Listen(const CommandFlags& flags, const Operands& operands) {
  if (!operands.empty()) flags.listen.Refuse("a server reads no file; leave one of the two out");
  flags.every.RefuseIfGiven(AllOf({UntaggedTextFlags(), {"explain", "embed"}}),
                            "is not for --listen");
  ServePredictions(
      ListeningAddressOf(flags), *flags.model_dir,
      {.k = flags.k.given() ? std::optional(flags.MostTags()) : std::nullopt,
       .probabilities = *flags.probabilities,
       .threshold =
           *flags.threshold == "auto" ? std::nullopt : std::optional(std::stod(*flags.threshold))});
}

void Predict(CommandFlags& flags, const Operands& operands) {
  if (flags.listen.given()) return Listen(flags, operands);
  flags.allow_insecure.RefuseIfGiven("it goes with --listen");
  std::optional<Path> file;
  if (!operands.empty() && operands[0] != "-") file = operands[0];
  const Path folder = ResolveModel(*flags.model_dir);
  const std::unique_ptr<SavedModel> model = OpenModel(folder);
  CheckPredictFlags(flags, *model, folder);
  const Ranking ranking = flags.RankingFor(*model, /*takes_all=*/false);
  const std::shared_ptr<const ClickColumns> columns = model->columns();
  const auto input =
      columns ? OpenClickLines(file, ClickOptionsOf(flags).format, *columns)
              : ExampleLines::Open(file, model->shape(), model->names(), TextFormatOf(flags));
  AnswerPrinter printer(*model, *flags.json);
  Batch batch;
  const auto answer = [&] {
    if (columns) {
      model->Rank(batch.examples(), {.k = 2}, [&](size_t /*row*/, auto both) {
        printer.PrintProbability(PositiveProbability(both));
      });
    } else if (*flags.embed) {
      model->Embed(batch.examples(),
                   [&](size_t /*row*/, auto vector) { printer.PrintVector(vector); });
    } else if (*flags.explain) {
      PrintExplained(*model, batch.examples(), ranking, printer);
    } else {
      model->Rank(batch.examples(), ranking, [&](size_t row, auto best) {
        if (best.empty() && HasFeatures(batch.examples()[row])) input->Unanswered();
        printer.PrintTags(Reaching(ranking.threshold, best));
      });
    }
    batch.Clear();
  };
  while (const std::optional<Example> example = input->Next()) {
    batch.Add(*example);
    if (batch.examples().size() < input->batch_size() && input->RowWaiting()) continue;
    answer();
    // `main` reports a failed write.
    if (!input->RowWaiting() && std::fflush(stdout) != 0) return;
  }
  // What was waiting may have been no row, as the end of a JSON array is not.
  if (!batch.examples().empty()) answer();
}

}  // namespace

Command PredictCommand() {
  return {
      .name = "predict",
      .summary = "Tag or classify each line of a file or of standard input, or serve a model",
      .usage = "--model_dir=DIR [FLAGS] [FILE]",
      .example = "--model_dir=model_ --k=3 headlines.txt",
      .flags = AllOf({{"model_dir", "k", "threshold", "probabilities", "explain", "embed", "json"},
                      UntaggedTextFlags(),
                      {"listen", "allow_insecure"}}),
      .most_operands = 1,
      .run = Predict};
}

}  // namespace rowhouse
