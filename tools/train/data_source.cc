#include "tools/train/data_source.h"

#include <algorithm>
#include <utility>

#include "ps/base/fail.h"
#include "ps/base/hash.h"
#include "worker/data/input_files.h"
#include "worker/data/shape.h"

namespace rowhouse {
namespace {

constexpr std::string_view kId = "{id}";

using DataOptions = decltype(TrainOptions::data);

bool HasId(const Path& path) { return path.native().find(kId) != std::string::npos; }

std::vector<Path*> PathsOf(DataOptions& data) {
  if (auto* ids = std::get_if<IdOptions>(&data)) {
    return {&ids->train_dir, &ids->test_dir, &ids->vocab_text_path, &ids->vocab_tag_path};
  }
  if (auto* text = std::get_if<TextOptions>(&data)) return {&text->input, &text->test_input};
  return {&std::get<NumberOptions>(data).data_dir};
}

DataOptions For(DataOptions data, uint32_t trainer) {
  for (Path* path : PathsOf(data)) {
    for (std::string text = *path; HasId(text); *path = text) {
      text.replace(text.find(kId), kId.size(), std::to_string(trainer));
    }
  }
  return data;
}

bool Exists(const Path& pattern) {
  std::error_code as_if_absent;
  return exists(PathsMatching(pattern).front(), as_if_absent);
}

// Its test files or, if it has no such names, all of it.
Dataset LoadTestNumbers(const Path& path, const NumberOptions& like) {
  Dataset data = LoadNumbers({.data_dir = path, .test_only = true, .tag_column = like.tag_column});
  if (data.test) return data;
  data = LoadNumbers({.data_dir = path, .is_part = true, .tag_column = like.tag_column});
  if (data.train.rows() == 0) Fail<InputError>("{}: no test rows; check --test_dir", path.string());
  data.test = std::exchange(data.train, RowCache());
  return data;
}

Dataset LoadNumbersWithTest(const NumberOptions& numbers, const Path& test_path) {
  if (numbers.data_dir.empty())
    Fail<InputError>("this --network takes images or numbers; give --data_dir");
  Dataset data = LoadNumbers(numbers);
  if (test_path.empty()) return data;
  Dataset test = LoadTestNumbers(test_path, numbers);
  if (data.train.rows() > 0 && test.input != data.input) {
    Fail<InputError>("{}: its examples have another shape than those of {}", test_path.string(),
                     numbers.data_dir.string());
  }
  if (DataShape::Of(test).NamesContradict(DataShape::Of(data))) {
    Fail<InputError>("{}: has the columns of {} in another order; put them in one",
                     test_path.string(), numbers.data_dir.string());
  }
  data.test = std::move(test.test);
  data.tags = std::max(data.tags, test.tags);
  return data;
}

Dataset WithSizes(Dataset data, const TrainOptions& options) {
  // In a federated job the scheduler tells an empty trainer the sizes.
  if (!options.federation && data.input && data.input->values() == 0) {
    Fail<InputError>(
        "a trainer's --data_dir has no rows and no header, so its columns are unknown; give its "
        "file the header of the others");
  }
  if (options.classes == 0) return data;
  if (data.tags > options.classes) {
    Fail<InputError>("--classes={}: the data have the label {}; labels count from 0",
                     options.classes, data.tags - 1);
  }
  data.tags = options.classes;
  return data;
}

// What the paths name for that trainer, before any partition.
Dataset LoadData(const TrainOptions& options, uint32_t trainer) {
  DataOptions data = For(options.data, trainer);
  const bool is_part = options.trainer.split == DataSplit::kOwn && options.trainer.team.size > 1 &&
                       !options.partition;
  // In a federated job only the scheduler tests.
  if (auto* ids = std::get_if<IdOptions>(&data)) {
    ids->is_part = is_part;
    if (options.federation) ids->test_dir.clear();
    return LoadIdDataset(*ids);
  }
  if (auto* numbers = std::get_if<NumberOptions>(&data)) {
    numbers->is_part = is_part;
    return WithSizes(
        LoadNumbersWithTest(*numbers, options.federation ? Path() : options.test_numbers), options);
  }
  return LoadTextDataset(std::get<TextOptions>(data));
}

}  // namespace

RecordOptions RecordOptionsFor(const TrainOptions& options, uint32_t trainer) {
  DataOptions data = For(options.data, trainer);
  const uint64_t path = HashBytes((*PathsOf(data).front() / "").lexically_normal().native());
  const std::string number = fmt::format("_{}", trainer);
  return {.rows_are_private = options.hides_rows(),
          .snapshot_dir = options.local_snapshots.storage.folder.parent_path(),
          .ledger_by_path =
              options.privacy.ledger_folder / LedgerName(path, options.partition ? number : ""),
          .part = options.partition || NamesTrainers(options) ? number : "",
          .data = *PathsOf(data).front()};
}

bool NamesTrainers(const TrainOptions& options) {
  DataOptions data = options.data;
  return std::ranges::any_of(PathsOf(data), [](const Path* path) { return HasId(*path); });
}

Dataset LoadOwnData(const TrainOptions& options) {
  const auto [trainers, trainer] = options.trainer.team;
  Dataset data = LoadData(options, trainer);
  if (options.partition) data.train = PartOf(data.train, *options.partition, trainers, trainer);
  return data;
}

std::optional<Dataset> LoadSchedulersData(const TrainOptions& options) {
  DataOptions data = For(options.data, 0);
  if (auto* ids = std::get_if<IdOptions>(&data)) {
    if (ids->test_dir.empty() && !Exists(ids->vocab_text_path)) return std::nullopt;
    ids->test_only = true;
    return LoadIdDataset(*ids);
  }
  auto* numbers = std::get_if<NumberOptions>(&data);
  if (numbers == nullptr) return LoadData(options, 0);
  if (!options.test_numbers.empty())
    return WithSizes(LoadTestNumbers(options.test_numbers, *numbers), options);
  // The path may be meant for the trainers' machines.
  if (!Exists(numbers->data_dir)) return std::nullopt;
  numbers->test_only = true;
  Dataset test = LoadNumbers(*numbers);
  if (!test.test) return std::nullopt;
  return WithSizes(std::move(test), options);
}

void JobData::Load(const TrainOptions& options) {
  const uint32_t trainers = options.trainer.team.size;
  if (!std::holds_alternative<TextOptions>(options.data)) {
    // In a federated job the test rows are the scheduler's, and in any other the trainers'.
    const bool federated = options.federation.has_value();
    if (std::exchange(federated_, federated) != federated) data_.clear();
    if (data_.empty() && federated) schedulers_data_ = LoadSchedulersData(options);
  }
  while (data_.size() < (NamesTrainers(options) ? trainers : 1))
    data_.push_back(LoadData(options, data_.size()));
  parts_.clear();
  if (options.partition) parts_ = SplitRows(data_[0].train, *options.partition, trainers);
}

const Dataset* JobData::ForScheduler(const TrainOptions& options) const {
  if (!options.federation) return nullptr;
  if (std::holds_alternative<TextOptions>(options.data)) return data_.data();
  return schedulers_data_ ? &*schedulers_data_ : nullptr;
}

}  // namespace rowhouse
