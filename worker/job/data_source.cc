#include "worker/job/data_source.h"

#include "ps/base/fail.h"
#include "ps/wire/zmq_transport.h"
#include "worker/driver/socket_driver.h"
#include "worker/job/job_data.h"
#include "worker/job/resolve.h"
#include "worker/reader/remote_rows.h"

namespace rowhouse {
namespace {

ReaderClientOptions ReaderClientOptionsFor(const JobPlan& plan, const ReadersContact& readers,
                                           uint32_t trainer) {
  ReaderClientOptions client{
      .reading = {ReadingTerms(plan), readers.timeout, readers.startup_timeout},
      .trainer = trainer,
      .incarnation = UniqueNumber() | 1};
  for (const Endpoint& reader : readers.endpoints) client.readers.push_back(reader.ToString());
  return client;
}

// Nothing if there are no data.
std::optional<InputKind> KindOf(const Dataset& data) {
  if (data.columns) return InputKind::kColumns;
  if (data.input) return InputKind::kNumbers;
  return data.words > 0 ? std::optional(InputKind::kText) : std::nullopt;
}

// The driver keeps the pings going while the trainer computes, or waits for the servers.
class SocketReaderConnection final : public ReaderConnection {
 public:
  SocketReaderConnection(const JobPlan& plan, const ReadersContact& readers, uint32_t trainer)
      : transport_(Dial(readers.endpoints, readers.keys, readers.timeout, {"reader"})),
        client_(ReaderClientOptionsFor(plan, readers, trainer), *transport_),
        driver_(client_, *transport_) {}

  void Until(const std::function<bool(ReaderClient&)>& condition) override {
    driver_.Run(driver_.Until([&] { return condition(client_); }));
  }

 private:
  std::unique_ptr<Transport> transport_;
  ReaderClient client_;
  SocketDriver driver_;
};

}  // namespace

DataSource::DataSource(const JobPlan& given) : given_(given) {}

DataSource::~DataSource() = default;

void DataSource::Fetch(uint32_t trainer, bool with_test_rows) {
  connection_ = std::make_unique<SocketReaderConnection>(given_, given_.readers.value(), trainer);
  remote_ = std::make_unique<RemoteRows>(*connection_);
  data_ = remote_->FetchDataset(with_test_rows);
  chosen_ = remote_->chosen();
  // In the order of InputKind.
  constexpr std::array kNames = {"text", "images or numbers", "a click log"};
  if (const std::optional<InputKind> kind = KindOf(data_); kind && kind != given_.family->input()) {
    Fail<InputError>("the readers have {}; give every process the same $network",
                     kNames.at(static_cast<size_t>(*kind)));
  }
}

const Dataset& DataSource::LoadForTrainer() {
  const uint32_t trainer = given_.trainer.team.member;
  if (given_.readers) {
    Fetch(trainer, /*with_test_rows=*/trainer == 0 && !given_.federation);
  } else {
    data_ = LoadOwnData(given_);
    if (given_.federation) data_.test.reset();
  }
  return data_;
}

const Dataset* DataSource::LoadForScheduler() {
  if (given_.readers) {
    Fetch(kVisitor, /*with_test_rows=*/true);
    remote_ = nullptr;
    connection_ = nullptr;
  } else {
    data_ = LoadSchedulersData(given_).value_or(Dataset());
  }
  return KindOf(data_) ? &data_ : nullptr;
}

JobPlan DataSource::ResolvePlan(TrainCallbacks& callbacks) {
  JobPlan plan = Resolve(given_, data_, callbacks, given_.readers ? &chosen_ : nullptr);
  const std::optional<InputShape> augmented = plan.AugmentedShape(data_);
  if (remote_) {
    remote_->set_augmented(augmented.has_value());
    remote_->set_takes_untagged(plan.traits.takes_untagged_rows);
    rows_ = remote_.get();
  } else {
    rows_ = &local_.emplace(data_.train, augmented);
  }
  return plan;
}

void DataSource::Leave(const std::string& failure) {
  if (connection_) connection_->Leave(failure);
}

Settings ReadingTerms(const JobPlan& plan) {
  Settings terms = {{"trainers", std::to_string(plan.trainer.team.size)}};
  if (plan.federation) terms.push_back({"strategy", "fedavg"});
  if (plan.classes != 0) terms.push_back({"classes", std::to_string(plan.classes)});
  if (plan.augment) terms.push_back({"augment", *plan.augment ? "1" : "0"});
  for (const char* name :
       {"partition", "partition_seed", "shards_per_client", "percent_iid", "dirichlet_alpha",
        "data_split", "class_weights", "init_from", "pretrained_vectors"}) {
    if (const std::string* value = FindSetting(plan.settings, name))
      terms.push_back({name, *value});
  }
  return terms;
}

}  // namespace rowhouse
