// Rows in RocksDB as one would keep them without a parameter server: MultiGet and WriteBatch.
//
// Like the tier it has direct I/O, no compression and no write-ahead log. Its memtables, blocks,
// indexes and filters share the memory that it is given.
#ifndef TOOLS_BENCH_PLAIN_ROCKSDB_H_
#define TOOLS_BENCH_PLAIN_ROCKSDB_H_

#include <rocksdb/db.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/table.h>
#include <unistd.h>

#include <cstring>
#include <memory>
#include <vector>

#include "ps/base/bytes.h"
#include "ps/base/disk.h"
#include "ps/base/fail.h"
#include "tools/bench/sparse_workload.h"

namespace rowhouse {

class PlainRocksDb final : public RowService {
 public:
  PlainRocksDb(const Path& folder, uint64_t memory_bytes, uint32_t width) : width_(width) {
    rocksdb::BlockBasedTableOptions table;
    table.checksum = rocksdb::kXXH3;
    table.filter_policy.reset(rocksdb::NewBloomFilterPolicy(10));
    table.block_cache = rocksdb::NewLRUCache(memory_bytes / 2, 0, false, 0.9);
    table.cache_index_and_filter_blocks = true;
    rocksdb::Options options;
    options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
    options.create_if_missing = true;
    options.compression = rocksdb::kNoCompression;
    options.use_direct_reads = options.use_direct_io_for_flush_and_compaction = true;
    options.write_buffer_size = memory_bytes / 4;
    options.memtable_prefix_bloom_size_ratio = 0.02;
    options.memtable_whole_key_filtering = true;
    options.level_compaction_dynamic_level_bytes = true;
    options.max_background_jobs = 4;
#if ROCKSDB_MAJOR >= 10
    Check(rocksdb::DB::Open(options, folder, &db_));
#else
    rocksdb::DB* opened = nullptr;
    Check(rocksdb::DB::Open(options, folder, &opened));
    db_.reset(opened);
#endif
  }

  pid_t server() const override { return getpid(); }
  bool rounds() const override { return false; }

  void Assign(std::span<const Key> keys, std::span<const float> rows) override {
    rocksdb::WriteBatch batch;
    for (size_t i = 0; i < keys.size(); ++i)
      Check(batch.Put(AsBytes(keys.subspan(i, 1)), AsBytes(rows.subspan(i * width_, width_))));
    rocksdb::WriteOptions options;
    options.disableWAL = true;
    Check(db_->Write(options, &batch));
  }

  void Pull(std::span<const Key> keys, std::span<float> rows) override {
    std::vector<rocksdb::Slice> names(keys.size());
    for (size_t i = 0; i < keys.size(); ++i) names[i] = AsBytes(keys.subspan(i, 1));
    std::vector<rocksdb::PinnableSlice> values(keys.size());
    std::vector<rocksdb::Status> statuses(keys.size());
    db_->MultiGet({}, db_->DefaultColumnFamily(), keys.size(), names.data(), values.data(),
                  statuses.data());
    for (size_t i = 0; i < keys.size(); ++i) {
      Check(statuses[i]);
      std::memcpy(&rows[i * width_], values[i].data(), values[i].size());
    }
  }

  void Push(std::span<const Key> keys, std::span<float> rows) override {
    for (float& value : rows) value += kBenchStep;
    Assign(keys, rows);
  }

 private:
  static void Check(const rocksdb::Status& status) {
    if (!status.ok()) Fail("RocksDB: {}", status.ToString());
  }

  const uint32_t width_;
  std::unique_ptr<rocksdb::DB> db_;
};

}  // namespace rowhouse

#endif  // TOOLS_BENCH_PLAIN_ROCKSDB_H_
