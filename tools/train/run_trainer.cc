#include "tools/train/run_trainer.h"

#include <fmt/core.h>
#include <glog/logging.h>

#include "models/tagspace/tagspace.h"
#include "ps/base/hash.h"
#include "ps/client/connection.h"
#include "tools/train/benchmark_log.h"
#include "tools/train/recorder.h"
#include "worker/store/local_store.h"
#include "worker/store/remote_store.h"

namespace rowhouse {
namespace {

Dataset Load(const TrainOptions& options) {
  if (const auto* ids = std::get_if<IdOptions>(&options.data)) return LoadIdDataset(*ids);
  return LoadTextDataset(std::get<TextOptions>(options.data));
}

// What every trainer of the job must have alike.
Settings JobSettings(const TrainOptions& options, const Dataset& data) {
  Settings job = options.settings;
  job.push_back({"the vocabulary size in vocab_text", std::to_string(data.words)});
  job.push_back({"the vocabulary size in vocab_tag", std::to_string(data.tags)});
  if (std::holds_alternative<TextOptions>(options.data)) {
    // Ids that were numbered apart mean different words.
    const uint64_t names =
        Mix(HashBytes(data.names->words.Serialize()), HashBytes(data.names->tags.Serialize()));
    job.push_back({"the checksum of the words and tags", fmt::format("{:016x}", names)});
  }
  if (options.trainer.split == DataSplit::kShared) {
    job.push_back({"the training data (under --data_split=shared)",
                   fmt::format("{} rows with checksum {:016x}", data.train.rows(),
                               data.train.fingerprint())});
  }
  return job;
}

// Says what the first wait is for, if it is long.
void AwaitServers(Connection& connection, const Call& first, Duration timeout) {
  connection.Wait(first, SystemClock().Now() + kNoticeableWait);
  for (const Endpoint& server : connection.session().Unanswered()) {
    if (first.done()) return;
    LOG(INFO) << fmt::format("waiting up to {} s for server {}", ToSeconds(timeout),
                             server.ToString());
  }
}

// `connection` is left for the caller to close.
Summary LoadAndTrain(const TrainOptions& options, std::optional<Connection>& connection) {
  const Dataset data = Load(options);
  TagSpaceConfig network = options.network;
  network.words = data.words;
  network.tags = data.tags;
  const TagSpace model(network, options.optimizer, options.trainer.seed);
  Recorder recorder(options, data, network);
  if (!options.summary.empty()) CheckWritable(SystemDisk(), options.summary);

  if (!options.servers) {
    LocalStore store;
    Train(options.trainer, model, data.train, store, recorder).ThrowIfFailed();
    return recorder.summary();
  }
  SessionOptions session = *options.servers;
  session.job = JobSettings(options, data);
  RemoteStore store(connection.emplace(session).session());
  const Task task = Train(options.trainer, model, data.train, store, recorder);
  AwaitServers(*connection, store.awaited(), session.startup_timeout);
  while (!task.done()) {
    connection->Wait(store.awaited());
    store.Resume();
  }
  task.ThrowIfFailed();
  return recorder.summary();
}

}  // namespace

void RunTrainer(const TrainOptions& options) {
  std::optional<Connection> connection;
  try {
    const Summary summary = LoadAndTrain(options, connection);
    if (!options.summary.empty()) PublishFile(SystemDisk(), options.summary, summary.ToJson());
  } catch (const std::exception& error) {
    // The servers hear of it even if the data never loaded, so that nobody waits for this trainer.
    if (options.servers && !connection) connection.emplace(*options.servers);
    if (connection) connection->Close(error.what());
    throw;
  }
  if (connection) connection->Close();
  PrintLine("finish training");
}

}  // namespace rowhouse
