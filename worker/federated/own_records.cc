#include "worker/federated/own_records.h"

#include <glog/logging.h>

#include <algorithm>
#include <utility>

#include "ps/base/current_job.h"
#include "ps/base/fail.h"

namespace rowhouse {
namespace {

constexpr std::string_view kLedgerPrefix = "privacy_";

uint64_t Lacking(const Ledger& ledger, const Spending& needed) {
  for (const Spending& own : ledger.Spent()) {
    if (own.rate == needed.rate && own.sigma == needed.sigma)
      return needed.steps - std::min(own.steps, needed.steps);
  }
  return needed.steps;
}

}  // namespace

Path LedgerName(uint64_t hash, std::string_view part) {
  return fmt::format("{}{:08x}{}.json", kLedgerPrefix, hash >> 32, part);
}

std::vector<Path> RecordFilesIn(const Path& snapshot_dir) {
  std::vector<Path> files;
  for (const Path& file : std::filesystem::directory_iterator(snapshot_dir)) {
    const std::string name = file.filename();
    const bool is_ledger = name.starts_with(kLedgerPrefix) && name.ends_with(".json");
    if (is_ledger || name == FingerprintKey::kFile) files.push_back(file);
  }
  return files;
}

uint64_t StepsIn(std::span<const Spending> spent) {
  uint64_t steps = 0;
  for (const Spending& entry : spent) steps += entry.steps;
  return steps;
}

OwnRecords::OwnRecords(RecordOptions options, const TrainingRows& rows)
    : options_(std::move(options)), rows_(rows) {
  prepared_ = !options_.rows_are_private || options_.snapshot_dir.empty();
  if (!prepared_) key_ = FingerprintKey::Read(options_.snapshot_dir);
}

void OwnRecords::Prepare() {
  if (std::exchange(prepared_, true)) return;
  try {
    FingerprintKey::Make(options_.snapshot_dir);
  } catch (const Error& error) {
    LOG_IF(WARNING, FirstInJob()) << error.what()
                                  << "; a resume will compare only the number of rows";
  }
  key_ = FingerprintKey::Read(options_.snapshot_dir);
}

Ledger OwnRecords::OpenLedger(uint64_t job) const {
  if (!key_) return {SystemDisk(), options_.ledger_by_path, job};
  const Path name = LedgerName(key_->Hide(rows_.fingerprint()), options_.part);
  Ledger ledger(SystemDisk(), options_.snapshot_dir / name, job);
  ledger.Merge(options_.ledger_by_path);
  return ledger;
}

TrainerRecord OwnRecords::Record(const Ledger* ledger) const {
  TrainerRecord record{.rows = rows_.count()};
  if (!options_.rows_are_private) record.checksum = rows_.fingerprint();
  if (key_) record = {rows_.count(), key_->Hide(rows_.fingerprint()), key_->name()};
  if (ledger != nullptr) record.spent = ledger->Spent();
  return record;
}

void OwnRecords::CheckRows(const TrainerRecord& saved) const {
  const TrainerRecord own = Record(nullptr);
  const bool comparable = own.key == saved.key && own.checksum != 0;
  if (own.rows != saved.rows || (comparable && own.checksum != saved.checksum)) {
    LOG(WARNING) << options_.data.native() << " has changed since the job began";
    Fail<InputError>(
        "the job's snapshots are of other training data than this trainer has; give those, or "
        "another $snapshot_dir");
  }
  if (comparable || own.rows == 0) return;
  LOG_IF(WARNING, FirstInJob())
      << "only the number of private rows was compared with the job's, since "
      << (options_.snapshot_dir.empty()
              ? Spell("this trainer has no $snapshot_dir to keep a key in")
              : "the job does not know " + KeyFile().native());
}

void OwnRecords::CheckLedger(const Ledger& ledger, const TrainerRecord& saved) const {
  if (Covers(ledger, saved)) return;
  if (saved.key != 0 && saved.key != Record(nullptr).key) {
    Fail<InputError>(
        "{} is {}, so the privacy ledger cannot be found; put the trainer's {}*.json and {} back "
        "in its $snapshot_dir, or start a new job",
        KeyFile().native(), key_ ? "not the job's" : "missing", kLedgerPrefix,
        FingerprintKey::kFile);
  }
  Fail<InputError>(
      "{}: this privacy ledger holds {} steps of the job, which has spent {}; put the file back, "
      "or start a new job",
      ledger.file().native(), StepsIn(ledger.Spent()), StepsIn(saved.spent));
}

bool Covers(const Ledger& ledger, const TrainerRecord& saved) {
  return std::ranges::all_of(saved.spent,
                             [&](const Spending& needed) { return Lacking(ledger, needed) == 0; });
}

void Inherit(Ledger& ledger, const TrainerRecord& saved) {
  for (const Spending& needed : saved.spent) {
    if (const uint64_t steps = Lacking(ledger, needed))
      ledger.Spend(needed.rate, needed.sigma, steps);
  }
}

}  // namespace rowhouse
