#include "tools/cli/partition_flags.h"

#include "tools/cli/flags.h"
#include "tools/cli/shared_flags.h"

DEFINE_string(partition, "iid",
              "how rows are dealt to clients: iid, shards, mixed, some_iid or dirichlet");
DEFINE_uint64(partition_seed, 1, "decides who gets which rows; --seed if not given");
DEFINE_int32(shards_per_client, 2,
             "for shards: a client's runs of sorted rows; for mixed and some_iid: its labels");
DEFINE_double(percent_iid, 50,
              "for mixed: the percentage of a client's rows that are random; for some_iid: that of "
              "such clients");
DEFINE_double(dirichlet_alpha, 0.5, "for dirichlet: the lower, the fewer labels a client has");

namespace rowhouse {

FlagNames PartitionFlags() {
  return {"partition", "partition_seed", "shards_per_client", "percent_iid", "dirichlet_alpha"};
}

PartitionOptions PartitionFromFlags() {
  using enum PartitionKind;
  const auto kind = static_cast<PartitionKind>(CheckFlagChoice("partition", PartitionNames()));
  CheckFlagRange("shards_per_client", 1, INT32_MAX);
  CheckFlagRange("percent_iid", 0, 100);
  CheckFlagRange("dirichlet_alpha", PartitionOptions::kLeastAlpha, PartitionOptions::kMostAlpha);
  WarnUnless(kind != kIid && kind != kDirichlet, {"shards_per_client"},
             "--partition=shards, mixed or some_iid");
  WarnUnless(kind == kMixed || kind == kSomeIid, {"percent_iid"}, "--partition=mixed or some_iid");
  WarnUnless(kind == kDirichlet, {"dirichlet_alpha"}, "--partition=dirichlet");
  return {.kind = kind,
          .seed = FlagGiven("partition_seed") ? FLAGS_partition_seed : FLAGS_seed,
          .shards_per_client = static_cast<uint32_t>(FLAGS_shards_per_client),
          .percent_iid = FLAGS_percent_iid,
          .dirichlet_alpha = FLAGS_dirichlet_alpha};
}

}  // namespace rowhouse
