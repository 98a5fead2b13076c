// The work of `rowhouse bench` on a redis-server of its own: a pull is one MGET, and a push one
// MSET. Redis has no optimiser, so the client updates the rows; two clients would lose updates.
#include <hiredis/hiredis.h>

#include <cstring>
#include <memory>
#include <thread>

#include "ps/base/bytes.h"
#include "ps/base/scratch_folder.h"
#include "tools/bench/peer_main.h"
#include "tools/bench/sparse_workload.h"
#include "tools/launch/child.h"
#include "tools/launch/port.h"

namespace rowhouse {
namespace {

constexpr std::string_view kUsage = "redis_bench sparse|zipf|fsync|latency DIM KEYS BATCH SECONDS";
constexpr const char* kProgram = "/usr/bin/redis-server";

using Context = std::unique_ptr<redisContext, decltype(&redisFree)>;
using Reply = std::unique_ptr<redisReply, decltype(&freeReplyObject)>;

Context ConnectToLoopback(const std::string& port) {
  const Time deadline = SystemClock().Now() + std::chrono::seconds(10);
  while (SystemClock().Now() < deadline) {
    Context context(redisConnect("127.0.0.1", std::stoi(port)), redisFree);
    if (context != nullptr && context->err == 0) {
      redisSetTimeout(context.get(), {.tv_sec = 60, .tv_usec = 0});
      // Or hiredis would free its buffer after every large reply.
      context->reader->maxbuf = 0;
      return context;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  Fail("{} did not start; install the package redis-server", kProgram);
}

class RedisRows final : public RowService {
 public:
  RedisRows(uint32_t dim, bool syncs)
      : dim_(dim),
        port_(reserved_.endpoint().substr(reserved_.endpoint().find(':') + 1)),
        server_({.name = "redis-server",
                 .arguments = {"--bind", "127.0.0.1", "--port", port_, "--save", "", "--dir",
                               scratch_ / ".", "--appendonly", syncs ? "yes" : "no",
                               "--appendfsync", "always"},
                 .program = kProgram}),
        context_(ConnectToLoopback(port_)) {
    constexpr std::string_view kField = "process_id:";
    Add("INFO");
    const Reply reply = Call();
    const std::string info(reply->str, reply->len);
    pid_ = std::stoi(info.substr(info.find(kField) + kField.size()));
  }

  pid_t server() const override { return pid_; }
  bool rounds() const override { return false; }

  void Assign(std::span<const Key> keys, std::span<const float> rows) override {
    Add("MSET");
    for (size_t i = 0; i < keys.size(); ++i) {
      Add(AsBytes(keys.subspan(i, 1)));
      Add(AsBytes(rows.subspan(i * dim_, dim_)));
    }
    Call();
  }

  void Pull(std::span<const Key> keys, std::span<float> rows) override {
    Add("MGET");
    for (size_t i = 0; i < keys.size(); ++i) Add(AsBytes(keys.subspan(i, 1)));
    const Reply reply = Call();
    for (size_t i = 0; i < keys.size(); ++i) {
      const redisReply& row = *reply->element[i];
      if (row.len != dim_ * sizeof(float)) Fail("Redis has no row for key {}", keys[i]);
      std::memcpy(&rows[i * dim_], row.str, row.len);
    }
  }

  void Push(std::span<const Key> keys, std::span<float> rows) override {
    for (float& value : rows) value += kBenchStep;
    Assign(keys, rows);
  }

 private:
  void Add(std::string_view word) {
    words_.push_back(word.data());
    sizes_.push_back(word.size());
  }

  // Sends the words that were added as one command.
  Reply Call() {
    void* answer = redisCommandArgv(context_.get(), static_cast<int>(words_.size()), words_.data(),
                                    sizes_.data());
    Reply reply(static_cast<redisReply*>(answer), freeReplyObject);
    words_.clear();
    sizes_.clear();
    if (reply == nullptr) Fail("Redis: {}", context_->errstr);
    if (reply->type == REDIS_REPLY_ERROR) Fail("Redis: {}", reply->str);
    return reply;
  }

  size_t dim_;
  ScratchFolder scratch_;
  ReservedPort reserved_;
  std::string port_;
  Child server_;
  Context context_;
  pid_t pid_ = 0;
  std::vector<const char*> words_;
  std::vector<size_t> sizes_;
};

Figures Measure(const PeerArguments& arguments) {
  const auto& [mode, sizes, seconds] = arguments;
  const bool known = mode == "sparse" || mode == "zipf" || mode == "fsync" || mode == "latency";
  if (!known || sizes.size() != 3 || sizes[2] > sizes[1]) Fail<InputError>("usage: {}", kUsage);
  const SparseWork work{
      .dim = sizes[0],
      .keys = sizes[1],
      .batch = sizes[2],
      .distribution = mode == "zipf" ? Distribution::kZipf : Distribution::kUniform,
      .seconds = seconds};
  RedisRows rows(work.dim, mode == "fsync");
  return mode == "latency" ? MeasureLatency(rows, work) : MeasureThroughput(rows, work);
}

}  // namespace
}  // namespace rowhouse

int main(int argc, char** argv) {
  return rowhouse::PeerMain({argv, argv + argc}, rowhouse::kUsage, rowhouse::Measure);
}
