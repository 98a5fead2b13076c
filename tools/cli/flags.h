// All flags: a job's settings, and those that only the command has.
#ifndef TOOLS_CLI_FLAGS_H_
#define TOOLS_CLI_FLAGS_H_

#include <string>
#include <vector>

#include "models/family.h"
#include "ps/log/position.h"
#include "ps/wire/keys.h"
#include "worker/job/config.h"

namespace rowhouse {

struct CommandFlags : JobConfig {
  CommandFlags();

  // Refuses a senseless value of the flags that many commands take.
  void CheckShared() const;
  // What `k` asks for, which may be more than a model has.
  size_t MostTags() const { return *k < 0 ? SIZE_MAX : *k; }
  // What `k`, `probabilities` and `threshold` ask of that model. With a threshold, `k` is all tags
  // unless it is given, if `takes_all` or if the threshold is auto.
  Ranking RankingFor(const SavedModel& model, bool takes_all) const;

  // What `durable` and `fsync` ask for.
  Durability ChosenDurability() const;

  // Those of the flags that were given, as arguments for another process.
  std::vector<std::string> AsArguments(const OptionNames& names) const;

  // The index of all flags: those below, and the job's.
  OptionIndex every{&all};

  // Each has its name, its default, its tags, its help and perhaps what is allowed.
  // clang-format off
  Option<std::string> out{every, "out", "", 0, "where to write the result"};
  Option<std::string> format{every, "format", "", 0,
      "for export, onnx (default), vec or quantized; for job, folders (default), slurm or "
      "kubernetes"};
  Option<std::string> onnx_input{every, "onnx_input", "ids", 0,
      "what an ONNX graph takes: ids of words, or text", OneOf("ids text")};
  Option<bool> json{every, "json", false, 0, "print JSON"};
  Option<int32_t> k{every, "k", 1, 0, "how many of the best tags to take for a text; -1 for all"};
  Option<std::string> threshold{every, "threshold", "-1", 0,
      "leave out tags that score below this; auto for the probability that served best on "
      "held-out rows"};
  Option<bool> probabilities{every, "probabilities", false, 0,
      "let a tag's score, and $threshold, be a probability instead of a cosine"};
  Option<bool> explain{every, "explain", false, 0,
      "after each score, give the words that weighed most"};
  Option<bool> embed{every, "embed", false, 0, "print each text's vector instead of its tags"};
  Option<std::string> listen{every, "listen", "", 0,
      "answer JSON over HTTP at this host:port, or at this port of 127.0.0.1"};
  Option<uint32_t> start_index{every, "start_index", 1, 0, "the first epoch to score"};
  Option<uint32_t> last_index{every, "last_index", 0, 0,
      "the last epoch to score; 0 for the last that is saved"};
  Option<bool> per_tag{every, "per_tag", false, 0,
      "print a table of precision, recall and F1 for each tag"};
  Option<std::string> job{every, "job", "", 0,
      "a folder from `rowhouse job`: this process's own, or the whole job's"};
  Option<std::string> metrics_endpoint{every, "metrics_endpoint", "", 0,
      "a host:port on which to serve /metrics, /healthz and /readyz over HTTP"};
  Option<int32_t> max_restarts{every, "max_restarts", 10, 0,
      "how many killed processes to restart, where the job can go on", Between(0, INT32_MAX)};
  Option<std::string> sweep{every, "sweep", "", 0,
      "a run for each combination of values, as in 'cohort=10,30;base_lr=0.1,0.01'"};
  Option<bool> accept_loss{every, "accept_loss", false, 0,
      "serve although rows are lost: without a snapshot, or with a damaged log"};
  Option<bool> durable{every, "durable", false, 0,
      "acknowledge a change only once it is in a log in $snapshot_dir, so that it outlasts a kill"};
  Option<bool> fsync{every, "fsync", false, 0,
      "with $durable: sync the log, so that a change outlasts a power cut too"};
  Option<std::string> follow{every, "follow", "", 0,
      "be a read-only copy of the server at this host:port"};
  Option<std::string> follow_key_dir{every, "follow_key_dir", "", 0,
      "a client's folder of keys for that server, if not $key_dir"};
  Option<bool> service{every, "service", false, 0,
      "for kubernetes: write durable servers that stay, instead of a training job"};
  Option<int32_t> followers{every, "followers", 1, 0,
      "for $service: the followers of each server", Between(0, 16)};
  Option<std::string> checkpoint_dir{every, "checkpoint_dir", "", 0,
      "the folder of named checkpoints, if not `checkpoints` in $snapshot_dir"};
  Option<bool> read_only{every, "read_only", false, 0,
      "the new clients may only read the tables of `serve`"};
  Option<std::string> clients{every, "clients", kUsualClient.data(), 0,
      "the names of the new clients, with commas"};
  Option<bool> watch{every, "watch", false, 0,
      "show the rates, tables and trainers of servers, given with commas, every second"};
  Option<int32_t> memory_gb{every, "memory_gb", 2, 0,
      "the memory to request for each process; of Slurm, only if given", Between(1, 1 << 16)};
  Option<int32_t> volume_gb{every, "volume_gb", 0, 0,
      "the size of each server's volume, if not enough for snapshots of $memory_gb", Between(1, 1 << 20)};
  Option<std::string> image{every, "image", "", 0, "the pods' image, if not rowhouse:VERSION"};
  Option<std::string> data_claim{every, "data_claim", "rowhouse-data", 0,
      "the volume claim that holds the data and gets the model"};

  // Of `bench`.
  Option<int32_t> dim{every, "dim", 16, 0, "floats in a row"};
  Option<int64_t> keys{every, "keys", 1'000'000, 0, "rows in the sparse table", Between(1, 4e9)};
  Option<int32_t> batch{every, "batch", 4096, 0,
      "keys in a pull or push; for latency, 1 if not given"};
  Option<std::string> distribution{every, "distribution", "uniform", 0,
      "how keys are drawn: uniform, or zipf with exponent 1", OneOf("uniform zipf")};
  Option<std::string> precision{every, "precision", "fp32", 0,
      "how the sparse table holds its rows: fp32, fp16 or bf16"};
  Option<int32_t> megabytes{every, "megabytes", 4, 0,
      "for dense: the size of the table, in units of 2^20 bytes", Between(1, 1 << 20)};
  Option<double> seconds{every, "seconds", 2, 0, "how long to measure", Above(0, 600)};
  // clang-format on
};

}  // namespace rowhouse

#endif  // TOOLS_CLI_FLAGS_H_
