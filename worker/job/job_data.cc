#include "worker/job/job_data.h"

#include <algorithm>
#include <utility>

#include "models/nn/architecture.h"
#include "models/shape.h"
#include "ps/base/fail.h"
#include "ps/base/hash.h"
#include "worker/data/click/click_data.h"
#include "worker/data/input_files.h"
#include "worker/job/config.h"

namespace rowhouse {
namespace {

constexpr std::string_view kId = "{id}";

using DataOptions = decltype(JobPlan::data);

bool HasId(const Path& path) { return path.native().find(kId) != std::string::npos; }

std::vector<Path*> PathsOf(DataOptions& data) {
  if (auto* ids = std::get_if<IdOptions>(&data)) {
    return {&ids->train_dir, &ids->test_dir, &ids->vocab_text_path, &ids->vocab_tag_path};
  }
  if (auto* text = std::get_if<TextOptions>(&data)) return {&text->input, &text->test_input};
  if (auto* log = std::get_if<ClickOptions>(&data)) return {&log->input, &log->test_input};
  return {&std::get<NumberOptions>(data).data_dir};
}

// Puts the trainer's number in the place of {id} in each path.
DataOptions ForTrainer(DataOptions data, uint32_t trainer) {
  for (Path* path : PathsOf(data)) {
    for (std::string text = *path; HasId(text); *path = text) {
      text.replace(text.find(kId), kId.size(), std::to_string(trainer));
    }
  }
  return data;
}

bool AnyFileMatches(const Path& pattern) {
  std::error_code as_if_absent;
  return exists(PathsMatching(pattern).front(), as_if_absent);
}

// Its test files or, if it has no such names, all of it.
Dataset LoadTestNumbers(const Path& path, const NumberOptions& like) {
  Dataset data = LoadNumbers({.data_dir = path, .test_only = true, .tag_column = like.tag_column});
  if (data.test) return data;
  data = LoadNumbers({.data_dir = path, .is_part = true, .tag_column = like.tag_column});
  if (data.train.rows() == 0) Fail<InputError>("{}: no test rows; check $test_dir", path.string());
  data.test = std::exchange(data.train, RowCache());
  return data;
}

Dataset LoadNumbersWithTest(const NumberOptions& numbers, const Path& test_path) {
  if (numbers.data_dir.empty())
    Fail<InputError>("this $network takes images or numbers; give $data_dir");
  Dataset data = LoadNumbers(numbers);
  if (test_path.empty()) return data;
  Dataset test = LoadTestNumbers(test_path, numbers);
  if (data.train.rows() > 0 && test.input != data.input) {
    Fail<InputError>("{}: its examples have another shape than those of {}", test_path.string(),
                     numbers.data_dir.string());
  }
  if (ShapeOf(test).NamesContradict(ShapeOf(data))) {
    Fail<InputError>("{}: has the columns of {} in another order; put them in one",
                     test_path.string(), numbers.data_dir.string());
  }
  data.test = std::move(test.test);
  data.tags = std::max(data.tags, test.tags);
  return data;
}

Dataset WithSizes(Dataset data, const JobPlan& plan) {
  // In a federated job the scheduler tells an empty trainer the sizes.
  if (!plan.federation && data.input && data.input->values() == 0) {
    Fail<InputError>(
        "a trainer's $data_dir has no rows and no header, so its columns are unknown; give its "
        "file the header of the others");
  }
  if (plan.classes == 0) return data;
  if (data.tags > plan.classes) {
    Fail<InputError>("$classes={}: the data have the label {}; labels count from 0", plan.classes,
                     data.tags - 1);
  }
  data.tags = plan.classes;
  return data;
}

// Gives id files or numbers what the first model or the vectors know. Text gets it as it is read.
Dataset WithOrigin(Dataset data, const JobPlan& plan) {
  if (plan.origin.vectors && data.names) {
    TextNames names = *data.names;
    plan.origin.vectors->AddCommonWords(names.words);
    PutNamesFirst(names, data);
  }
  if (!plan.origin.model) return data;
  const TextNames* names = plan.origin.model->names();
  const DataShape first = plan.origin.model->shape();
  const auto refuse = [&](const std::string& problem) { plan.config->init_from.Refuse(problem); };
  if (names != nullptr && data.names) {
    if (names->tokenizer != data.names->tokenizer)
      refuse(Spell("it has another tokeniser; prepare the data with $tokenizer={}",
                   TokenizerName(names->tokenizer)));
    PutNamesFirst(*names, data);
  } else if (first.input) {
    if (data.input && data.input->values() > 0 && data.input != first.input)
      refuse(fmt::format("it takes {}, and an example here is {}; give data like its own",
                         ShowShape(*first.input), ShowShape(*data.input)));
    data.tags = std::max(data.tags, first.tags);
  } else if (data.words < first.words || data.tags < first.tags) {
    refuse(fmt::format(
        "it has {} words and {} tags, and these ids are of fewer; number the data as its own were",
        first.words, first.tags));
  }
  return data;
}

// Whether each trainer has rows that the others lack.
bool IsPart(const JobPlan& plan) {
  return plan.trainer.split == DataSplit::kOwn && plan.trainer.team.size > 1 && !plan.partition;
}

Dataset LoadRows(const JobPlan& plan, uint32_t trainer) {
  DataOptions data = ForTrainer(plan.data, trainer);
  const bool is_part = IsPart(plan);
  // In a federated job only the scheduler tests.
  if (auto* ids = std::get_if<IdOptions>(&data)) {
    if (!plan.config->train_dir.changed() && !plan.config->vocab_text_path.changed() &&
        !AnyFileMatches(ids->train_dir) && !AnyFileMatches(ids->vocab_text_path)) {
      Fail<InputError>(
          "no data: this folder has neither {} nor {}; give $input for text, $data_dir for images "
          "or numbers, or run in a folder that `rowhouse prepare` wrote",
          ids->train_dir.string(), ids->vocab_text_path.string());
    }
    ids->is_part = is_part;
    if (plan.federation) ids->test_dir.clear();
    return WithOrigin(LoadIdDataset(*ids), plan);
  }
  if (auto* numbers = std::get_if<NumberOptions>(&data)) {
    numbers->is_part = is_part;
    return WithSizes(
        WithOrigin(LoadNumbersWithTest(*numbers, plan.federation ? Path() : plan.test_numbers),
                   plan),
        plan);
  }
  if (auto* clicks = std::get_if<ClickOptions>(&data)) {
    if (clicks->input.empty()) Fail<InputError>("this $network takes a click log; give $input");
    clicks->is_part = is_part;
    return LoadClicks(*clicks);
  }
  return LoadTextDataset(std::get<TextOptions>(data));
}

// What the paths name for that trainer, before any partition.
Dataset LoadData(const JobPlan& plan, uint32_t trainer) {
  Dataset data = LoadRows(plan, trainer);
  // Under DP nothing but the steps may depend on the rows.
  if (!data.input && !data.columns && !plan.privacy.enabled())
    SurveyTags(data, plan.config->class_weights.changed());
  return data;
}

// The settings that make the same files load otherwise.
Settings LoadingTerms(const JobPlan& plan) {
  Settings terms = plan.config->all.ValuesOf({"class_weights", "init_from", "pretrained_vectors"});
  // In a federated job the test rows of ids or numbers are the scheduler's, and in any other the
  // trainers'.
  const auto* text = std::get_if<TextOptions>(&plan.data);
  terms.push_back({"rows", fmt::format("{}", text != nullptr ? text->format.keeps_untagged
                                                             : plan.federation.has_value())});
  if (std::holds_alternative<ClickOptions>(plan.data))
    terms.push_back({"own", fmt::format("{}", IsPart(plan))});
  terms.push_back({"private", fmt::format("{}", plan.privacy.enabled())});
  return terms;
}

}  // namespace

RecordOptions RecordOptionsFor(const JobPlan& plan, uint32_t trainer) {
  DataOptions data = ForTrainer(plan.data, trainer);
  const uint64_t path = HashBytes((*PathsOf(data).front() / "").lexically_normal().native());
  const std::string number = fmt::format("_{}", trainer);
  return {
      .rows_are_private = plan.hides_rows(),
      .snapshot_dir = plan.local_snapshots.storage.folder.parent_path(),
      .ledger_by_path = plan.privacy.ledger_folder / LedgerName(path, plan.partition ? number : ""),
      .part = plan.partition || NamesTrainers(plan) ? number : "",
      .data = *PathsOf(data).front()};
}

bool NamesTrainers(const JobPlan& plan) {
  DataOptions data = plan.data;
  return std::ranges::any_of(PathsOf(data), [](const Path* path) { return HasId(*path); });
}

void RefusePipes(const JobPlan& plan) {
  const OptionIndex& all = plan.config->all;
  const OptionNames paths = std::holds_alternative<IdOptions>(plan.data)
                                ? all.Tagged(JobConfig::kIds)
                                : OptionNames{"input", "test_input", "data_dir", "test_dir"};
  for (const auto& [name, path] : all.ValuesOf(paths)) {
    if (const std::optional<Path> pipe = FindPipe(path)) {
      all[name].Refuse(
          fmt::format("{} is a pipe or device, which a job's processes cannot each read; save it "
                      "to a file first",
                      pipe->string()));
    }
  }
}

Dataset LoadOwnData(const JobPlan& plan) {
  const auto [trainers, trainer] = plan.trainer.team;
  Dataset data = LoadData(plan, trainer);
  if (plan.partition) data.train = PartOf(data.train, *plan.partition, trainers, trainer);
  return data;
}

std::optional<Dataset> LoadSchedulersData(const JobPlan& plan) {
  DataOptions data = ForTrainer(plan.data, 0);
  if (auto* ids = std::get_if<IdOptions>(&data)) {
    if (ids->test_dir.empty() && !AnyFileMatches(ids->vocab_text_path)) return std::nullopt;
    ids->test_only = true;
    return WithOrigin(LoadIdDataset(*ids), plan);
  }
  auto* numbers = std::get_if<NumberOptions>(&data);
  if (numbers == nullptr) return LoadData(plan, 0);
  if (!plan.test_numbers.empty())
    return WithSizes(LoadTestNumbers(plan.test_numbers, *numbers), plan);
  // The path may be meant for the trainers' machines.
  if (!AnyFileMatches(numbers->data_dir)) return std::nullopt;
  numbers->test_only = true;
  Dataset test = LoadNumbers(*numbers);
  if (!test.test) return std::nullopt;
  return WithSizes(std::move(test), plan);
}

void JobData::Load(const JobPlan& plan) {
  const uint32_t trainers = plan.trainer.team.size;
  if (std::exchange(terms_, LoadingTerms(plan)) != LoadingTerms(plan)) data_.clear();
  if (data_.empty() && plan.federation && !plan.recognizes_input())
    schedulers_data_ = LoadSchedulersData(plan);
  while (data_.size() < (NamesTrainers(plan) ? trainers : 1))
    data_.push_back(LoadData(plan, data_.size()));
  parts_.clear();
  if (plan.partition) parts_ = SplitRows(data_[0].train, *plan.partition, trainers);
}

const Dataset* JobData::ForScheduler(const JobPlan& plan) const {
  if (!plan.federation) return nullptr;
  if (plan.recognizes_input()) return data_.data();
  return schedulers_data_ ? &*schedulers_data_ : nullptr;
}

}  // namespace rowhouse
