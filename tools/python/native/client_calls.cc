#include <map>

#include "ps/base/fail.h"
#include "ps/client/backend.h"
#include "ps/table/spec_text.h"
#include "tools/python/native/boundary.h"

namespace rowhouse {

// A client, with its tables and futures by number. Python lets one thread at a time use it.
struct PythonClient {
  Client client;
  std::vector<TableHandle> tables{};
  std::map<uint64_t, Future> futures{};
};

// A push or pull of a step.
struct BorrowedBags {
  Bags bags() const {
    return {keys.span(), offsets.span(), weights.span(),
            means != 0 ? Pooling::kMean : Pooling::kSum};
  }

  uint64_t table;
  Borrowed<const Key> keys;
  Borrowed<const uint64_t> offsets;
  Borrowed<const float> weights;
  uint64_t means;
  Borrowed<float> values;
};

namespace {

using Json = nlohmann::json;

std::chrono::milliseconds TimeIn(const Json& seconds) {
  return std::chrono::ceil<std::chrono::milliseconds>(FromSeconds(seconds));
}

Client Connect(const Json& options) {
  const std::string endpoints = options.at("endpoints");
  // Only for connecting: a group's members may take longer to come.
  const auto give_up = std::make_shared<Time>(Deadline::After(TimeIn(options.at("timeout"))));
  const auto cancelled = [give_up] {
    return PythonWasInterrupted() || SystemClock().Now() >= *give_up;
  };
  try {
    Client client(
        endpoints,
        {.timeout = TimeIn(options.at("timeout")),
         .wire_precision = ToTableSpec({{"precision", options.at("wire_precision")}}).precision,
         .key_dir = options.at("key_dir"),
         .read_only = options.at("read_only"),
         .shared_memory = options.at("shared_memory"),
         .waits = {.cancelled = cancelled}});
    *give_up = Time::max();
    return client;
  } catch (const CancelledError&) {
    Fail<TimeoutError>(
        "no answer from {} within {} s; check that `rowhouse serve` runs at each address, or raise "
        "`timeout`",
        endpoints, options.at("timeout").get<double>());
  }
}

Client Embed(const Json& options) {
  return Client::Embedded({.snapshot_dir = options.at("snapshot_dir"),
                           .snapshot_interval = TimeIn(options.at("snapshot_secs")),
                           .snapshot_keep = options.at("snapshot_keep"),
                           .threads = options.at("threads"),
                           .read_only = options.at("read_only"),
                           .waits = {.cancelled = PythonWasInterrupted},
                           .disk_dir = options.at("disk_dir"),
                           .cache_gb = options.at("cache_gb"),
                           .durable = options.at("durable"),
                           .fsync = options.at("fsync")});
}

Json Adopt(PythonClient& owner, const TableHandle& table) {
  const auto known = std::ranges::find(owner.tables, &table.spec(),
                                       [](const TableHandle& one) { return &one.spec(); });
  Json answer = {{"number", known - owner.tables.begin()}, {"state_width", table.state_width()}};
  if (known == owner.tables.end()) owner.tables.push_back(table);
  for (const auto& [name, value] : ToSettings(table.spec())) answer["spec"][name] = value;
  return answer;
}

TableSpec SpecIn(const Json& fields) {
  Settings settings;
  for (const auto& [name, value] : fields.items()) settings.push_back({name, value});
  return ToTableSpec(settings);
}

Json ManageTable(Client& client, const TableHandle& table, std::string_view verb,
                 const Json& value) {
  if (verb == "stats") {
    const auto [rows, bytes, step, rate] = client.Stats(table);
    return {{"rows", rows},
            {"bytes", bytes},
            {"step", step},
            {"learning_rate", fmt::format("{}", rate)}};
  }
  verb == "set_step"
      ? client.SetStep(table, value)
      : client.SetLearningRate(table, std::strtof(value.get<std::string>().c_str(), nullptr));
  return {};
}

}  // namespace

extern "C" {

int RhOpenClient(Borrowed<const char> options, PythonClient** opened) {
  return Guarded([&] {
    const Json given = Json::parse(TextOf(options));
    *opened = new PythonClient{given.contains("endpoints") ? Connect(given) : Embed(given)};
  });
}

int RhFreeClient(PythonClient* owner) {
  return Guarded([&] { delete owner; });
}

// The calls that move no rows: a request in JSON, and an answer.
int RhManage(PythonClient* owner, Borrowed<const char> request, Borrowed<const char> attachment) {
  return Guarded([&] {
    Client& client = owner->client;
    const Json given = Json::parse(TextOf(request));
    const std::string verb = given.at("verb");
    const std::string name = given.value("name", "");
    Json answer;
    if (given.contains("table"))
      answer = ManageTable(client, owner->tables.at(given["table"]), verb, given.at("value"));
    if (verb == "create") answer = Adopt(*owner, client.CreateTable(SpecIn(given.at("spec"))));
    if (verb == "open") answer = Adopt(*owner, client.OpenTable(name));
    if (verb == "drop") client.DropTable(name);
    if (verb == "tables") answer = client.ListTables();
    if (verb == "checkpoint") client.Checkpoint(name, TextOf(attachment));
    if (verb == "restore") Output(client.Restore(name));
    if (verb == "delete_checkpoint") client.DeleteCheckpoint(name);
    if (verb == "checkpoints") answer = client.ListCheckpoints();
    if (verb == "close") client.Close();
    OutputJson(answer);
  });
}

int RhPull(PythonClient* owner, uint64_t table, Borrowed<const Key> keys, Borrowed<float> values) {
  return Guarded(
      [&] { owner->client.Pull(owner->tables.at(table), keys.span(), values.span()).Wait(); });
}

int RhGet(PythonClient* owner, uint64_t table, Borrowed<const Key> keys, Borrowed<float> values,
          Borrowed<uint8_t> found, Borrowed<float> states) {
  return Guarded([&] {
    owner->client
        .Get(owner->tables.at(table), keys.span(), values.span(), found.span(), states.span())
        .Wait();
  });
}

int RhPut(PythonClient* owner, uint64_t table, Borrowed<const Key> keys,
          Borrowed<const float> values, Borrowed<const float> states) {
  return Guarded([&] {
    owner->client.Put(owner->tables.at(table), keys.span(), values.span(), states.span()).Wait();
  });
}

int RhAdd(PythonClient* owner, uint64_t table, Borrowed<const Key> keys,
          Borrowed<const float> values) {
  return Guarded([&] {
    owner->client.Push(owner->tables.at(table), keys.span(), values.span(), Action::kAdd).Wait();
  });
}

int RhErase(PythonClient* owner, uint64_t table, Borrowed<const Key> keys) {
  return Guarded([&] { owner->client.Erase(owner->tables.at(table), keys.span()).Wait(); });
}

// Starts a step, which RhWait ends. Without a name there is no group.
int RhStartStep(PythonClient* owner, uint64_t future, Borrowed<const BorrowedBags> pushes,
                Borrowed<const BorrowedBags> pulls, Borrowed<const char> group, uint64_t size,
                uint64_t member) {
  return Guarded([&] {
    Step step;
    for (const BorrowedBags& push : pushes.span())
      step.pushes.push_back({owner->tables.at(push.table), push.bags(), push.values.span()});
    for (const BorrowedBags& pull : pulls.span())
      step.pulls.push_back({owner->tables.at(pull.table), pull.bags(), pull.values.span()});
    if (group.size > 0)
      step.group = {std::string(TextOf(group)), static_cast<uint32_t>(size),
                    static_cast<uint32_t>(member)};
    owner->futures.emplace(future, owner->client.PushPull(step));
  });
}

int RhWait(PythonClient* owner, uint64_t future) {
  return Guarded([&] {
    if (auto found = owner->futures.extract(future)) found.mapped().Wait();
  });
}

// `cursor` is a partition and a rank, both 0 at first. After the last piece, the partition is
// UINT64_MAX.
int RhScan(PythonClient* owner, uint64_t table, uint64_t with_states, Borrowed<uint64_t> cursor) {
  return Guarded([&] {
    const auto output = [](auto keys, auto values, auto states) {
      OutputArray(keys);
      OutputArray(values);
      OutputArray(states);
    };
    const ScanCursor from{static_cast<uint32_t>(cursor.data[0]), cursor.data[1]};
    const auto rest =
        Backend::Of(owner->client)
            .ScanPiece(owner->tables.at(table).spec(), with_states != 0, from, output);
    cursor.data[0] = rest ? rest->partition : UINT64_MAX;
    cursor.data[1] = rest ? rest->rank : 0;
  });
}

// Its outputs are each answer's size, and then the keys and the scores of all.
int RhTopK(PythonClient* owner, uint64_t table, Borrowed<const float> vectors, uint64_t k,
           uint64_t cosine, Borrowed<const Key> exclude, Borrowed<const uint64_t> offsets) {
  return Guarded([&] {
    const TopKQuery query{vectors.span(), k, cosine != 0 ? Metric::kCosine : Metric::kDot,
                          exclude.span(), offsets.span()};
    std::vector<int64_t> sizes;
    std::vector<Key> keys;
    std::vector<float> scores;
    for (const std::vector<ScoredKey>& answer :
         owner->client.TopK(owner->tables.at(table), query)) {
      sizes.push_back(std::ssize(answer));
      for (const auto [key, score] : answer) {
        keys.push_back(key);
        scores.push_back(score);
      }
    }
    OutputArray<int64_t>(sizes);
    OutputArray<Key>(keys);
    OutputArray<float>(scores);
  });
}

}  // extern "C"

}  // namespace rowhouse
