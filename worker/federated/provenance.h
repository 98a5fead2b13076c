// What went into a job's weights, besides its settings. Snapshots hold it, so it moves with them.
#ifndef WORKER_FEDERATED_PROVENANCE_H_
#define WORKER_FEDERATED_PROVENANCE_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/family.h"
#include "worker/federated/privacy/accountant.h"

namespace rowhouse {

// What one trainer has put in.
struct TrainerRecord {
  uint64_t rows = 0;
  // Of the rows. If they are private it is keyed, and `key` names the key; without one it is 0.
  uint64_t checksum = 0;
  uint64_t key = 0;
  // Its ledger's entries for the job.
  std::vector<Spending> spent{};

  std::string ToJson() const;
  static TrainerRecord FromJson(std::string_view text);
};

struct Provenance {
  // A checksum of the names of the words and tags, or 0 if the job has none.
  uint64_t vocabulary = 0;
  // A checksum of the test rows if they decide when the job ends, or else 0.
  uint64_t test_rows = 0;
  // The trainers got their numbers from the scheduler, and may have others after a restart.
  bool recruited = false;
  // The job went on from a snapshot of format 1 whose privacy cost no ledger accounted for.
  bool epsilon_unknown = false;
  // The job began in the first release, whose snapshots have format 1.
  bool of_first_release = false;
  // What a model needs besides its weights, so that one can be made of the snapshot alone. Only a
  // job with subwords keeps the names, as a Vocabulary serialises them, and only if they are few.
  bool independent_tags = false;
  std::string calibration{};
  std::string tokenizer{};
  std::string words{};
  std::string tags{};
  // A click model's, in JSON.
  std::string columns{};
  // Only under fedavg or DP. Other jobs have their data's checksums in the snapshot's state.
  std::map<uint32_t, TrainerRecord> trainers{};

  // Into those fields, and back. The names are left out unless they have the `vocabulary` checksum.
  void KeepModel(const ModelSpec& spec);
  std::optional<TextNames> KeptNames() const;

  std::string ToJson() const;
  // The empty text, which snapshots of format 1 have, says only that.
  static Provenance FromJson(std::string_view text);

  // Becomes the saved one. Throws InputError if that has other checksums.
  void ResumeFrom(std::string_view saved);
};

}  // namespace rowhouse

#endif  // WORKER_FEDERATED_PROVENANCE_H_
