// A job as its user describes it: the one table of settings.
//
//   JobConfig config;
//   config.input = "train.csv";
//   config.pass_num = 3;
//   const Summary summary = Train(config);
//
// Help lists the settings in this order, and snapshots and privacy ledgers depend on it.
#ifndef WORKER_JOB_CONFIG_H_
#define WORKER_JOB_CONFIG_H_

#include "models/nn/input.h"
#include "models/tagspace/config.h"
#include "ps/disk/options.h"
#include "ps/plan/plan.h"
#include "ps/wire/limits.h"
#include "worker/job/option.h"

namespace rowhouse {

struct JobConfig {
  enum Tag : uint32_t {
    // It shapes the result: trainers must agree on it, the summary lists it, a resume compares it,
    // and a sweep may vary it.
    kResult = 1U << 0,
    // With kResult, it counts only when it is given.
    kIfGiven = 1U << 1,
    // With kResult, it counts even where it has no effect.
    kAlways = 1U << 2,
    // A sweep may vary it, although it lacks kResult.
    kSwept = 1U << 3,
    // It shapes the tables, so a server that is given it holds the trainers to it.
    kTables = 1U << 4,

    // It has an effect only if the model's family names it, or the strategy does.
    kModel = 1U << 5,
    kStrategy = 1U << 6,
    // Only under fedavg, a partition, or DP.
    kRounds = 1U << 7,
    kPartition = 1U << 8,
    kPrivacy = 1U << 9,

    // It says where the data are: id files, images or numbers, or raw text.
    kIds = 1U << 10,
    kNumbers = 1U << 11,
    kText = 1U << 12,
    kSnapshots = 1U << 13,
    kOther = 1U << 14,

    // These are about processes, and not about what is trained: who and where this one is, how many
    // there are, and their threads, timeouts, keys and transport.
    kPlacement = 1U << 15,
    kCounts = 1U << 16,
    kProcess = 1U << 17,
    // With kResult, it counts only where it differs from its default. A new setting needs this, or
    // else no job of an earlier release could be resumed.
    kIfChanged = 1U << 18,
    // It says how to read the columns of a click log.
    kColumns = 1U << 19,
    kTier = 1U << 20,
  };

  static constexpr int kLargestBatch = 1'000'000;

  JobConfig();

  // Those that say what to train and how, which all processes of a job have alike.
  OptionNames TrainingSettings() const;

  // These list what there is to choose from.
  static std::string_view NetworkHelp();
  static std::string_view OptimizerHelp();
  static std::string_view StrategyHelp();

  OptionIndex all;

  // Each has its name, its default, its tags, its help and perhaps what is allowed.
  // clang-format off
  Option<std::string> train_dir{all, "train_dir", "train_data", kIds,
      "a folder of id files, as `prepare` writes them"};
  Option<std::string> test_dir{all, "test_dir", "", kIds,
      "a folder of id files on which to measure accuracy"};
  Option<std::string> vocab_text_path{all, "vocab_text_path", "vocab_text.txt", kIds,
      "the file that holds the number of words"};
  Option<std::string> vocab_tag_path{all, "vocab_tag_path", "vocab_tag.txt", kIds,
      "the file that holds the number of tags"};
  Option<std::string> data_dir{all, "data_dir", "", kNumbers,
      "images or numbers: a folder of IDX, CIFAR or CSV files, or one CSV file"};
  Option<int32_t> classes{all, "classes", 0, kNumbers,
      "for $data_dir: the number of classes; the highest label + 1 if not given",
      Between(2, kMostClasses)};
  Option<std::string> input{all, "input", "", kText,
      "labelled text, or for deepfm and fm a click log: a file, a folder or a pattern such as "
      "'part-*.csv'"};
  Option<std::string> test_input{all, "test_input", "", kText,
      "labelled rows on which to measure accuracy: a file, a folder or a pattern"};
  Option<std::string> input_format{all, "input_format", "auto", kText,
      "auto, csv (commas, semicolons or bars), tsv, fasttext, jsonl, tag_first for `TAG text`, or "
      "files for a file or folder for each tag",
      OneOf("auto csv tsv fasttext jsonl tag_first files")};
  Option<std::string> text_column{all, "text_column", "", kText,
      "the text's columns, by name or number from 1, with commas; recognised if not given"};
  Option<std::string> tag_column{all, "tag_column", "", kText,
      "the tag's column, by name or number from 1, or with commas a 0/1 column for each tag; "
      "recognised if not given"};
  Option<std::string> tag_separator{all, "tag_separator", "", kText,
      "what stands between several tags in one cell, such as '|'"};
  Option<std::string> label_prefix{all, "label_prefix", "__label__", kText,
      "what marks a word of a line as a tag, such as '#'"};
  Option<std::string> tokenizer{all, "tokenizer", "punctuation", kText,
      "punctuation for words and signs, unicode for words alone, or benchmark for the tokens and "
      "columns (1 and 3) of text2paddle.py", OneOf("punctuation unicode benchmark")};
  Option<std::string> id_columns{all, "id_columns", "", kColumns,
      "for deepfm and fm: columns whose numbers are ids, by name or number from 1, with commas"};
  Option<std::string> ignore_columns{all, "ignore_columns", "", kColumns,
      "for deepfm and fm: columns to leave out, by name or number from 1, with commas"};

  Option<std::string> preset{all, "preset", "", kOther,
      "benchmark for the defaults shown here, or auto for settings chosen for the data; if not "
      "given, auto with $input", OneOf("benchmark auto")};

  Option<std::string> network{all, "network", "tagspace", kResult | kTables, NetworkHelp()};
  Option<int32_t> emb_dim{all, "emb_dim", 10, kResult | kTables | kModel,
      "components of a word's, tag's or feature's embedding", Between(1, TagSpaceConfig::kMostEmbDim)};
  Option<int32_t> hid_dim{all, "hid_dim", 1000, kResult | kTables | kModel,
      "for conv: the number of filters; for deepfm: the width of the first layer", Between(1, TagSpaceConfig::kMostHidDim)};
  Option<int32_t> win_size{all, "win_size", 5, kResult | kTables | kModel,
      "for conv: the words under a filter", Between(1, TagSpaceConfig::kMostWinSize)};
  Option<std::string> optimizer{all, "optimizer", "sgd", kResult | kTables, OptimizerHelp()};
  Option<double> base_lr{all, "base_lr", 0.01, kResult | kTables,
      "the learning rate", Between(1e-30, 1e38)};
  Option<double> epsilon{all, "epsilon", 1e-6, kResult | kTables | kIfChanged,
      "for adam and the adagrads: what is added to the root in the divisor", Between(1e-30, 1e38)};
  Option<double> momentum{all, "momentum", 0.9, kResult | kTables,
      "for $optimizer=momentum: the momentum; for adam: the first beta", Between(0, 0.999999)};
  Option<double> weight_decay{all, "weight_decay", 0, kResult | kTables,
      "the share of a row's weights that is added to its gradient", Between(0, 1e38)};
  Option<double> clip{all, "clip", 0, kResult | kTables,
      "the greatest length of a row's gradient; 0 for any", Between(0, 1e38)};
  Option<double> warmup{all, "warmup", 0, kResult | kTables,
      "the share of the run in which the rate rises to $base_lr", Between(0, 1)};
  Option<std::string> lr_drops{all, "lr_drops", "", kResult | kTables,
      "shares of the run at which the rate falls tenfold, as in 0.5,0.8"};
  Option<bool> lr_decay{all, "lr_decay", false, kResult | kTables,
      "lower the rate in a straight line, to zero at the end of the run"};
  Option<std::string> encoder{all, "encoder", "conv", kResult | kTables | kModel,
      "conv, or bag for the mean of the words' and n-grams' embeddings", OneOf("conv bag")};
  Option<int32_t> ngrams{all, "ngrams", 1, kResult | kTables | kModel,
      "for bag: the most words in a run that gets an embedding of its own",
      Between(1, TagSpaceConfig::kMostNgrams)};
  Option<std::string> subwords{all, "subwords", "0", kResult | kModel | kIfChanged,
      "for bag: the shortest and longest character n-grams of a word, as in 2,5; 0 for none"};
  Option<bool> idf{all, "idf", false, kResult | kModel | kIfChanged,
      "for bag: let rare words weigh more"};
  Option<std::string> loss{all, "loss", "hardest", kResult | kModel,
      "hardest (negative), warp or softmax; or for bag, with an axis for each tag: squared_hinge, "
      "logistic or multinomial", OneOf("hardest warp softmax squared_hinge logistic multinomial")};
  Option<std::string> class_weights{all, "class_weights", "equal", kResult | kModel | kIfChanged,
      "equal for all rows to count alike, or balanced for all tags to", OneOf("equal balanced")};
  Option<int32_t> neg_size{all, "neg_size", 3, kResult | kModel,
      "wrong tags drawn for each example", Between(1, INT32_MAX)};
  Option<double> margin{all, "margin", 0.1, kResult | kModel,
      "by how much the right tag's cosine should beat a wrong one's", Between(0, 2)};
  Option<double> word_dropout{all, "word_dropout", 0, kResult | kModel,
      "the share of words left out of each example", Below(0, 1)};
  Option<int32_t> admit_after{all, "admit_after", 1, kResult | kModel | kIfChanged,
      "for deepfm and fm: the steps that a value must come in before it gets a row", Between(1, 1 << 24)};
  Option<std::string> pretrained_vectors{all, "pretrained_vectors", "",
      kResult | kModel | kIfChanged, "a .vec file with the vectors from which words start"};
  Option<std::string> init_from{all, "init_from", "", kResult | kIfChanged,
      "a saved model to train on from; the data may bring new words and tags"};
  Option<int32_t> pass_num{all, "pass_num", 10, kResult, "passes over the data", Between(1, 1e6)};
  Option<int32_t> batch_size{all, "batch_size", 5, kResult,
      "examples in a batch", Between(1, kLargestBatch)};
  Option<int32_t> num_devices{all, "num_devices", 1, kResult,
      "multiplies $batch_size; with $use_cuda, the GPUs that share a batch"};
  Option<uint64_t> seed{all, "seed", 1, kResult,
      "decides first weights, the order of rows, negatives and dropout"};
  Option<std::string> data_split{all, "data_split", "shared", kResult,
      "shared: trainers divide the same rows; own: each trains on all of its own",
      OneOf("shared own")};

  Option<std::string> strategy{all, "strategy", "sync", kResult, StrategyHelp()};
  Option<int32_t> staleness{all, "staleness", 4, kResult | kStrategy | kAlways,
      "for ssp: the most steps of any trainer that parameters may lack", Between(0, INT32_MAX)};
  Option<int32_t> local_steps{all, "local_steps", 100, kResult | kStrategy | kAlways,
      "for geo, fedavg, local_sgd and gossip: the steps between exchanges; if not given, 4 for "
      "the last two, and $local_epochs for fedavg", Between(1, INT32_MAX)};
  Option<std::string> wire_precision{all, "wire_precision", "fp32", kResult | kIfChanged,
      "how pulled and pushed values travel: fp32, or in half the bytes as fp16 or bf16"};
  Option<bool> augment{all, "augment", false, kNumbers | kSwept,
      "for $data_dir: crop and mirror the training images at random; for CIFAR, 1 if not given"};
  Option<double> push_fraction{all, "push_fraction", 0, kResult | kStrategy,
      "for sync and hierarchical: send only this share of each gradient, its largest values; 0 "
      "for off", Between(0, 1)};
  Option<int32_t> clusters{all, "clusters", 1, kResult | kStrategy,
      "for hierarchical: the clusters into which the trainers divide", Between(1, 1000)};
  Option<int32_t> global_every{all, "global_every", 6, kResult | kStrategy,
      "for hierarchical and gossip: the steps, or the rounds of gossip, between means of all; "
      "gossip takes none if not given"};
  Option<std::string> gossip_mix{all, "gossip_mix", "pair", kResult | kStrategy,
      "for gossip: pair, to mix in a pair's mean, or sender, to mix in one trainer's model",
      OneOf("pair sender")};
  Option<bool> mix_momentum{all, "mix_momentum", false, kResult | kStrategy,
      "for gossip: mix the momentum as well as the weights"};
  Option<double> gossip_alpha{all, "gossip_alpha", 0.45, kResult | kStrategy | kIfGiven,
      "for $gossip_mix=sender: mix in a corrected momentum, with this alpha; off if not given",
      Between(0, 1)};

  Option<int32_t> rounds{all, "rounds", 50, kResult | kRounds,
      "for fedavg: the most rounds", Between(1, 1e6)};
  Option<int32_t> cohort{all, "cohort", 0, kResult | kRounds,
      "for fedavg: the trainers that are sampled for each round; all if not given"};
  Option<int32_t> min_cohort{all, "min_cohort", 1, kResult | kRounds,
      "for fedavg: the fewest updates that make a round; with fewer it is abandoned"};
  Option<double> round_secs{all, "round_secs", 0, kSwept | kRounds,
      "for fedavg: how long a live trainer may take to answer; 0 for any time", Between(0, 1e6)};
  Option<int32_t> local_epochs{all, "local_epochs", 1, kResult | kRounds,
      "for fedavg: a trainer's passes over its rows in a round, unless $local_steps is given",
      Between(1, 1e6)};
  Option<bool> weighted{all, "weighted", true, kResult | kRounds,
      "for fedavg: weight the trainers' updates by their rows; 0 weights them equally"};
  Option<double> target_accuracy{all, "target_accuracy", 0, kResult | kRounds | kIfGiven,
      "for fedavg: stop after the first round whose test accuracy reaches this, 0 to 1; no target"
      " if not given", Between(0, 1)};
  Option<std::string> server_optimizer{all, "server_optimizer", "sgd", kResult | kRounds,
      "for fedavg: the optimiser that takes a round's mean update, named as in $optimizer"};
  Option<double> server_lr{all, "server_lr", 1, kResult | kRounds,
      "for fedavg: the rate of $server_optimizer; for adam and the adagrads, 0.01 if not given",
      Between(1e-30, 1e38)};
  Option<double> prox_mu{all, "prox_mu", 0, kResult | kRounds,
      "for fedavg: FedProx's pull towards the weights with which the round began",
      Between(0, 1e38)};
  Option<int32_t> save_every{all, "save_every", 0, kResult | kRounds,
      "for fedavg: rounds between saved models, on the scheduler and every trainer; 0 for the "
      "last alone", Between(0, INT32_MAX)};
  Option<bool> secure_aggregation{all, "secure_aggregation", false, kResult | kRounds,
      "for fedavg: mask each update, so that the servers learn only the sum"};
  Option<int32_t> secure_threshold{all, "secure_threshold", 0, kResult | kRounds,
      "for $secure_aggregation: the trainers that it takes to unmask a sum; a majority of $cohort"
      " if not given"};

  Option<std::string> partition{all, "partition", "iid", kResult | kPartition,
      "how rows are dealt to clients: iid, shards, mixed, some_iid or dirichlet"};
  Option<uint64_t> partition_seed{all, "partition_seed", 1, kResult | kPartition,
      "decides who gets which rows; $seed if not given"};
  Option<int32_t> shards_per_client{all, "shards_per_client", 2, kResult | kPartition,
      "for shards: a client's runs of sorted rows; for mixed and some_iid: its labels",
      Between(1, INT32_MAX)};
  Option<double> percent_iid{all, "percent_iid", 50, kResult | kPartition,
      "for mixed: the percentage of a client's rows that are random; for some_iid: that of such "
      "clients", Between(0, 100)};
  Option<double> dirichlet_alpha{all, "dirichlet_alpha", 0.5, kResult | kPartition,
      "for dirichlet: the lower, the fewer labels a client has"};

  Option<double> dp_clip{all, "dp_clip", 1, kResult | kPrivacy,
      "for DP-SGD: the greatest length of one example's gradient", Between(1e-9, 1e9)};
  Option<double> dp_sigma{all, "dp_sigma", 0, kResult | kPrivacy,
      "train with DP-SGD, with noise of this many times $dp_clip", Above(0, 1e6)};
  Option<double> dp_epsilon{all, "dp_epsilon", 0, kResult | kPrivacy,
      "train with DP-SGD, with the noise that spends no more than this", Above(0, 1e6)};
  Option<double> dp_delta{all, "dp_delta", 1e-5, kResult | kPrivacy,
      "for DP-SGD: the delta at which epsilon is given", Above(0, 0.5)};

  Option<std::string> snapshot_dir{all, "snapshot_dir", "", kSnapshots,
      "the folder of snapshots, with a folder in it for each process"};
  Option<int64_t> snapshot_steps{all, "snapshot_steps", 0, kSnapshots,
      "steps between snapshots; 0 leaves it to $snapshot_secs", Between(0, 1e18)};
  Option<double> snapshot_secs{all, "snapshot_secs", 60, kSnapshots,
      "seconds between snapshots, unless only $snapshot_steps is given", Between(0.001, 1e6)};
  // At least two, so that one damaged file never takes all.
  Option<int32_t> snapshot_keep{all, "snapshot_keep", 3, kSnapshots,
      "how many snapshots to keep", Between(2, 100)};

  Option<std::string> disk_dir{all, "disk_dir", "", kTier,
      "a folder for the rows of sparse tables that do not fit $cache_gb"};
  Option<double> cache_gb{all, "cache_gb", 1, kTier,
      "with $disk_dir: the gigabytes of memory that each server's sparse tables take",
      Between(TierOptions::kLeastCacheGb, TierOptions::kMostCacheGb)};

  Option<std::string> model_dir{all, "model_dir", "model_", kOther,
      "the folder of saved models, one epoch_N for each pass"};
  Option<int32_t> print_batch{all, "print_batch", 10, kOther,
      "batches between TRAIN lines", Between(1, INT32_MAX)};
  Option<std::string> summary{all, "summary", "", kOther,
      "the JSON file in which to describe the run"};
  Option<bool> use_cuda{all, "use_cuda", false, kOther,
      "train TagSpace's convolution on $num_devices NVIDIA GPUs"};
  Option<bool> parallel{all, "parallel", false, kOther,
      "for the benchmark's train.py; it changes nothing, so see $threads"};

  Option<bool> is_local{all, "is_local", true, kPlacement,
      "1 trains in this process alone; $role without it means 0"};
  Option<std::string> role{all, "role", "pserver", kPlacement,
      "pserver, trainer, scheduler or reader; or auto, to be given one by mpirun, srun, an "
      "Indexed Job, Paddle's launcher or the scheduler",
      OneOf("pserver trainer scheduler reader auto")};
  Option<std::string> endpoints{all, "endpoints", "127.0.0.1:6000", kPlacement,
      "every server's host:port, with commas"};
  Option<std::string> current_endpoint{all, "current_endpoint", "127.0.0.1:6000", kPlacement,
      "which endpoint this server or reader is, if there are several"};
  Option<std::string> scheduler_endpoint{all, "scheduler_endpoint", "127.0.0.1:9091", kPlacement,
      "the host:port of a federated job's scheduler"};
  Option<std::string> bind{all, "bind", "", kPlacement,
      "the host or host:port to listen on, if not that of $current_endpoint"};
  Option<bool> allow_insecure{all, "allow_insecure", false, kPlacement,
      "listen beyond loopback without keys, open to all who reach it"};
  Option<int32_t> trainer_id{all, "trainer_id", 0, kPlacement,
      "this trainer's number, from 0; with $job, also a server's or reader's"};
  Option<std::string> reader_endpoints{all, "reader_endpoints", "", kPlacement,
      "every reader's host:port, with commas; trainers then open no data"};
  Option<int32_t> trainers{all, "trainers", 1, kCounts,
      "the number of trainers", Between(1, kLargestGroup)};
  Option<int32_t> pservers{all, "pservers", 1, kCounts,
      "the number of servers", Between(1, kMostServers)};
  Option<int32_t> readers{all, "readers", 0, kCounts,
      "the number of readers, which open the data and send the trainers batches",
      Between(0, kMostServers)};
  Option<int32_t> threads{all, "threads", 1, kProcess,
      "the threads that each server or trainer computes on", Between(1, 256)};
  Option<double> timeout_secs{all, "timeout_secs", 60, kProcess,
      "the silence after which a process counts as dead (inspect: 3)", Between(0.1, 1e6)};
  Option<double> startup_timeout_secs{all, "startup_timeout_secs", 600, kProcess,
      "how long to wait for the other processes to start", Between(0.1, 1e6)};
  Option<std::string> key_dir{all, "key_dir", "", kProcess,
      "a folder of keys, which encrypt all traffic and admit listed clients"};
  Option<bool> shared_memory{all, "shared_memory", true, kProcess,
      "pass large messages through shared memory, between one user's processes on one host; for "
      "bench, 0 if not given"};
  // clang-format on
};

}  // namespace rowhouse

#endif  // WORKER_JOB_CONFIG_H_
