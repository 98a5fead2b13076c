#ifndef PS_SERVER_GROUP_H_
#define PS_SERVER_GROUP_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ps/base/clock.h"

namespace rowhouse {

// Clients that wait for each other. Each member counts its arrivals, and is released when nobody is
// more than its `slack` arrivals behind it. With no slack that is a barrier, or a sync step.
//
// A member that is connected may take as long as it likes. Only for an empty slot is there a
// deadline.
class Group {
 public:
  struct Arrival {
    uint64_t client = 0;
    uint32_t slack = 0;
    float weight = 0;
    std::string payload;
    // How long it waits for members that have no client.
    Duration patience{};
    // The member's count of arrivals with this one, if it keeps that itself; or 0.
    uint64_t turn = 0;
  };

  struct Progress {
    uint64_t client = 0;
    uint64_t arrivals = 0;
    // The arrivals by which it trails the foremost member.
    uint64_t behind = 0;
  };

  // Throws InputError if no group can have such a slot.
  static void CheckSlot(std::string_view name, uint32_t size, uint32_t member);

  Group(std::string name, uint32_t size) : name_(std::move(name)), slots_(size) {}

  // Returns the arrivals that are released now, in member order. Throws, and changes
  // nothing, if the size is not the group's or the slot is another client's.
  std::vector<Arrival> Arrive(uint32_t size, uint32_t member, Arrival arrival);

  // Takes the slot without arriving. Throws as Arrive does.
  void TakeSlot(uint32_t size, uint32_t member, uint64_t client);

  // Frees the client's slots. Whoever takes one continues from its count of arrivals.
  void Leave(uint64_t client);

  // Takes back the arrivals whose patience ends within `elapsed`, and returns their clients.
  std::vector<uint64_t> Expire(Duration elapsed);

  std::optional<uint64_t> HolderOf(uint32_t member) const;

  // The members without a client.
  std::vector<uint32_t> Absent() const;
  bool deserted() const { return Absent().size() == slots_.size(); }

  // What each member said at its latest arrival; nothing if none said anything.
  std::vector<std::string> Payloads() const;

  // Of the members with a client.
  std::vector<Progress> MemberProgress() const;

 private:
  struct Slot {
    bool taken = false;
    bool waiting = false;
    uint64_t arrivals = 0;
    Arrival latest;
  };

  static void Withdraw(Slot& slot);

  std::string name_;
  std::vector<Slot> slots_;
};

}  // namespace rowhouse

#endif  // PS_SERVER_GROUP_H_
