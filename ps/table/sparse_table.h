#ifndef PS_TABLE_SPARSE_TABLE_H_
#define PS_TABLE_SPARSE_TABLE_H_

#include <array>
#include <optional>
#include <vector>

#include "ps/table/eviction.h"
#include "ps/table/keyed_rows.h"
#include "ps/table/recent_pulls.h"
#include "ps/table/table.h"
#include "ps/table/update.h"

namespace rowhouse {

// A piece of a scan. `states` stays empty unless they were asked for.
struct ScannedRows {
  std::vector<Key> keys;
  Floats values;
  Floats states;
};

// Rows by key, each with its optimiser state, made when they are admitted.
class SparseTable final : public Table {
 public:
  SparseTable(const TableSpec& spec, Workers& workers, Tier* tier = nullptr);

  void Prefetch(std::span<const Key> keys, bool for_push) const override;
  std::optional<TierCounts> tier_counts() const override;
  bool has_tier() const override { return tier_ != nullptr; }
  void Read(const Selection& rows, float* values) const override;
  // Unlike Read, it is safe for any number of threads at once, if there is no tier.
  TableView View(const Selection& rows, ViewScratch& scratch) const override;
  void Get(const Selection& rows, const RowOutput& output) const override;
  void Apply(const Selection& rows, const float* values, Action action) override;
  void SetStates(const Selection& rows, const float* states) override;
  // Removes the keys' rows and admission counts. The next snapshot is then a full one, so that none
  // of its files has them.
  void Erase(std::span<const Key> keys);
  void Trim() override;
  uint64_t NewRows(const Selection& rows) const override;
  uint64_t rows() const override { return rows_.total(); }
  uint64_t bytes() const override { return rows_.bytes() + admission_counts_.bytes(); }
  std::vector<Journal*> journals() override {
    return {&rows_.journal(), &admission_counts_.journal()};
  }
  void set_sink(ChangeSink* sink) override;
  void Replay(const RecordsTag& tag, std::string_view records) override;
  std::optional<ScanCursor> Copy(uint8_t journal, ScanCursor from, ChangeSink& to) const override;

  // Apply in parts, for threads that race, without a tier. Find is for any number at once, and
  // returns whether all keys have rows. ResolveRows then makes the missing ones, so if there are
  // any it must run alone.
  bool Find(std::span<const Key> keys, std::vector<RowId>& found) const;
  void ResolveRows(std::span<const Key> keys, std::span<const RowId> found, Action action,
                   std::vector<RowTarget>& targets);

  // Up to `most` rows from the cursor on, or with a tier perhaps two more. Returns where to go on,
  // if there is more.
  std::optional<ScanCursor> Scan(ScanCursor from, size_t most, bool with_states,
                                 ScannedRows& scanned) const;

  // For a search. Each record starts with the row's weights.
  const KeyedRows& records() const { return rows_; }

 private:
  void BeforeStepEnds() override;

  // For a tier.
  RowId* Recall(std::span<const Key> keys) const;
  std::span<const Key> Missing(std::span<const Key> keys, const RowId* found) const;
  // The keys' rows, once all that there are have been loaded; for a push, their counts too.
  const RowId* Load(std::span<const Key> keys, bool for_push) const;

  // For a sink. Erasures go first, as a key may have been erased and then made again.
  void TellOfErasures();
  static void TellOfKeys(const RecordsTag& tag, std::span<const Key> keys, ChangeSink& to);
  void TellOfPush(std::span<const Key> keys);

  void FindShared(std::span<const Key> keys, RowId* found) const;
  void ReadRun(std::span<const Key> keys, const RowId* found, float* values) const;
  void CopyOut(std::span<const float* const> records, float* values, float* states) const;
  void ReadAbsent(Key key, float* values) const;
  void FindPushed(std::span<const Key> keys);
  void CheckBudget(std::span<const Key> keys) const;
  RowId Admit(Key key, Action action);
  void Stamp(const KeyedRows& holder, RowId row) const;
  void UpdateShare(const Update& update, const float* values, Share share) const;

  Workers& workers_;
  Tier* tier_;
  KeyedRows rows_;
  // For each key that awaits admission, how often it was pushed.
  KeyedRows admission_counts_;
  const Residence residence_{rows_, admission_counts_};
  mutable RecentPulls recent_;
  mutable std::vector<Key> missing_;
  mutable uint64_t lookups_ = 0;

  // For each journal, the keys that the sink has yet to hear were erased.
  std::array<std::vector<Key>, 2> erased_;

  // Of the push in hand.
  std::vector<RowId> found_;
  std::vector<RowTarget> targets_;
  Floats first_value_;
};

}  // namespace rowhouse

#endif  // PS_TABLE_SPARSE_TABLE_H_
