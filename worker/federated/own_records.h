// A trainer's side of a job's provenance: the checksum of its rows, and its privacy ledger.
#ifndef WORKER_FEDERATED_OWN_RECORDS_H_
#define WORKER_FEDERATED_OWN_RECORDS_H_

#include <optional>
#include <string>

#include "worker/data/training_rows.h"
#include "worker/federated/privacy/fingerprint_key.h"
#include "worker/federated/privacy/ledger.h"
#include "worker/federated/provenance.h"

namespace rowhouse {

struct RecordOptions {
  // Under DP or secure aggregation.
  bool rows_are_private = false;
  // Either may be empty. With the first, the ledger lies there and is named after the rows.
  Path snapshot_dir{};
  // Otherwise it is this file, whose name comes from the data's path. The first release always
  // used that.
  Path ledger_by_path{};
  // Tells trainers apart in a ledger's name, even if their rows are the same.
  std::string part{};
  // For messages.
  Path data{};
};

Path LedgerName(uint64_t hash, std::string_view part);

// The trainers' keys and ledgers in a snapshot_dir, which must go wherever its snapshots go.
std::vector<Path> RecordFilesIn(const Path& snapshot_dir);

uint64_t StepsIn(std::span<const Spending> spent);

class OwnRecords {
 public:
  // Changes nothing on disk.
  OwnRecords(RecordOptions options, const TrainingRows& rows);

  // Makes the key for private rows, if it is missing. Call it before spending or recording.
  void Prepare();

  Ledger OpenLedger(uint64_t job) const;
  // `ledger` is null without DP.
  TrainerRecord Record(const Ledger* ledger) const;

  // Throws InputError if the job's weights come from other rows.
  void CheckRows(const TrainerRecord& saved) const;
  // Throws InputError unless the ledger Covers the record.
  void CheckLedger(const Ledger& ledger, const TrainerRecord& saved) const;

 private:
  Path KeyFile() const { return options_.snapshot_dir / FingerprintKey::kFile; }

  RecordOptions options_;
  const TrainingRows& rows_;
  std::optional<FingerprintKey> key_;
  bool prepared_ = false;
};

// Whether the ledger holds all that the job's weights have spent of this trainer's privacy. No
// epsilon may be reported, and no step taken, by one that does not.
bool Covers(const Ledger& ledger, const TrainerRecord& saved);
// Adds to the ledger what it lacks of that.
void Inherit(Ledger& ledger, const TrainerRecord& saved);

}  // namespace rowhouse

#endif  // WORKER_FEDERATED_OWN_RECORDS_H_
