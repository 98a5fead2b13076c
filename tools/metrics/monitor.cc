#include "tools/metrics/monitor.h"

#include <algorithm>
#include <cmath>

namespace rowhouse {

void TrainingMeter::Begin(const Path& snapshots) {
  const std::lock_guard lock(mutex_);
  begun_ = true;
  figures_.snapshots = snapshots;
  // A sweep's next run starts over.
  figures_.epochs = 0;
  figures_.progress = 0;
  figures_.test_accuracy.reset();
}

void TrainingMeter::AddStep(const std::optional<TrainingStep>& step) {
  const std::lock_guard lock(mutex_);
  ++figures_.steps;
  if (!step) return;
  figures_.examples += step->examples;
  // A round that was abandoned has none.
  if (std::isfinite(step->loss)) figures_.loss += step->loss;
  figures_.durations.Add(step->duration);
}

void TrainingMeter::Reach(double epochs, uint32_t of) {
  const std::lock_guard lock(mutex_);
  figures_.epochs = static_cast<uint64_t>(epochs);
  figures_.progress = std::min(epochs / of, 1.0);
}

void TrainingMeter::Tested(double accuracy) {
  const std::lock_guard lock(mutex_);
  if (!std::isnan(accuracy)) figures_.test_accuracy = accuracy;
}

std::optional<TrainingFigures> TrainingMeter::Read() const {
  const std::lock_guard lock(mutex_);
  return begun_ ? std::optional(figures_) : std::nullopt;
}

}  // namespace rowhouse
