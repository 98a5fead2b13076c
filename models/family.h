// A family is one kind of model, with all that is particular to it: building, saving, loading,
// scoring, predicting and export. Commands look the family up, and never branch on it.
// docs/architecture.md shows how to add one.
#ifndef MODELS_FAMILY_H_
#define MODELS_FAMILY_H_

#include <functional>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "models/batch.h"
#include "models/calibration.h"
#include "models/shape.h"
#include "models/text/subwords.h"
#include "ps/base/disk.h"
#include "ps/base/floats.h"

namespace rowhouse {

// Which reader gives a family its examples: ids of words; numbers or pixels; or the hashed values
// and numbers of a table's columns.
enum class InputKind : uint8_t { kText, kNumbers, kColumns };

struct ClickColumns;

// All that a model follows from.
struct ModelSpec {
  // Those of the job, among them "network" and the ones that the family names.
  Settings settings{};
  DataShape shape{};
  // Null where only ids are known. They must outlive whatever is made of the spec.
  const TextNames* names = nullptr;
  Optimizer optimizer{};
  uint64_t seed = 0;
  // Above 1 only for a model that mixes examples.
  uint32_t threads = 1;
  uint32_t gpus = 0;
  // The gradient of a dense table may leave out rows that have none.
  bool may_skip_rows = false;
  // What a row counts for, by tag. If there are none, each counts for 1.
  std::vector<float> tag_weights{};
  // Whether any training row has several tags, or none.
  bool independent_tags = false;
  // To be saved with the model, if a trial has fitted one.
  std::optional<Calibration> calibration{};
  // Made of the names when it is first needed, and then kept, as that takes a while.
  mutable std::shared_ptr<const SubwordIndex> subwords{};
  // Only for InputKind::kColumns.
  std::shared_ptr<const ClickColumns> columns{};
};

// What a job must know of a model before it has the data.
struct ModelTraits {
  // A batch's examples act on each other, as under batch norm. So a batch cannot be cut into parts,
  // and no example has a gradient of its own.
  bool mixes_examples = false;
  // The setting that gives it a table with hashed keys, if it has one.
  std::string_view hashed_by{};
  // Empty if it can train on GPUs, and otherwise the setting that prevents it.
  std::string_view cpu_only_by = "network";
  // The auto preset can choose its settings. That knows TagSpace's and the click models'.
  bool has_preset = false;
  // It learns from rows to which no tag applies. Other models are not shown them.
  bool takes_untagged_rows = false;
};

// Whether a table allows every 64-bit key, so that a model must list those that have rows.
inline bool IsHashed(const TableSpec& table) { return table.rows == 0; }

// Takes a model's weights in pieces. Until Publish has returned, its folder is as it was: a sink
// that throws or is destroyed leaves nothing behind.
class ModelSink {
 public:
  virtual ~ModelSink() = default;

  // First, if the last table is hashed: the `total` keys that have rows, ascending, in one piece or
  // more.
  virtual void AppendHashedKeys(std::span<const Key> /*keys*/, uint64_t /*total*/) {}
  // Then the tables in order: a dense one whole, and a sparse one in consecutive runs of rows.
  // Throws Error if a weight is not finite.
  virtual void Append(size_t table, const TableView& view) = 0;
  virtual void Publish() = 0;
};

struct ScoredTag {
  uint32_t tag = 0;
  // A cosine or a probability.
  float score = 0;
};

// Of tags that come best first, those that score at least `threshold`.
inline std::span<const ScoredTag> Reaching(double threshold, std::span<const ScoredTag> best) {
  while (!best.empty() && best.back().score < threshold) best = best.first(best.size() - 1);
  return best;
}

// Which of an example's tags are asked for.
struct Ranking {
  size_t k = 1;
  // Whether scores are to be probabilities, where they would otherwise be cosines.
  bool probabilities = false;
  // Tags that score less may be left out.
  double threshold = -1;
};

// Values with which a table is to start. They fill its first columns, and the rest keep their own.
struct TableValues {
  std::string table;
  size_t width = 1;
  // Row after row.
  Floats values{};
  // Of those rows, if they are not simply the first ones.
  std::vector<Key> keys{};
};

struct Scores;

enum class ExportFormat : uint8_t { kOnnx, kVec, kQuantized, kOnnxOfText };

// A saved model in memory, for one thread at a time.
class SavedModel {
 public:
  using RankVisitor = std::function<void(size_t example, std::span<const ScoredTag> best)>;
  using VectorVisitor = std::function<void(size_t example, std::span<const float> values)>;
  // Shows every test example to the visitor.
  using ExampleScan = std::function<void(const ExampleVisitor&)>;
  // Named values, in order. One that does not apply is empty.
  using Description =
      std::vector<std::pair<std::string, std::variant<std::monostate, uint64_t, std::string>>>;

  virtual ~SavedModel() = default;

  virtual DataShape shape() const = 0;
  // Null unless it reads text.
  virtual const TextNames* names() const { return nullptr; }
  // Null unless it reads the columns of a table. Its tags are then 0 and, for a positive label, 1.
  virtual std::shared_ptr<const ClickColumns> columns() const { return nullptr; }
  virtual Description Describe() const = 0;

  // Those of the job that a run must have to go on from this model, "network" among them.
  virtual Settings settings() const = 0;

  // Its weights, for such a run. The spec has the model's words and tags, and perhaps more after
  // them.
  virtual std::vector<TableValues> WeightsFor(const ModelSpec& spec) const = 0;

  // What turns its raw scores into probabilities.
  virtual Calibration calibration() const { return {}; }

  // Visits each example in order with up to `k` tags, best first. One in which the model finds
  // nothing that it knows, or that makes it overflow, gets none.
  virtual void Rank(std::span<const Example> batch, const Ranking& ranking,
                    const RankVisitor& visit) = 0;

  // The same with the raw score of every tag, by id, or of none.
  virtual void ScoreTags(std::span<const Example> batch, const VectorVisitor& visit) = 0;

  // The same with each example's vector, of length 1. False, at once, if the model makes none.
  virtual bool Embed(std::span<const Example> /*batch*/, const VectorVisitor& /*visit*/) {
    return false;
  }

  // Without `ranks`, the mean rank may be left out.
  virtual Scores Evaluate(const ExampleScan& scan, size_t k, bool ranks) = 0;

  // False if it has no such form. A quantised model is a folder, and the others are files.
  virtual bool Export(ExportFormat /*format*/, const Path& /*out*/) const { return false; }
};

// Immutable. Bad input is an InputError.
class ModelFamily {
 public:
  virtual ~ModelFamily() = default;

  // The values of the setting "network" that it stands for.
  virtual std::vector<std::string_view> networks() const = 0;
  virtual InputKind input() const = 0;
  // The settings of the group kModel that it reads, with spaces between.
  virtual std::string_view settings() const { return ""; }
  virtual ModelTraits TraitsOf(const Settings& /*settings*/) const { return {}; }

  // Only where its traits allow GPUs: checks them before any data are read, and gives their names.
  virtual std::string OpenGpus(uint32_t /*count*/) const { return {}; }
  virtual std::unique_ptr<Model> Build(const ModelSpec& spec) const = 0;

  // The size of its saved weights, less any rows of hashed keys or subwords.
  virtual uint64_t SavedBytes(const ModelSpec& spec) const = 0;
  virtual std::unique_ptr<ModelSink> NewSink(const ModelSpec& spec, const Path& folder) const = 0;
  // For the preset of a tagger: a sink that publishes the model in `result`, and not on
  // disk.
  virtual std::unique_ptr<ModelSink> NewTrialSink(const ModelSpec& /*spec*/,
                                                  std::unique_ptr<SavedModel>& /*result*/) const {
    return nullptr;
  }

  // Reads and verifies the model in an epoch's folder.
  virtual std::unique_ptr<SavedModel> Open(const Path& folder) const = 0;

  // The spec of the model whose tables and settings a snapshot has.
  virtual ModelSpec Recover(std::span<const TableSpec> /*tables*/, const Settings& job) const {
    return {job, DataShape::FromSettings(job)};
  }
};

}  // namespace rowhouse

#endif  // MODELS_FAMILY_H_
