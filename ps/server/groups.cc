#include "ps/server/groups.h"

#include "ps/base/fail.h"
#include "ps/table/checks.h"
#include "ps/wire/limits.h"

namespace rowhouse {
namespace {

constexpr size_t kMostGroups = 1024;

}  // namespace

Group& Groups::FindOrAdd(const wire::Rendezvous& rendezvous) {
  const std::string_view name = rendezvous.group()->string_view();
  if (name.size() > kLongestName ||
      flatbuffers::GetStringView(rendezvous.payload()).size() > kLongestPayload) {
    Fail<InputError>("group {}: its name may have {} bytes, and a payload {}", Quote(name),
                     kLongestName, kLongestPayload);
  }
  auto found = groups_.find(name);
  if (found == groups_.end()) {
    if (groups_.size() == kMostGroups) {
      Fail<InputError>("{} groups are in use, which is the limit; reuse a name", kMostGroups);
    }
    Group::CheckSlot(name, rendezvous.size(), rendezvous.member());
    found = groups_.try_emplace(std::string(name), std::string(name), rendezvous.size()).first;
  }
  return found->second;
}

std::optional<uint64_t> Groups::HolderOf(const wire::Rendezvous& slot) const {
  const auto group = groups_.find(slot.group()->string_view());
  return group == groups_.end() ? std::nullopt : group->second.HolderOf(slot.member());
}

void Groups::Leave(uint64_t client) {
  for (auto& [name, group] : groups_) group.Leave(client);
}

void Groups::DropDeserted() {
  std::erase_if(groups_, [](const auto& entry) { return entry.second.deserted(); });
}

std::map<uint64_t, Group::Progress> Groups::BusiestProgress() const {
  std::map<uint64_t, Group::Progress> busiest;
  for (const auto& [name, group] : groups_) {
    for (const Group::Progress& member : group.MemberProgress()) {
      Group::Progress& kept = busiest[member.client];
      if (member.arrivals + member.behind > kept.arrivals + kept.behind) kept = member;
    }
  }
  return busiest;
}

}  // namespace rowhouse
