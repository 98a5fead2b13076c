#include "worker/strategy/hierarchical.h"

#include "ps/plan/plan.h"
#include "worker/strategy/own_momentum.h"
#include "worker/strategy/whole_tables.h"

namespace rowhouse {

Hierarchical::Hierarchical(Store& store, Team team, const StrategyChoice& choice)
    : Strategy(store),
      round_steps_(choice.global_every),
      clusters_{choice.clusters, team.member / (team.size / choice.clusters)},
      cluster_{team.size / choice.clusters, team.member % (team.size / choice.clusters)} {
  if (choice.push_fraction > 0) sparsifier_.emplace(state_, choice.push_fraction);
}

Task Hierarchical::Declare(std::span<const TableSpec> tables) {
  tables_ = tables;
  cluster_tables_.assign(tables.begin(), tables.end());
  if (sparsifier_) {
    cluster_tables_ = UnderPlainSgd(tables);
    co_await sparsifier_->Declare(tables);
  }
  if (clusters_.size > 1) {
    for (TableSpec& table : cluster_tables_) {
      table.name = AtHome(table.name, clusters_.member);
      table.initializer = {};  // Carry brings the first values
    }
    const std::vector<TableSpec> global = Stateless(tables);
    co_await store_.Declare(global);
  }
  co_await store_.Declare(cluster_tables_);
}

Rendezvous Hierarchical::ClusterRendezvous() const {
  Rendezvous rendezvous = cluster_.Barrier();
  rendezvous.group = "cluster " + std::to_string(clusters_.member);
  return rendezvous;
}

Exchange Hierarchical::AtTheCluster() const {
  return {.home = clusters_.size > 1 ? std::optional(clusters_.member) : std::nullopt};
}

Task Hierarchical::TurnTo(const Round& next) {
  const bool ends_round = std::exchange(in_round_, next.first != next.end);
  // Between rounds, and so in every snapshot, the job's tables hold the model.
  const bool starts_job = !std::exchange(started_, true);
  if (clusters_.size == 1 || !(ends_round || starts_job)) co_return;
  Transfer meeting;
  if (ends_round)
    co_await MeetTheCluster(std::exchange(had_batch_, false) ? "trained" : "", meeting);
  // There are no payloads if all were empty.
  if (cluster_.member == 0) co_await Carry(ends_round, /*has_trained=*/!meeting.payloads.empty());
  co_await MeetTheCluster("", meeting);
}

Task Hierarchical::MeetTheCluster(const char* payload, Transfer& transfer) {
  Exchange exchange = AtTheCluster();
  exchange.rendezvous = ClusterRendezvous();
  exchange.rendezvous->payload = payload;
  exchange.rendezvous->listens = cluster_.member == 0;
  co_await store_.Run(exchange, transfer);
}

Task Hierarchical::Carry(bool takes_mean, bool has_trained) {
  Transfer own;
  Exchange global{.pulls = PullsOf(tables_), .level = Level::kGlobal};
  if (has_trained) {
    Exchange fetch{.pulls = PullsOf(cluster_tables_)};
    co_await store_.Run(fetch, own);
    global.pushes = Assignments(tables_, own.views);
  }
  if (takes_mean) {
    global.rendezvous = clusters_.Mean(has_trained);
    global.rendezvous->group = "clusters";
  }
  Transfer mean;
  co_await store_.Run(global, mean);
  Exchange deliver = AtTheCluster();
  deliver.pushes = Assignments(cluster_tables_, mean.views);
  co_await store_.Run(deliver, own);
}

void Hierarchical::Arrange(Exchange& step, bool had_batch) {
  had_batch_ |= had_batch;
  step.rendezvous = ClusterRendezvous();
  step.rendezvous->weight = had_batch ? 1 : 0;
}

void Hierarchical::Start(Exchange exchange, Transfer& transfer) {
  // The transfer still holds the weights at which the gradient was taken.
  if (sparsifier_ && exchange.rendezvous && exchange.rendezvous->weight > 0)
    sparsifier_->Sparsify(exchange.pushes, transfer.views);
  for (size_t t = 0; t < exchange.pushes.size(); ++t)
    exchange.pushes[t].table = &cluster_tables_[t];
  for (size_t t = 0; t < exchange.pulls.size(); ++t) exchange.pulls[t].table = &cluster_tables_[t];
  exchange.home = AtTheCluster().home;
  store_.Start(std::move(exchange), transfer);
}

}  // namespace rowhouse
