#include "worker/strategy/gossip.h"

#include <algorithm>

#include "worker/strategy/own_momentum.h"
#include "worker/strategy/step_math.h"
#include "worker/strategy/whole_tables.h"

namespace rowhouse {

Task Gossip::Declare(std::span<const TableSpec> tables) {
  tables_ = tables;
  weights_ = UnderPlainSgd(tables);
  velocities_ = StateTables(tables, "momentum");
  if (choice_.gossip_alpha) corrections_ = StateTables(tables, "correction");
  for (const auto* own : {&weights_, &velocities_, &corrections_})
    own_.Declare(*own).ThrowIfFailed();
  const std::vector<TableSpec> stateless = Stateless(tables);
  co_await store_.Declare(stateless);
  if (choice_.mix_momentum || choice_.gossip_alpha || choice_.global_every != 0)
    co_await store_.Declare(velocities_);
}

void Gossip::Start(Exchange exchange, Transfer& transfer) {
  for (size_t t = 0; t < exchange.pushes.size(); ++t) {
    Push& push = exchange.pushes[t];
    const TableSpec& table = tables_[t];
    push.table = &weights_[t];
    if (push.values.empty() || table.holds_statistics) continue;
    if (!gradients_.empty()) std::ranges::copy(push.values, gradients_[t].begin());
    const std::span<float> velocity = own_.Edit(velocities_[t]);
    Accelerate(MomentumOf(table), table.optimizer.weight_decay, push.values,
               transfer.views[t].dense.data(), velocity.data(), {});
    push.values = velocity;
  }
  own_.Start(std::move(exchange), transfer);
}

bool Gossip::takes_full_mean() const {
  return choice_.global_every != 0 && (*round_ + 1) % choice_.global_every == 0;
}

bool Gossip::sends() const {
  if (choice_.gossip_mix == GossipMix::kSender) return team_.member == *round_ % team_.size;
  // Among an odd number, the last goes with the first.
  const uint64_t first = 2 * (*round_ % ((team_.size + 1) / 2));
  return team_.member == first || team_.member == (first + 1) % team_.size;
}

Task Gossip::TurnTo(const Round& next) {
  if (round_) co_await Mix();
  round_.reset();
  gradients_.clear();
  if (next.first == next.end) {
    co_await Pass(tables_, ViewsOf(weights_), /*listens=*/false);
    co_return;
  }
  round_ = next.number;
  if (!choice_.gossip_alpha || !sends()) co_return;
  for (const TableSpec& table : tables_) gradients_.emplace_back(table.rows * table.width, 0.0F);
}

std::vector<TableView> Gossip::ViewsOf(std::span<const TableSpec> tables) {
  Transfer transfer;
  own_.Start({.pulls = PullsOf(tables)}, transfer);
  return std::move(transfer.views);
}

Task Gossip::Pass(std::span<const TableSpec> tables, std::vector<TableView> sent, bool listens) {
  Exchange exchange{.rendezvous = team_.Mean(!sent.empty())};
  if (!sent.empty()) exchange.pushes = Assignments(tables, sent);
  if (listens) exchange.pulls = PullsOf(tables);
  co_await store_.Run(exchange, heard_);
}

void Gossip::MixIn(float share, std::span<const TableSpec> tables) {
  for (size_t t = 0; t < heard_.views.size(); ++t)
    Blend(1 - share, share, heard_.views[t].dense, own_.Edit(tables[t]).data());
}

Task Gossip::Mix() {
  const bool full = takes_full_mean();
  const bool pair = choice_.gossip_mix == GossipMix::kPair;
  const bool sending = full || sends();
  const bool listens = full || pair || !sending;
  const float share = sending ? 1 : pair ? 2.0F / 3 : 0.5F;
  const auto sent = [&](std::span<const TableSpec> tables) {
    return sending ? ViewsOf(tables) : std::vector<TableView>();
  };
  co_await Pass(tables_, sent(weights_), listens);
  MixIn(share, weights_);
  if (choice_.gossip_alpha && !full) {
    co_await MixCorrectedMomentum();
  } else if (choice_.mix_momentum || full) {
    co_await Pass(velocities_, sent(velocities_), listens);
    MixIn(share, velocities_);
  }
}

// b = momentum (alpha b + (1 - alpha) u_s) + g_s. The sender's two terms travel as one.
Task Gossip::MixCorrectedMomentum() {
  const float alpha = choice_.gossip_alpha.value_or(0);
  std::vector<TableView> sent(gradients_.size());
  for (size_t t = 0; t < gradients_.size(); ++t) {
    Blend(1, MomentumOf(tables_[t]) * (1 - alpha), own_.Edit(velocities_[t]), gradients_[t].data());
    sent[t].dense = gradients_[t];
  }
  co_await Pass(velocities_, sent, /*listens=*/sent.empty());
  for (size_t t = 0; t < heard_.views.size(); ++t) {
    const std::span<float> correction = own_.Edit(corrections_[t]);
    Blend(MomentumOf(tables_[t]) * alpha, 1, heard_.views[t].dense, correction.data());
    Blend(0.5, 0.5, correction, own_.Edit(velocities_[t]).data());
  }
}

}  // namespace rowhouse
