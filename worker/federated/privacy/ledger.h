// The privacy that one trainer's data have spent, kept where a crash cannot forget it.
#ifndef WORKER_FEDERATED_PRIVACY_LEDGER_H_
#define WORKER_FEDERATED_PRIVACY_LEDGER_H_

#include <cstdint>
#include <functional>
#include <map>
#include <tuple>
#include <vector>

#include "ps/base/disk.h"
#include "worker/federated/privacy/accountant.h"

namespace rowhouse {

// For one thread. Processes that share a file add to the same counts. Each Epsilon throws as
// EpsilonOf does.
class Ledger {
 public:
  // Reads the file, if there is one. Throws InputError if it is damaged or cannot be read.
  Ledger(Disk& disk, Path file, uint64_t job);

  // Also counts what that file holds: this ledger under an earlier name. Throws as above.
  void Merge(const Path& file);

  const Path& file() const { return file_; }
  uint64_t job() const { return job_; }

  // Call it before anything that the steps compute leaves the trainer. Returns once they are
  // durable; if it throws, they must not be taken. Makes the file's folder if need be.
  void Spend(double rate, double sigma, uint64_t steps);

  // Records for good that the job's weights hold steps which no ledger counts.
  void MarkIncomplete();
  bool incomplete() const { return entries_.contains(Mark()); }

  // Of this job.
  std::vector<Spending> Spent() const;
  double Epsilon(double delta) const;
  // What Epsilon would say after that Spend.
  double EpsilonAfter(double rate, double sigma, uint64_t steps, double delta) const;
  // Of all the jobs in the file together, this one included.
  double EpsilonOfAllJobs(double delta) const;

  // Steps, by job, rate and sigma.
  using Entries = std::map<std::tuple<uint64_t, double, double>, uint64_t>;

 private:
  // An entry that costs nothing, as it samples no row.
  Entries::key_type Mark() const { return {~job_, 0, 1}; }
  Entries After(double rate, double sigma, uint64_t steps) const;
  void Update(const std::function<Entries()>& changed);

  Disk& disk_;
  Path file_;
  uint64_t job_;
  Entries entries_;
};

}  // namespace rowhouse

#endif  // WORKER_FEDERATED_PRIVACY_LEDGER_H_
