#include "tools/metrics/exposition.h"

#include <fmt/format.h>
#include <prometheus/text_serializer.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "models/text/unicode.h"

namespace rowhouse {
namespace {

using prometheus::ClientMetric;
using Type = prometheus::MetricType;

// Half of the time that Prometheus gives a scrape by default.
constexpr Duration kPatienceWithServer = std::chrono::seconds(5);

// A label must be UTF-8, and a table's name may hold any bytes.
std::string LabelText(std::string_view name) {
  std::string text;
  while (!name.empty()) {
    const Character next = FirstCharacter(name);
    const bool shown = next.code != Character::kInvalid && (next.code >= ' ' || next.code == '\n');
    text += shown ? std::string(name.substr(0, next.size))
                  : fmt::format("\\x{:02x}", static_cast<uint8_t>(name[0]));
    name.remove_prefix(next.size);
  }
  return text;
}

class Page {
 public:
  using Labels = std::vector<ClientMetric::Label>;

  template <typename Number>
  void Counter(const char* name, const char* help, Number value, Labels labels = {}) {
    Add(name, help, Type::Counter, std::move(labels)).counter.value = static_cast<double>(value);
  }

  template <typename Number>
  void Gauge(const char* name, const char* help, Number value, Labels labels = {}) {
    Add(name, help, Type::Gauge, std::move(labels)).gauge.value = static_cast<double>(value);
  }

  void Durations(const char* name, const char* help, const Histogram& durations) {
    ClientMetric::Histogram& histogram = Add(name, help, Type::Histogram, {}).histogram;
    histogram.sample_count = durations.count();
    histogram.sample_sum = durations.seconds;
    uint64_t within = 0;
    for (size_t i = 0; i < Histogram::kBounds.size(); ++i) {
      histogram.bucket.push_back({within += durations.counts[i], Histogram::kBounds[i]});
    }
  }

  std::string Text() const { return prometheus::TextSerializer().Serialize(families_); }

 private:
  ClientMetric& Add(const char* name, const char* help, Type type, Labels labels) {
    auto family = std::ranges::find(families_, name, &prometheus::MetricFamily::name);
    if (family == families_.end()) family = families_.insert(family, {name, help, type, {}});
    ClientMetric& metric = family->metric.emplace_back();
    metric.label = std::move(labels);
    return metric;
  }

  std::vector<prometheus::MetricFamily> families_;
};

// Under the names that Prometheus's own clients give them.
void AddProcess(Page& page) {
  page.Counter("process_cpu_seconds_total", "User and system time.", CpuSeconds());
  uint64_t mapped = 0;
  uint64_t resident = 0;
  if (std::ifstream("/proc/self/statm") >> mapped >> resident) {
    page.Gauge("process_resident_memory_bytes", "Resident memory.",
               resident * sysconf(_SC_PAGESIZE));
  }
}

void AddBytes(Page& page, uint64_t received, uint64_t sent) {
  page.Counter("rowhouse_received_bytes_total", "Bytes of the messages received.", received);
  page.Counter("rowhouse_sent_bytes_total", "Bytes of the messages sent.", sent);
}

void AddSnapshot(Page& page, const std::optional<NewestSnapshot>& snapshot) {
  if (!snapshot) return;
  page.Gauge("rowhouse_snapshot_step", "The step of the newest snapshot.", snapshot->step);
  page.Gauge("rowhouse_snapshot_age_seconds", "Time since the newest snapshot was written.",
             ToSeconds(snapshot->age));
}

void AddTable(Page& page, const ServerReport::Table& table) {
  const Page::Labels which = {{"table", LabelText(table.name())}};
  page.Gauge("rowhouse_table_rows", "Rows that this server holds.", table.rows, which);
  page.Gauge("rowhouse_table_memory_bytes", "Memory that they take.", table.bytes, which);
  page.Gauge("rowhouse_table_step", "The table's finished steps.", table.step, which);
  page.Counter("rowhouse_table_pulled_rows_total", "Rows pulled.", table.pulled_rows, which);
  page.Counter("rowhouse_table_pushed_rows_total", "Rows pushed.", table.pushed_rows, which);
  if (!table.tier) return;
  const TierCounts& tier = *table.tier;
  page.Counter("rowhouse_table_cache_lookups_total", "Keys looked for in the cache.", tier.lookups,
               which);
  page.Counter("rowhouse_table_cache_misses_total", "Rows brought back into the cache.",
               tier.misses, which);
  page.Gauge("rowhouse_table_cache_hit_ratio", "The share of look-ups that were no miss.",
             tier.hit_rate(), which);
  page.Counter("rowhouse_table_disk_reads_total", "Pages read for pulls and pushes.", tier.reads,
               which);
  page.Counter("rowhouse_table_disk_writes_total", "Records written to the disk.", tier.writes,
               which);
  page.Gauge("rowhouse_table_disk_bytes", "The size of the table's files.", tier.disk_bytes, which);
}

void AddTrainer(Page& page, const ServerReport::Trainer& trainer) {
  const Page::Labels which = {{"trainer", std::to_string(trainer.id)}};
  page.Counter("rowhouse_trainer_steps_total",
               "The trainer's steps here since the job last started or rolled back.", trainer.steps,
               which);
  page.Gauge("rowhouse_trainer_staleness_steps", "Steps by which it trails the foremost trainer.",
             trainer.staleness, which);
  page.Gauge("rowhouse_trainer_silence_seconds", "Time since its last request or heartbeat.",
             ToSeconds(trainer.silence), which);
}

void AddServer(Page& page, const ServerReport& report) {
  page.Gauge("rowhouse_clients", "Connected clients.", report.clients);
  page.Durations("rowhouse_request_duration_seconds", "The server's work on a request.",
                 report.requests);
  page.Counter("rowhouse_not_finite_pushes_total", "Pushes refused for a NaN or an infinity.",
               report.not_finite_pushes);
  AddBytes(page, report.received_bytes, report.sent_bytes);
  AddSnapshot(page, report.snapshot);
  page.Gauge("rowhouse_followers", "Servers that follow this one.", report.followers);
  if (!report.leader.empty()) {
    page.Gauge("rowhouse_follower_lag_seconds",
               "Time since this follower last had all that its leader had.", ToSeconds(report.lag));
  }
  for (const ServerReport::Table& table : report.tables) AddTable(page, table);
  for (const ServerReport::Trainer& trainer : report.trainers) AddTrainer(page, trainer);
}

void AddTraining(Page& page, const TrainingFigures& figures) {
  page.Counter("rowhouse_training_steps_total", "Batches, or federated rounds.", figures.steps);
  page.Gauge("rowhouse_training_epochs", "Passes or rounds that are done.", figures.epochs);
  page.Gauge("rowhouse_training_progress_ratio", "The share of the run that is done.",
             figures.progress);
  if (figures.durations.count() > 0) {
    page.Counter("rowhouse_training_examples_total", "Examples trained on.", figures.examples);
    page.Counter("rowhouse_training_loss_total", "The sum of their losses.", figures.loss);
    page.Durations("rowhouse_training_step_duration_seconds", "A step, with its waits.",
                   figures.durations);
  }
  if (figures.test_accuracy) {
    page.Gauge("rowhouse_training_test_accuracy_ratio", "The latest test's accuracy.",
               *figures.test_accuracy);
  }
  if (!figures.snapshots.empty()) AddSnapshot(page, FindNewestSnapshot(figures.snapshots));
}

}  // namespace

std::string Expose(const PredictionFigures& figures) {
  Page page;
  AddProcess(page);
  page.Counter("rowhouse_predict_requests_total", "Requests to /predict.",
               figures.durations.count(), {{"code", "200"}});
  page.Counter("rowhouse_predict_requests_total", "Requests to /predict.", figures.refused,
               {{"code", "400"}});
  page.Counter("rowhouse_predictions_total", "Texts and rows answered.", figures.predictions);
  page.Durations("rowhouse_predict_duration_seconds", "The work on an answered request.",
                 figures.durations);
  page.Counter("rowhouse_model_loads_total", "Models taken up, the first included.",
               figures.models_loaded);
  page.Counter("rowhouse_model_load_failures_total", "Newer models that could not be opened.",
               figures.models_refused);
  return page.Text();
}

std::string Expose(Monitor& monitor) {
  Page page;
  AddProcess(page);
  if (const auto report = monitor.server.Look(kPatienceWithServer)) AddServer(page, *report);
  if (const auto figures = monitor.training.Read()) AddTraining(page, *figures);
  if (monitor.reader.received > 0) AddBytes(page, monitor.reader.received, monitor.reader.sent);
  return page.Text();
}

}  // namespace rowhouse
