#ifndef TOOLS_TRAIN_SUBJECT_H_
#define TOOLS_TRAIN_SUBJECT_H_

#include <cmath>
#include <memory>
#include <string>

#include "tools/train/options.h"
#include "worker/data/shape.h"

namespace rowhouse {

struct TestScores {
  double accuracy = NAN;
  // NaN for TagSpace, whose loss depends on the tags that are drawn.
  double loss = NAN;
};

// The network that a run trains, with the ways to save and test it.
class Subject {
 public:
  // `names` may be null, and must outlive it.
  static std::unique_ptr<Subject> For(const TrainOptions& options, const DataShape& shape,
                                      const TextNames* names);

  virtual ~Subject() = default;

  // As the run needs it: on its threads, unless they race, and with dense tables if it hides rows.
  const Model& model() const { return *models_.back(); }

  // Of a saved model, and what makes it so large.
  virtual uint64_t SavedBytes() const = 0;
  virtual std::string DescribeSizes() const = 0;

  virtual Task Save(Store& store, std::span<const TableSpec> tables, Path folder) const = 0;
  // `saved` is a folder that holds these very weights, or empty.
  virtual Task Test(Store& store, std::span<const TableSpec> tables, Path saved,
                    const RowCache& rows, TestScores& scores) const = 0;

 protected:
  Subject(const TrainOptions& options, std::unique_ptr<Model> network);

  const Model& network() const { return *models_.front(); }

 private:
  // Each wraps the one before.
  std::vector<std::unique_ptr<Model>> models_;
};

}  // namespace rowhouse

#endif  // TOOLS_TRAIN_SUBJECT_H_
