// Processes on a made-up network, each with a disk of its own, and the bad luck that befalls them.
// All that happens follows from the seed.
#ifndef TESTS_SIMULATION_WORLD_H_
#define TESTS_SIMULATION_WORLD_H_

#include <map>
#include <string>

#include "ps/base/fail.h"
#include "tests/support/faulty_disk.h"
#include "tests/support/network.h"

namespace rowhouse {

// How often each kind of thing happened.
using Events = std::map<std::string, uint64_t>;

// A broken promise. It is no Error, so the code under test never catches it.
class Violation : public std::logic_error {
 public:
  using std::logic_error::logic_error;
};

template <typename... Args>
void Require(bool holds, fmt::format_string<Args...> text, Args&&... args) {
  if (!holds) throw Violation(fmt::format(text, std::forward<Args>(args)...));
}

inline uint32_t FromOneTo(uint32_t most, Random& random) { return 1 + random.Below(most); }

class World;

// A program on a machine of its own, which is started again whenever it is killed.
class Program {
 public:
  Program(World& world, std::string kind, uint32_t number);
  virtual ~Program() = default;

 protected:
  virtual void Start() = 0;
  // Does what it can without waiting, and returns false once it has exited.
  virtual bool Step() = 0;
  // Forgets all that is not on the disk.
  virtual void Die() = 0;
  // What it is in the middle of, if that is a delicate moment.
  virtual const char* Occupation() const = 0;

  SnapshotPlan Plan(SnapshotPace pace);
  Power power() const;
  FaultyDisk& disk() { return disk_; }
  World& world() const { return world_; }
  uint32_t number() const { return number_; }
  std::string name() const { return fmt::format("{} {}", kind_, number_); }

 private:
  friend class World;
  enum class Stage : uint8_t { kDown, kRunning, kExited };

  World& world_;
  std::string kind_;
  uint32_t number_;
  FaultyDisk disk_;
  Stage stage_ = Stage::kDown;
  Duration restart_at_{};
};

// A shard with snapshots.
class ServerProgram : public Program {
 public:
  ServerProgram(World& world, uint32_t index, SnapshotPace pace)
      : Program(world, "server", index), pace_(pace) {}

 protected:
  void Start() override;
  bool Step() override { return true; }
  void Die() override;
  const char* Occupation() const override;
  Shard& shard() const;

  // Starts with too little memory, a folder that it may not read, or a read that will fail. Returns
  // false if it refuses to.
  bool StartHampered(Power power);
  // Since that start.
  void CheckSnapshotsUntouched();
  void CheckNoReadFailed();

 private:
  std::map<Path, std::string> SnapshotFiles();

  SnapshotPace pace_;
  std::map<Path, std::string> files_at_start_;
  bool read_was_to_fail_ = false;
};

struct Luck {
  Faults faults{};
  uint32_t crashes = 0;
  // The mean number of turns before a crash. A crash or a delicate moment makes one far likelier.
  uint64_t calm_turns = 1;
  bool spares_servers = false;
  bool fills_disks = false;
  bool hampers_starts = false;
  // Processes are only killed.
  bool keeps_power = false;

  static Luck Draw(Random& random, uint64_t turns);
};

class World final : public Clock {
 public:
  World(const ShardOptions& shards, const Luck& luck, uint64_t seed, Events& events);
  ~World() override;

  template <typename Kind, typename... Args>
  Kind& Launch(Args&&... args) {
    auto program = std::make_unique<Kind>(*this, std::forward<Args>(args)...);
    Kind& launched = *program;
    programs_.push_back(std::move(program));
    return launched;
  }

  // Throws Violation if that takes so long that it must be a hang or a livelock.
  void RunUntil(const std::function<bool()>& condition);
  bool all_exited() const;

  // Until then no disk fills up.
  void AllowFullDisks() { may_fill_ = luck_.fills_disks; }
  // No more crashes, and no more full disks.
  void EndBadLuck() {
    strikes_ = luck_.crashes;
    may_fill_ = luck_.fills_disks = false;
  }
  // Ends the process, which is restarted a little later.
  void Kill(Program& program);

  // All that are running, as an operator does once a job has failed.
  void KillAll();
  bool HampersAStart() { return luck_.hampers_starts && random_.Below(2) == 0; }

  // Counts the event, and logs it when SIMULATION_SEED replays one seed.
  void Note(const std::string& event, std::string_view detail = {});

  Time Now() const override { return Time(network_.now()); }
  Network& network() { return network_; }
  Random& random() { return random_; }
  uint64_t turns() const { return turns_; }
  uint32_t crashes() const { return crashes_; }

 private:
  void Drive(Program& program);
  void MaybeStrike(Program& program);
  void Crash(Program& program, bool loses_power);
  void MaybeFill(Program& program);

  Luck luck_;
  Events& events_;
  Random random_;
  std::vector<std::unique_ptr<Program>> programs_;
  // After the programs, as its shards use their disks to the last.
  Network network_;
  uint64_t turns_ = 0;
  uint32_t strikes_ = 0;
  uint32_t crashes_ = 0;
  uint64_t shaky_until_ = 0;
  bool may_fill_ = false;
  Program* full_ = nullptr;
};

}  // namespace rowhouse

#endif  // TESTS_SIMULATION_WORLD_H_
