#include "ps/wire/report_codec.h"

#include <algorithm>

#include "ps/base/fail.h"

namespace rowhouse {

Offset<wire::TableReport> Encode(Builder& builder, const ServerReport::Table& table) {
  const TierCounts counts = table.tier.value_or(TierCounts());
  const wire::TierReport tier(counts.lookups, counts.misses, counts.reads, counts.writes,
                              counts.disk_bytes);
  return wire::CreateTableReport(builder, Encode(builder, table.spec), table.rows, table.bytes,
                                 table.step, table.pulled_rows, table.pushed_rows, table.rate,
                                 table.tier ? &tier : nullptr);
}

ServerReport::Table Decode(const wire::TableReport& sent) {
  ServerReport::Table table{Decode(*sent.spec()), sent.rows(),        sent.bytes(), sent.step(),
                            sent.pulled_rows(),   sent.pushed_rows(), sent.rate()};
  if (const wire::TierReport* tier = sent.tier())
    table.tier = {tier->lookups(), tier->misses(), tier->reads(), tier->writes(),
                  tier->disk_bytes()};
  if (FindSetting(table.spec, "name") == nullptr) Fail("a table has no name");
  return table;
}

Offset<wire::Report> Encode(Builder& builder, const ServerReport& report) {
  std::vector<Offset<wire::TableReport>> tables;
  tables.reserve(report.tables.size());
  for (const ServerReport::Table& table : report.tables) tables.push_back(Encode(builder, table));
  std::vector<Offset<wire::TrainerReport>> trainers;
  trainers.reserve(report.trainers.size());
  for (const auto& [id, steps, staleness, silence] : report.trainers) {
    trainers.push_back(wire::CreateTrainerReport(builder, id, steps, staleness, silence.count()));
  }
  const std::vector<uint64_t> requests(report.requests.counts.begin(),
                                       report.requests.counts.end());
  const auto snapshot = report.snapshot ? wire::CreateSnapshotReport(builder, report.snapshot->step,
                                                                     report.snapshot->age.count())
                                        : 0;
  return wire::CreateReportDirect(builder, report.shard, report.shards, report.clients,
                                  report.not_finite_pushes, &tables, &trainers,
                                  report.uptime.count(), report.received_bytes, report.sent_bytes,
                                  &requests, report.requests.seconds, snapshot, report.followers,
                                  report.leader.c_str(), report.lag.count());
}

ServerReport Decode(const wire::Report& sent) {
  ServerReport report{.shard = sent.shard(),
                      .shards = sent.shards(),
                      .clients = sent.clients(),
                      .not_finite_pushes = sent.not_finite_pushes(),
                      .uptime = Duration(sent.uptime_ns()),
                      .received_bytes = sent.received_bytes(),
                      .sent_bytes = sent.sent_bytes(),
                      .requests = {.seconds = sent.request_seconds()},
                      .followers = sent.followers(),
                      .leader = flatbuffers::GetString(sent.leader()),
                      .lag = Duration(sent.lag_ns())};
  for (const wire::TableReport* table : *sent.tables()) report.tables.push_back(Decode(*table));
  for (const wire::TrainerReport* trainer : *sent.trainers()) {
    report.trainers.push_back(
        {trainer->id(), trainer->steps(), trainer->staleness(), Duration(trainer->silence_ns())});
  }
  const std::span<const uint64_t> requests = Elements(sent.requests());
  if (requests.size() != report.requests.counts.size()) Fail("malformed reply: unknown buckets");
  std::ranges::copy(requests, report.requests.counts.begin());
  if (const wire::SnapshotReport* snapshot = sent.snapshot()) {
    report.snapshot = {snapshot->step(), Duration(snapshot->age_ns())};
  }
  return report;
}

}  // namespace rowhouse
