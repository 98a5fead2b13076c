// Public. A model declares tables and computes gradients. It knows nothing of where the tables are
// kept or of how trainers cooperate, so any model runs under any strategy. It is compiled into
// `rowhouse`, whose training loop calls it; a program with a loop of its own uses client.h.
#ifndef MODELS_MODEL_H_
#define MODELS_MODEL_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "ps/base/floats.h"
#include "ps/table/spec.h"
#include "ps/table/view.h"

namespace rowhouse {

// A hashed value in one field of a row, such as a user's id. It takes 12 bytes.
struct [[gnu::packed, gnu::aligned(4), gnu::may_alias]] Feature {
  Key key = 0;
  uint32_t field = 0;
};

// Its features are ids (`words`, perhaps with `weights`), or `numbers`, or `pixels`; or for a row
// of a click log, `features` (perhaps with `weights`) and `numbers`. The others are empty. Its
// spans are borrowed from the batch.
struct Example {
  // All distinct. At least one, unless the model's family says that it learns from rows without.
  std::span<const uint32_t> tags{};
  // For text, at least one in training. Test data may have none, which counts as a miss.
  std::span<const uint32_t> words{};
  // A function of the run's seed, the pass and the row: the only source of a model's randomness.
  uint64_t seed = 0;
  // One for each of `words` or `features`, or none if all weigh 1.
  std::span<const float> weights{};
  std::span<const float> numbers{};
  // By channel, then row, then column.
  std::span<const uint8_t> pixels{};
  // Never in training: the words of a text that have no id, each followed by a space.
  std::string_view unknown_words{};
  std::span<const Feature> features{};
};

// The gradient of a batch's mean loss for one table. No values means that it has none.
struct Gradient {
  // For a sparse table, the distinct keys that have a gradient. For a dense one, leave it empty:
  // Rowhouse reserves it for the ascending rows of a table that it has made dense itself.
  std::vector<Key> keys{};
  // A row for each key, or the whole of a dense table.
  Floats values{};
};

// Sums over examples.
struct Score {
  uint64_t examples = 0;
  double loss = 0;
  uint64_t correct = 0;

  Score& operator+=(const Score& other) {
    examples += other.examples;
    loss += other.loss;
    correct += other.correct;
    return *this;
  }
};

// The work on one batch after another, and its scratch memory. For one thread at a time. Tables
// are numbered as in Model::Tables. To refuse a batch, throw an Error: none of its gradients is
// applied, and the run ends.
class Computation {
 public:
  virtual ~Computation() = default;

  // Takes up a batch of at least one example, which must stay valid until Run has returned.
  virtual void Prepare(std::span<const Example> batch) = 0;

  // The distinct keys of a sparse table that the batch needs. Valid until the next Prepare.
  virtual std::span<const Key> Keys(size_t table) const = 0;

  // Overwrites each table's gradient. The result depends on nothing but the batch and the values.
  virtual Score Run(std::span<const TableView> parameters, std::span<Gradient> gradients) = 0;
};

// Immutable, and so safe to share between threads. It must outlive its computations.
class Model {
 public:
  virtual ~Model() = default;

  // The same at every call, and valid as long as the model.
  virtual const std::vector<TableSpec>& Tables() const = 0;
  virtual std::unique_ptr<Computation> NewComputation() const = 0;
};

}  // namespace rowhouse

#endif  // MODELS_MODEL_H_
