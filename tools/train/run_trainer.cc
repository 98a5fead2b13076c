#include "tools/train/run_trainer.h"

#include <fmt/core.h>
#include <glog/logging.h>

#include "models/export/model_dir.h"
#include "models/tagspace/tagspace.h"
#include "ps/base/hash.h"
#include "ps/client/connection.h"
#include "ps/wire/job_done.h"
#include "tools/train/auto_preset.h"
#include "tools/train/benchmark_log.h"
#include "tools/train/recorder.h"
#include "worker/store/local_store.h"
#include "worker/store/remote_store.h"
#include "worker/threads/race.h"
#include "worker/threads/split_model.h"

namespace rowhouse {
namespace {

Dataset Load(const TrainOptions& options) {
  if (const auto* ids = std::get_if<IdOptions>(&options.data)) return LoadIdDataset(*ids);
  return LoadTextDataset(std::get<TextOptions>(options.data));
}

// What every trainer of the job must have alike. Snapshots hold these names and values.
Settings JobSettings(const TrainOptions& options, const Dataset& data) {
  Settings job = options.settings;
  job.push_back({"trainers", std::to_string(options.trainer.team.size)});
  job.push_back({"vocab_text size", std::to_string(data.words)});
  job.push_back({"vocab_tag size", std::to_string(data.tags)});
  if (options.trainer.split == DataSplit::kShared) {
    job.push_back({"training data", fmt::format("{} rows with checksum {:016x}", data.train.rows(),
                                                data.train.fingerprint())});
  } else if (data.names) {
    // Ids that were numbered apart mean different words.
    const uint64_t names =
        Mix(HashBytes(data.names->words.Serialize()), HashBytes(data.names->tags.Serialize()));
    job.push_back({"vocabulary checksum", fmt::format("{:016x}", names)});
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

// One session after another, for as long as the job can roll back.
void TrainOnServers(SessionOptions session, TrainerOptions options, const Model& model,
                    const RowCache& rows, Recorder& recorder,
                    std::optional<Connection>& connection) {
  session.job = options.recovery.job;
  session.may_rejoin = options.strategy.rejoins();
  for (;;) {
    RemoteStore store(connection.emplace(session).session());
    try {
      const Task task = Train(options, model, rows, store, recorder);
      AwaitServers(*connection, store.awaited(), session.startup_timeout);
      while (!task.done()) {
        connection->Wait(store.awaited());
        store.Resume();
      }
      return task.ThrowIfFailed();
    } catch (const JobDoneError&) {
      return;
    } catch (const RolledBackError& error) {
      if (!store.standing().durable) throw;
      LOG(INFO) << error.what();
    }
    session.least_generation = store.standing().generation + 1;
    session.startup_timeout = std::min(session.startup_timeout, 2 * session.timeout);
    options.recovery.has_trained = recorder.summary().examples > 0;
  }
}

// Refuses now what would otherwise fail after a pass.
void CheckOutputs(const TrainOptions& options) {
  if (options.trainer.team.member == 0) {
    SystemDisk().MakeFolder(options.model_dir);
    CheckWritable(SystemDisk(), EpochFolder(options.model_dir, 1));
  }
  if (!options.summary.empty()) CheckWritable(SystemDisk(), options.summary);
}

// `connection` is left for the caller to close.
void LoadAndTrain(const TrainOptions& given, std::optional<Connection>& connection) {
  const Dataset data = Load(given);
  CheckOutputs(given);
  const TrainOptions options = given.with_defaults ? ChooseSettings(given, data) : given;
  const TagSpaceConfig network = options.NetworkFor(data);
  const TagSpace model(network, options.optimizer, options.trainer.seed);
  Recorder recorder(options, data, network);

  TrainerOptions trainer = options.trainer;
  trainer.recovery.job = JobSettings(options, data);
  if (options.races()) return TrainInRace(trainer, options.threads, model, data.train, recorder);
  const SplitModel split(model, options.threads);
  if (options.servers) {
    return TrainOnServers(*options.servers, trainer, split, data.train, recorder, connection);
  }
  LocalStore store;
  if (options.local_snapshots.enabled())
    store.KeepSnapshots(options.local_snapshots, trainer.recovery.job);
  Train(trainer, split, data.train, store, recorder).ThrowIfFailed();
}

}  // namespace

void RunTrainer(const TrainOptions& options) {
  std::optional<Connection> connection;
  try {
    LoadAndTrain(options, connection);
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
