#include "ps/snapshot/saver.h"

#include <algorithm>
#include <utility>

namespace rowhouse {
namespace {

// The walk queues just enough to keep the disk busy. The rest of the queue is for the rows that
// pushes force to be copied out of turn.
constexpr size_t kWalkAheadBytes = 8 << 20;
constexpr size_t kLeastQueueBytes = 32 << 20;

std::vector<Journal*> AllJournals(const TableSet& tables) {
  std::vector<Journal*> all;
  for (const auto& [id, table] : tables.all()) {
    for (Journal* journal : table->journals()) all.push_back(journal);
  }
  return all;
}

}  // namespace

Saver::~Saver() {
  Reset();
  disk_.Drain();
}

// A journal that is new is copied whole into a layer of changes. One that has lost track needs a
// full save, as rows of the earlier layers may be gone.
bool Saver::CanSaveChanges() const {
  const size_t knowing = std::ranges::count_if(AllJournals(tables_), &Journal::knows_changes);
  return knowing == journals_ && knowing > 0 && !chain_is_long_;
}

void Saver::Start(ShardId shard, SnapshotLabel label, std::optional<uint64_t> previous) {
  const uint64_t step = label.step;
  StartCopies(shard, std::move(label));
  const auto taken = previous ? lane_of_step_.find(*previous) : lane_of_step_.end();
  lane_of_step_[step] = lane_ = taken == lane_of_step_.end() ? 0 : 1 - taken->second;
  export_to_.clear();
}

void Saver::StartExport(ShardId shard, SnapshotLabel label, Path folder) {
  StartCopies(shard, std::move(label));
  lane_ = frozen_.empty() ? 1 - lane_ : 0;
  export_to_ = std::move(folder);
}

void Saver::StartCopies(ShardId shard, SnapshotLabel label) {
  // The layer of a table with a tier is what the tier lacks, which is of use only to this snapshot.
  const bool has_tier = std::ranges::any_of(AllJournals(tables_), &Journal::cold);
  const bool full = has_tier || !CanSaveChanges();
  if (full) {
    lane_of_step_.clear();
    disk_.Post([this, has_tier] { chain_.Clear(has_tier ? 1 : Chain::kLanes); });
  }
  most_queued_bytes_ = std::max<size_t>(kLeastQueueBytes, tables_.bytes() / 8);
  contents_ = {shard, std::move(label)};
  for (const auto& [id, table] : tables_.all()) {
    contents_->tables.push_back({table->spec(), table->clock(), table->rows()});
    if (table->rate() != table->spec().optimizer.rate)
      contents_->tables.back().rate = table->rate();
    uint8_t place = 0;
    for (Journal* journal : table->journals()) {
      journal->StartCopy(full, [this, table = id, place](Chunk chunk) {
        Post({table, place, std::move(chunk)});
      });
      if (journal->cold() != nullptr) {
        frozen_.push_back({contents_->tables.size() - 1, place,
                           dynamic_cast<CachedRows&>(*journal->cold()).Freeze()});
      }
      copying_.push_back(journal);
      ++place;
    }
  }
  journals_ = copying_.size();
}

// Pushes that outrun the disk by a full queue go on at its pace.
void Saver::Post(TableChunk chunk) {
  const size_t bytes = chunk.chunk.records.capacity();
  disk_.Post([this, chunk = std::move(chunk)] { chain_.Add(chunk); }, bytes);
  while (disk_.bytes() > most_queued_bytes_) disk_.Advance();
}

bool Saver::Work() {
  if (done()) return false;
  if (disk_.failed()) {
    Reset();
  } else if (copying_.empty()) {
    disk_.Post([this, lane = lane_, folder = export_to_, frozen = std::exchange(frozen_, {}),
                contents = *std::exchange(contents_, std::nullopt)]() mutable {
      folder.empty() ? chain_.Publish(std::move(contents), frozen, lane)
                     : chain_.Export(std::move(contents), frozen, lane, folder);
      chain_is_long_ = chain_.IsLong();
    });
  } else if (disk_.bytes() >= kWalkAheadBytes) {
    return false;
  } else if (copying_.back()->CopySome()) {
    copying_.pop_back();
  }
  return true;
}

void Saver::Reset() {
  for (Journal* journal : AllJournals(tables_)) journal->Stop();
  copying_.clear();
  frozen_.clear();
  contents_.reset();
  disk_.Post([this] { chain_.Clear(); });
}

}  // namespace rowhouse
