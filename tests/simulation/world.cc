#include "tests/simulation/world.h"

#include <glog/logging.h>

#include <algorithm>

namespace rowhouse {
namespace {

constexpr uint64_t kMostTurns = 300'000;
// About as long as a recovery takes.
constexpr uint64_t kShakyTurns = 150;

}  // namespace

Program::Program(World& world, std::string kind, uint32_t number)
    : world_(world), kind_(std::move(kind)), number_(number), disk_(world.random().Next()) {}

SnapshotPlan Program::Plan(SnapshotPace pace) {
  return {{.folder = "/snapshots", .background = false, .env = disk_.env()}, pace};
}

Power Program::power() const {
  return [this] { return disk_.has_power(); };
}

void ServerProgram::Start() { world().network().RestartShard(number(), Plan(pace_), power()); }

bool ServerProgram::StartHampered(Power power) {
  files_at_start_ = SnapshotFiles();
  const uint64_t trouble = world().random().Below(3);
  read_was_to_fail_ = trouble == 0;
  if (trouble == 0) disk().FailReadAfter(world().random().Below(40), EIO);
  if (trouble == 1 && !files_at_start_.empty()) disk().Forbid(files_at_start_.rbegin()->first);
  bool started = true;
  try {
    world().network().RestartShard(number(), Plan(pace_), std::move(power),
                                   trouble == 2 ? 1 : UINT64_MAX);
  } catch (const Error& error) {
    world().Note("server refused a hampered start", error.what());
    started = false;
  }
  disk().Forbid({});
  return started;
}

std::map<Path, std::string> ServerProgram::SnapshotFiles() {
  std::map<Path, std::string> files;
  for (const Path& file : disk().Files("/snapshots")) {
    if (file.native().starts_with("/snapshots/step_")) files[file] = disk().Bytes(file);
  }
  return files;
}

// One that a crash had left standing aside may have been put back.
void ServerProgram::CheckSnapshotsUntouched() {
  Require(std::ranges::includes(SnapshotFiles(), files_at_start_), "{} lost a snapshot", name());
}

void ServerProgram::CheckNoReadFailed() {
  Require(!read_was_to_fail_ || disk().read_will_fail(), "{} went on after a read error", name());
}

void ServerProgram::Die() { world().network().KillShard(number()); }
Shard& ServerProgram::shard() const { return world().network().shard(number()); }

const char* ServerProgram::Occupation() const {
  if (shard().is_commit_due()) return "committing";
  return shard().busy() ? "saving or restoring" : nullptr;
}

Luck Luck::Draw(Random& random, uint64_t turns) {
  const auto sometimes = [&](float most) {
    return random.Below(4) == 0 ? 0 : random.Unit() * most;
  };
  return {.faults = {.drop = sometimes(0.15F), .repeat = sometimes(0.2F), .delay = sometimes(0.4F)},
          .crashes = static_cast<uint32_t>(random.Below(7)),
          .calm_turns = turns / 4 + random.Below(turns),
          .spares_servers = random.Below(4) == 0,
          .fills_disks = random.Below(4) == 0,
          .hampers_starts = random.Below(3) == 0};
}

World::World(const ShardOptions& shards, const Luck& luck, uint64_t seed, Events& events)
    : luck_(luck), events_(events), random_(seed), network_(shards, random_.Next(), luck.faults) {}

World::~World() {
  for (const auto& program : programs_) program->Die();
  events_["turns"] += turns_;
  events_["messages dropped"] += network_.mishaps().dropped;
  events_["messages repeated"] += network_.mishaps().repeated;
  events_["messages delayed"] += network_.mishaps().delayed;
}

void World::Note(const std::string& event, std::string_view detail) {
  ++events_[event];
  VLOG(1) << fmt::format("turn {}, {} s: {} {}", turns_, ToSeconds(network_.now()), event, detail);
}

bool World::all_exited() const {
  return std::ranges::all_of(
      programs_, [](const auto& program) { return program->stage_ == Program::Stage::kExited; });
}

void World::RunUntil(const std::function<bool()>& condition) {
  for (;;) {
    for (const auto& program : programs_) Drive(*program);
    if (condition()) return;
    ++turns_;
    Require(turns_ < kMostTurns, "no end after {} turns and {} s", turns_,
            ToSeconds(network_.now()));
    Program& unlucky = *programs_[random_.Below(programs_.size())];
    MaybeStrike(unlucky);
    MaybeFill(unlucky);
    network_.Turn();
  }
}

void World::Drive(Program& program) {
  using enum Program::Stage;
  if (program.stage_ == kDown && network_.now() >= program.restart_at_) {
    Note(program.kind_ + " started", program.name());
    program.Start();
    program.stage_ = kRunning;
  }
  if (program.stage_ != kRunning) return;
  const bool exited = program.disk_.has_power() && !program.Step();
  if (!program.disk_.has_power()) {
    Note("power cut between two writes");
    Crash(program, /*loses_power=*/true);
  } else if (exited) {
    program.Die();
    program.stage_ = kExited;
  }
}

void World::MaybeStrike(Program& program) {
  if (strikes_ == luck_.crashes || program.stage_ != Program::Stage::kRunning) return;
  if (luck_.spares_servers && program.kind_ == "server") return;
  const bool likely = turns_ < shaky_until_ || program.Occupation() != nullptr;
  if (random_.Below(luck_.calm_turns) >= (likely ? 4 : 1)) return;
  ++strikes_;
  if (luck_.keeps_power) return Crash(program, /*loses_power=*/false);
  if (random_.Below(3) == 0) return program.disk_.CutPowerAfter(1 + random_.Below(30));
  Crash(program, /*loses_power=*/random_.Below(2) == 0);
}

void World::Crash(Program& program, bool loses_power) {
  ++crashes_;
  Note(program.kind_ + (loses_power ? " lost power" : " killed"), program.name());
  if (const char* occupation = program.Occupation()) {
    Note(fmt::format("{} crashed while {}", program.kind_, occupation));
  }
  if (turns_ < shaky_until_) Note("crash soon after another");
  shaky_until_ = turns_ + kShakyTurns;
  Kill(program);
  if (loses_power) program.disk_.Crash();
}

void World::Kill(Program& program) {
  program.disk_.CutPowerAfter(0);  // so that it cannot tidy up
  program.Die();
  program.disk_.CutPowerAfter(FaultyDisk::kNever);
  program.stage_ = Program::Stage::kDown;
  program.restart_at_ = network_.now() + std::chrono::milliseconds(500) * random_.Below(6);
}

void World::KillAll() {
  for (const auto& program : programs_) {
    if (program->stage_ == Program::Stage::kRunning) Kill(*program);
  }
}

// One disk at a time is full, for a good part of a run.
void World::MaybeFill(Program& program) {
  if (!may_fill_ || random_.Below(luck_.calm_turns) >= 3) return;
  if (full_ != nullptr) {
    Note("disk freed", full_->name());
    return std::exchange(full_, nullptr)->disk_.FillAfter(FaultyDisk::kNever);
  }
  Note("disk filled", program.name());
  full_ = &program;
  program.disk_.FillAfter(random_.Below(3000));
}

}  // namespace rowhouse
