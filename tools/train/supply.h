#ifndef TOOLS_TRAIN_SUPPLY_H_
#define TOOLS_TRAIN_SUPPLY_H_

#include <memory>
#include <optional>
#include <string>

#include "tools/train/options.h"
#include "worker/data/training_rows.h"

namespace rowhouse {

class ReaderConnection;
class RemoteRows;

// The data of a trainer's or a scheduler's process: from its files, or from the readers.
class Supply {
 public:
  // The options must outlive it.
  explicit Supply(const TrainOptions& given);
  Supply(const Supply&) = delete;
  Supply& operator=(const Supply&) = delete;
  ~Supply();

  // First one of these. The scheduler's data are null if it has none.
  const Dataset& LoadForTrainer();
  const Dataset* LoadForScheduler();

  // Then this: the options, with what depends on the data.
  TrainOptions Resolve();

  // Then these, in a trainer.
  const Dataset& data() const { return data_; }
  const TrainingRows& rows() const { return *rows_; }

  // Tells any readers that this trainer has ended. `failure` is empty if all went well.
  void Leave(const std::string& failure);

 private:
  void Fetch(uint32_t trainer, bool with_test_rows);

  const TrainOptions& given_;
  Dataset data_;
  // With readers.
  std::unique_ptr<ReaderConnection> connection_;
  std::unique_ptr<RemoteRows> remote_;
  Settings chosen_;
  // Without.
  std::optional<LocalRows> local_;
  const TrainingRows* rows_ = nullptr;
};

// The settings that decide which rows a reader has for each trainer.
Settings ReadingTerms(const TrainOptions& options);

}  // namespace rowhouse

#endif  // TOOLS_TRAIN_SUPPLY_H_
