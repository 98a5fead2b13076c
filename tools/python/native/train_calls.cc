#include <mutex>
#include <stop_token>

#include "tools/cli/log.h"
#include "tools/python/native/boundary.h"
#include "worker/job/outputs.h"
#include "worker/job/plan.h"
#include "worker/job/train.h"

namespace rowhouse {
namespace {

// The log of all jobs, until Python fetches it. While no job runs, warnings go to standard error.
class SharedLog {
 public:
  static SharedLog& Get() {
    static auto* const log = new SharedLog;
    return *log;
  }

  void CountJobs(int more) {
    const std::lock_guard lock(mutex_);
    jobs_ += more;
  }

  std::vector<std::string> Take() {
    const std::lock_guard lock(mutex_);
    return std::exchange(lines_, {});
  }

 private:
  SharedLog() {
    RouteLog([this](std::string_view prefix, std::string_view text) {
      const std::lock_guard lock(mutex_);
      if (jobs_ > 0) lines_.push_back(std::string(prefix).append(text));
      if (jobs_ == 0 && prefix.starts_with("warning"))
        PrintLineToStderr("rowhouse warning: ", text);
    });
  }

  std::mutex mutex_;
  int jobs_ = 0;
  std::vector<std::string> lines_;
};

}  // namespace

// A job that one thread runs while another watches it.
class PythonJob final : public TrainCallbacks {
 public:
  PythonJob() { SharedLog::Get().CountJobs(1); }
  ~PythonJob() override { SharedLog::Get().CountJobs(-1); }

  void RunStarted(const JobPlan& plan, uint64_t rows_in_pass, bool is_trial) override {
    const std::lock_guard lock(mutex_);
    unit_ = plan.federation ? "round" : is_trial ? "trial pass" : "pass";
    total_ = plan.federation ? plan.federation->rounds : plan.trainer.passes;
    rows_in_pass_ = std::max<uint64_t>(rows_in_pass, 1);
  }

  void PassStarted(uint32_t pass) override {
    const std::lock_guard lock(mutex_);
    done_ = pass;
    score_ = {};
  }

  void BatchDone(uint32_t /*pass*/, uint64_t /*batch*/, const Score& score) override {
    const std::lock_guard lock(mutex_);
    score_ += score;
  }

  void RoundDone(const EpochRecord& round) override { PassStarted(round.index); }

  nlohmann::json Progress() {
    const std::lock_guard lock(mutex_);
    const auto rows = static_cast<double>(score_.examples);
    return {{"unit", unit_},
            {"total", total_},
            {"done", done_ + std::min(1.0, rows / static_cast<double>(rows_in_pass_))},
            {"loss", score_.loss / std::max(rows, 1.0)}};
  }

  std::stop_source cancel;

 private:
  std::mutex mutex_;
  const char* unit_ = "";
  uint32_t total_ = 0;
  uint32_t done_ = 0;
  uint64_t rows_in_pass_ = 1;
  // Of this pass.
  Score score_;
};

extern "C" {

// First of all. Gives the names of a job's settings.
int RhSetUp() {
  return Guarded([] {
    SharedLog::Get();
    OutputJson(JobConfig().all.Where([](const AnyOption& /*option*/) { return true; }));
  });
}

int RhNewJob(PythonJob** made) {
  return Guarded([&] { *made = new PythonJob; });
}
void RhFreeJob(PythonJob* job) { delete job; }

// `settings` is a JSON object of texts, under names that RhSetUp gave. Its output is the summary.
int RhTrain(PythonJob* job, Borrowed<const char> settings) {
  return Guarded([&] {
    JobConfig config;
    const nlohmann::json given = nlohmann::json::parse(TextOf(settings));
    for (const auto& [name, value] : given.items()) config.all[name].Parse(value);
    CheckOutputFile(config.summary);
    Output(Train(config, *job, job->cancel.get_token()).ToJson());
  });
}

int RhWatchJob(PythonJob* job) {
  return Guarded([&] {
    OutputJson({{"progress", job->Progress()}, {"log", SharedLog::Get().Take()}});
  });
}

int RhCancelJob(PythonJob* job) {
  return Guarded([&] { job->cancel.request_stop(); });
}

}  // extern "C"

}  // namespace rowhouse
