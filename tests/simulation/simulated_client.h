#ifndef TESTS_SIMULATION_SIMULATED_CLIENT_H_
#define TESTS_SIMULATION_SIMULATED_CLIENT_H_

#include <functional>
#include <memory>
#include <utility>

#include "ps/client/remote_backend.h"
#include "tests/simulation/world.h"

namespace rowhouse {

// The public client's way into the made-up world, which runs while the client waits.
class SimulatedBackend final : public RemoteBackend {
 public:
  struct Hooks {
    // Lets other clients act.
    std::function<void()> each_turn = [] {};
    std::function<void(CheckpointCommand::Kind)> before_command = [](auto /*kind*/) {};
  };

  static Client Connect(World& world, Hooks hooks) {
    auto backend = std::make_unique<SimulatedBackend>(world, std::move(hooks));
    backend->Join();
    return NewClient(std::move(backend));
  }

  SimulatedBackend(World& world, Hooks hooks)
      : RemoteBackend(WaitOptions()),
        world_(world),
        hooks_(std::move(hooks)),
        session_(world.network().Connect({.client = world.random().Next()})) {}
  ~SimulatedBackend() override { Close(); }

  void Close() override { session_.Leave(std::nullopt); }

  std::vector<CheckpointReply> Run(const CheckpointCommand& command, Shards shards) override {
    hooks_.before_command(command.kind);
    return RemoteBackend::Run(command, shards);
  }

 private:
  Session& session() const override { return session_; }

  void Drive(const Call& call, Time /*until*/) override {
    world_.RunUntil([&] {
      hooks_.each_turn();
      return call.done();
    });
  }

  World& world_;
  const Hooks hooks_;
  Session& session_;
};

// Throws Violation unless bad luck explains the error: a crash since `crashes`, or a full disk.
inline void Excuse(World& world, uint32_t crashes, const Error& error) {
  const std::string_view text = error.what();
  const bool disk_was_full = text.find("No space") != std::string_view::npos;
  // A message may be lost again and again, and a crash may have left a client half way.
  const bool hold_lapsed = text.find("middle of a push") != std::string_view::npos ||
                           text.find("silent for too long") != std::string_view::npos;
  Require(world.crashes() != crashes || disk_was_full || hold_lapsed, "nothing explains: {}", text);
  world.Note(disk_was_full ? "call failed on a full disk"
             : hold_lapsed ? "hold lapsed"
                           : "call failed in a crash",
             text);
}

}  // namespace rowhouse

#endif  // TESTS_SIMULATION_SIMULATED_CLIENT_H_
