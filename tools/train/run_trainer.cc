#include "tools/train/run_trainer.h"

#include <fmt/core.h>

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

void TrainOnServers(const TrainOptions& options, const Model& model, const Dataset& data,
                    Observer& observer) {
  SessionOptions session = *options.servers;
  session.job = JobSettings(options, data);
  Connection connection(session);
  RemoteStore store(connection.session());
  try {
    const Task task = Train(options.trainer, model, data.train, store, observer);
    while (!task.done()) {
      connection.Wait(store.awaited());
      store.Resume();
    }
    task.ThrowIfFailed();
  } catch (const std::exception& error) {
    connection.Close(error.what());
    throw;
  }
  connection.Close();
}

}  // namespace

void RunTrainer(const TrainOptions& options) {
  const Dataset data = Load(options);
  TagSpaceConfig network = options.network;
  network.words = data.words;
  network.tags = data.tags;
  const TagSpace model(network, options.optimizer, options.trainer.seed);
  Recorder recorder(options, data, network);
  if (!options.summary.empty()) CheckWritable(SystemDisk(), options.summary);

  if (options.servers) {
    TrainOnServers(options, model, data, recorder);
  } else {
    LocalStore store;
    Train(options.trainer, model, data.train, store, recorder).ThrowIfFailed();
  }
  if (!options.summary.empty()) {
    PublishFile(SystemDisk(), options.summary, recorder.summary().ToJson());
  }
  PrintLine("finish training");
}

}  // namespace rowhouse
