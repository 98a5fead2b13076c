// The list of strategies, and which of them a job has chosen.
#ifndef WORKER_STRATEGY_CHOICE_H_
#define WORKER_STRATEGY_CHOICE_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "worker/strategy/strategy.h"

namespace rowhouse {

struct StrategyChoice;

// What the rest of the library must know of a strategy.
struct StrategyInfo {
  std::string_view name;
  // Null if it is federated. Then a scheduler runs rounds, and a trainer uses FedAvg for each.
  std::unique_ptr<Strategy> (*make)(Store& store, Team team, const StrategyChoice& choice);
  // The settings that it reads, with spaces between.
  std::string_view settings = "";
  bool federated = false;
  // It keeps tables in the trainer, which then needs a disk for snapshots.
  bool keeps_tables = false;
  // It takes only dense models.
  bool dense_only = false;
  // A restarted trainer takes its place while the others go on, rather than all going back to a
  // snapshot. A strategy that promises equal bytes cannot allow that.
  bool rejoins = false;
};

std::vector<std::string_view> StrategyNames();

enum class GossipMix : uint8_t { kPair, kSender };

struct StrategyChoice {
  // One of StrategyNames.
  std::string_view name = "sync";
  // For ssp.
  uint32_t staleness = 0;
  // For geo, local SGD and gossip; at least 1.
  uint32_t local_steps = 1;
  // For sync and hierarchical: the share of each gradient that is sent, or 0 for no sparsification.
  double push_fraction = 0;
  // For hierarchical. It divides the team.
  uint32_t clusters = 1;
  // Between means of all: the steps of hierarchical, or the rounds of gossip, where 0 is never.
  uint32_t global_every = 1;
  GossipMix gossip_mix = GossipMix::kPair;
  bool mix_momentum = false;
  // For the sender mix, a corrected momentum instead.
  std::optional<float> gossip_alpha{};
  // Of each step's values, where those go straight to servers.
  Precision wire_precision = Precision::kFloat32;

  const StrategyInfo& info() const;
  // Otherwise each whole gradient goes straight to the job's tables.
  bool keeps_tables() const { return info().keeps_tables || push_fraction > 0; }
  bool rejoins() const { return info().rejoins; }
};

// `store` has the job's tables, and must outlive the strategy.
std::unique_ptr<Strategy> MakeStrategy(const StrategyChoice& choice, Store& store, Team team);

}  // namespace rowhouse

#endif  // WORKER_STRATEGY_CHOICE_H_
