#include "tools/inspect/frame.h"

#include <fmt/chrono.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>
#include <map>
#include <nlohmann/json.hpp>

#include "tools/inspect/description.h"

namespace rowhouse {
namespace {

// Null stands for what is not known.
template <typename Combine>
void Merge(Json& kept, const Json& other, const Combine& combine) {
  if (other.is_null()) return;
  kept = kept.is_null() ? other : combine(kept, other);
}

Json Sum(const Json& a, const Json& b) {
  return a.is_number_float() ? Json(a.get<double>() + b.get<double>())
                             : Json(a.get<uint64_t>() + b.get<uint64_t>());
}
Json Least(const Json& a, const Json& b) { return std::min(a, b); }
Json Most(const Json& a, const Json& b) { return std::max(a, b); }

// A server between two reports. Nothing is known of it if it was restarted meanwhile.
class Interval {
 public:
  explicit Interval(const Sighting& sighting)
      : known_(sighting.before && sighting.now && sighting.before->uptime < sighting.now->uptime),
        before_(known_ ? *sighting.before : ServerReport()),
        now_(sighting.now.value_or(ServerReport())) {}

  const ServerReport& before() const { return before_; }
  const ServerReport& now() const { return now_; }

  // A trainer's count of steps falls where the job has rolled back.
  Json Rate(uint64_t before, uint64_t now) const {
    if (!known_ || now < before) return {};
    return static_cast<double>(now - before) / ToSeconds(now_.uptime - before_.uptime);
  }

  // The least of the histogram's bounds within which that share of the requests stayed.
  Json Latency(double share) const {
    if (!known_ || now_.requests.count() <= before_.requests.count()) return {};
    double left = share * static_cast<double>(now_.requests.count() - before_.requests.count());
    for (size_t i = 0; i < Histogram::kBounds.size(); ++i) {
      left -= static_cast<double>(now_.requests.counts[i] - before_.requests.counts[i]);
      if (left <= 0) return Histogram::kBounds[i];
    }
    return {};
  }

 private:
  bool known_;
  ServerReport before_;
  ServerReport now_;
};

Json DescribeLoad(const Sighting& sighting, const Interval& interval) {
  const ServerReport& before = interval.before();
  const ServerReport& now = interval.now();
  return {{"endpoint", sighting.endpoint},
          {"up", sighting.now.has_value()},
          {"clients", sighting.now ? Json(now.clients) : Json()},
          {"requests_per_second", interval.Rate(before.requests.count(), now.requests.count())},
          {"p50_seconds", interval.Latency(0.5)},
          {"p99_seconds", interval.Latency(0.99)},
          {"received_bytes_per_second", interval.Rate(before.received_bytes, now.received_bytes)},
          {"sent_bytes_per_second", interval.Rate(before.sent_bytes, now.sent_bytes)},
          {"snapshot_step", now.snapshot ? Json(now.snapshot->step) : Json()},
          {"snapshot_age_seconds", now.snapshot ? Json(ToSeconds(now.snapshot->age)) : Json()}};
}

void AddTables(const Interval& interval, std::map<std::string, Json>& tables) {
  std::map<std::string, ServerReport::Table> earlier;
  for (const ServerReport::Table& table : interval.before().tables) earlier[table.name()] = table;
  for (const ServerReport::Table& table : interval.now().tables) {
    const ServerReport::Table& before = earlier[table.name()];
    Json& all = tables[table.name()];
    all["name"] = table.name();
    Merge(all["rows"], table.rows, Sum);
    Merge(all["bytes"], table.bytes, Sum);
    Merge(all["step"], table.step, Most);
    Merge(all["pulled_rows_per_second"], interval.Rate(before.pulled_rows, table.pulled_rows), Sum);
    Merge(all["pushed_rows_per_second"], interval.Rate(before.pushed_rows, table.pushed_rows), Sum);
    if (!table.tier) continue;
    const TierCounts was = before.tier.value_or(TierCounts());
    Merge(all["disk_reads_per_second"], interval.Rate(was.reads, table.tier->reads), Sum);
    Merge(all["disk_writes_per_second"], interval.Rate(was.writes, table.tier->writes), Sum);
    Merge(all["disk_bytes"], table.tier->disk_bytes, Sum);
  }
}

void AddTrainers(const Interval& interval, std::map<uint64_t, Json>& trainers) {
  std::map<uint64_t, uint64_t> earlier;
  for (const ServerReport::Trainer& trainer : interval.before().trainers)
    earlier[trainer.id] = trainer.steps;
  for (const auto& [id, steps, staleness, silence] : interval.now().trainers) {
    Json& all = trainers[id];
    all["trainer"] = id;
    Merge(all["step"], steps, Most);
    Merge(all["steps_per_second"],
          earlier.contains(id) ? interval.Rate(earlier[id], steps) : Json(), Most);
    Merge(all["staleness_steps"], staleness, Most);
    Merge(all["silence_seconds"], ToSeconds(silence), Least);
  }
}

template <typename Key>
Json ListOf(const std::map<Key, Json>& entries) {
  Json list = Json::array();
  for (const auto& [key, entry] : entries) list.push_back(entry);
  ShareFields(list);
  return list;
}

// How a field is shown in the width of a terminal. Those with a unit are rounded.
struct Column {
  std::string_view field;
  const char* heading;
  double unit = 0;
  double finest = 0.1;
};

constexpr auto kColumns = std::to_array<Column>({
    {"endpoint", "server"},
    {"name", "table"},
    {"requests_per_second", "requests/s", 1, 1},
    {"p50_seconds", "p50 ms", 1e-3, 0.01},
    {"p99_seconds", "p99 ms", 1e-3, 0.01},
    {"received_bytes_per_second", "MB/s in", 1e6},
    {"sent_bytes_per_second", "MB/s out", 1e6},
    {"snapshot_step", "snapshot"},
    {"snapshot_age_seconds", "age s", 1, 1},
    {"lag_seconds", "lag s", 1, 0.01},
    {"bytes", "MB", 1e6},
    {"disk_reads_per_second", "reads/s", 1, 1},
    {"disk_writes_per_second", "writes/s", 1, 1},
    {"disk_bytes", "disk MB", 1e6},
    {"pulled_rows_per_second", "pulled/s", 1, 1},
    {"pushed_rows_per_second", "pushed/s", 1, 1},
    {"steps_per_second", "steps/s", 1},
    {"staleness_steps", "staleness"},
    {"silence_seconds", "silence s", 1},
});

Json Rounded(const Json& value, const Column& column) {
  if (column.unit == 0 || value.is_null()) return value;
  const double marks = std::round(value.get<double>() / column.unit / column.finest);
  return column.finest == 1 ? Json(std::llround(marks))
                            : Json(marks / std::round(1 / column.finest));
}

std::string ToNarrowColumns(const Json& list) {
  if (list.empty()) return "";
  Json narrow = Json::array();
  for (const Json& entry : list) {
    Json& row = narrow.emplace_back();
    for (const auto& field : entry.items()) {
      const auto* column = std::ranges::find(kColumns, field.key(), &Column::field);
      if (column == kColumns.end()) {
        row[field.key()] = field.value();
      } else {
        row[column->heading] = Rounded(field.value(), *column);
      }
    }
  }
  return ToColumns(narrow) + "\n";
}

}  // namespace

std::string ShowServer(const ServerReport& report, bool as_json) {
  Json tables = Json::array();
  for (const ServerReport::Table& table : report.tables) tables.push_back(DescribeTable(table));
  ShareFields(tables);
  Json description = {{"type", "server"},
                      {"shard", report.shard},
                      {"shards", report.shards},
                      {"clients", report.clients},
                      {"not_finite_pushes", report.not_finite_pushes}};
  if (report.followers > 0) description["followers"] = report.followers;
  if (!report.leader.empty())
    description.update({{"leader", report.leader}, {"lag_seconds", ToSeconds(report.lag)}});
  description["tables"] = tables;
  return as_json ? ToJsonLine(description) : ToText(description);
}

std::string ShowFrame(std::span<const Sighting> servers, bool as_json) {
  Json loads = Json::array();
  std::map<std::string, Json> tables;
  std::map<uint64_t, Json> trainers;
  for (const Sighting& sighting : servers) {
    const Interval interval(sighting);
    loads.push_back(DescribeLoad(sighting, interval));
    if (!interval.now().leader.empty()) loads.back()["lag_seconds"] = ToSeconds(interval.now().lag);
    AddTables(interval, tables);
    AddTrainers(interval, trainers);
  }
  ShareFields(loads);
  const auto time = std::chrono::system_clock::now();
  if (as_json) {
    return ToJsonLine({{"time", ToSeconds(time.time_since_epoch())},
                       {"servers", loads},
                       {"tables", ListOf(tables)},
                       {"trainers", ListOf(trainers)}});
  }
  const std::time_t seconds = std::chrono::system_clock::to_time_t(time);
  std::tm local{};
  localtime_r(&seconds, &local);
  return fmt::format("{:%F %T}\n{}{}{}", local, ToNarrowColumns(loads),
                     ToNarrowColumns(ListOf(tables)), ToNarrowColumns(ListOf(trainers)));
}

}  // namespace rowhouse
