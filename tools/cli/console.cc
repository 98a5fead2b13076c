#include "tools/cli/console.h"

#include <cmath>
#include <cstdio>

#include "ps/base/fail.h"
#include "tools/metrics/endpoint.h"
#include "worker/job/cluster.h"
#include "worker/job/plan.h"

namespace rowhouse {
namespace {

// As in 0.21 and 1.0: never with an exponent.
std::string Decimal(double value) {
  std::string text = fmt::format("{:.6f}", value);
  text.resize(std::max(text.find_last_not_of('0'), text.find('.') + 1) + 1);
  return text;
}

template <typename Action>
auto NamingMetricsFlag(const Action& action) {
  try {
    return action();
  } catch (const InputError& error) {
    Fail<InputError>("--metrics_endpoint: {}", error.what());
  }
}

}  // namespace

void PrintLine(std::string_view line) {
  std::fwrite(line.data(), 1, line.size(), stdout);
  std::fputc('\n', stdout);
  std::fflush(stdout);
}

std::optional<Endpoint> MetricsAddressOf(const CommandFlags& flags) {
  if (flags.metrics_endpoint->empty()) return std::nullopt;
  return NamingMetricsFlag([&] {
    Endpoint address = Resolve(ParseEndpoint(*flags.metrics_endpoint));
    CheckMayListen(flags, address, "read the metrics");
    return address;
  });
}

Console::Console(const CommandFlags& flags) {
  const std::optional<Endpoint> address = MetricsAddressOf(flags);
  if (!address) return;
  monitor_ = new Monitor;
  NamingMetricsFlag([&] { ServeMetrics(*address, *monitor_); });
}

void Console::Started(Role role) {
  constexpr std::array kNames = {"pserver", "trainer", "scheduler", "reader"};
  if (role == Role::kLocal) return PrintLine("run local training");
  PrintLine(fmt::format("run distribute training\nrun {}", kNames.at(static_cast<size_t>(role))));
}

void Console::RunStarted(const JobPlan& plan, uint64_t rows_in_pass, bool is_trial) {
  plan_ = is_trial ? nullptr : &plan;
  batches_in_pass_ = rows_in_pass / plan.trainer.batch_size + 1;
  bar_ = nullptr;
  if (!plan.federation)
    bar_ = ProgressBar::OnTerminal(plan.trainer.passes, rows_in_pass,
                                   is_trial ? "trial pass" : "pass");
  if (monitor_ != nullptr && !is_trial)
    monitor_->training.Begin(plan.servers ? Path() : plan.local_snapshots.storage.folder);
}

void Console::Reach(double epochs) {
  if (monitor_ == nullptr) return;
  monitor_->training.Reach(epochs,
                           plan_->federation ? plan_->federation->rounds : plan_->trainer.passes);
}

void Console::PassStarted(uint32_t pass) {
  if (bar_) bar_->StartPass(pass);
  if (plan_ == nullptr) return;
  PrintLine(fmt::format("epoch_{} start", pass + 1));
  Reach(pass);
}

void Console::BatchDone(uint32_t pass, uint64_t batch, const Score& score) {
  if (plan_ != nullptr && batch % *plan_->config->print_batch == 0 && !plan_->privacy.enabled()) {
    if (bar_) bar_->MakeWayForOutput();
    const auto examples = static_cast<double>(score.examples);
    // The benchmark adds 10 whatever --print_batch is, and does not multiply by --num_devices.
    PrintLine(fmt::format("TRAIN --> pass: {} batch_num: {} avg_cost: {}, acc: {}", pass,
                          (batch + 10) * *plan_->config->batch_size, Decimal(score.loss / examples),
                          Decimal(static_cast<double>(score.correct) / examples)));
  }
  if (bar_) bar_->Advance(score);
  // Progress stays short of a whole pass until PassDone.
  const uint64_t done = std::min(batch + 1, batches_in_pass_ - 1);
  if (plan_ != nullptr)
    Reach(pass + static_cast<double>(done) / static_cast<double>(batches_in_pass_));
}

void Console::PassDone(uint32_t pass, uint64_t last_batch, double mean_seconds) {
  if (bar_) bar_->Erase();
  Reach(pass + 1);
  PrintLine(
      fmt::format("epoch:{} num_steps:{} time_cost(s):{:f}", pass + 1, last_batch, mean_seconds));
}

void Console::StepTimed(const Score& score, Duration duration) {
  if (monitor_ == nullptr) return;
  const TrainingStep step{score.examples, score.loss, duration};
  monitor_->training.AddStep(plan_->hides_rows() ? std::nullopt : std::optional(step));
}

void Console::Tested(double accuracy) {
  if (monitor_ != nullptr) monitor_->training.Tested(accuracy);
}

void Console::RoundDone(const EpochRecord& round) {
  StepTimed({round.examples, round.loss * static_cast<double>(round.examples)},
            FromSeconds(round.seconds));
  Reach(static_cast<double>(round.index));
  Tested(round.accuracy);
  std::string line = fmt::format("round:{} trainers:{}", round.index, round.trainers);
  for (const auto& [name, value] :
       {std::pair("loss", round.loss),
        {"train_acc", round.train_accuracy},
        {"acc", round.accuracy},
        {"auc", round.auc},
        {"log_loss", std::isnan(round.constant_loss) ? NAN : round.test_loss},
        {"constant_log_loss", round.constant_loss}}) {
    if (!std::isnan(value)) line += fmt::format(" {}:{:.6f}", name, value);
  }
  PrintLine(line + fmt::format(" time_cost(s):{:f}", round.seconds));
}

}  // namespace rowhouse
