#ifndef PS_SERVER_GROUPS_H_
#define PS_SERVER_GROUPS_H_

#include <map>
#include <optional>
#include <string>

#include "ps/server/group.h"
#include "ps/wire/codec.h"

namespace rowhouse {

// A shard's groups, by name.
class Groups {
 public:
  using ByName = std::map<std::string, Group, std::less<>>;

  // Throws InputError if the rendezvous is over a limit, or there are too many groups.
  Group& FindOrAdd(const wire::Rendezvous& rendezvous);

  // The client that is that member of that group, if any is.
  std::optional<uint64_t> HolderOf(const wire::Rendezvous& slot) const;

  // Frees the client's slots in all of them.
  void Leave(uint64_t client);
  void DropDeserted();

  // For each client, its progress in the one of its groups that meets most often.
  std::map<uint64_t, Group::Progress> BusiestProgress() const;

  ByName& all() { return groups_; }

 private:
  ByName groups_;
};

}  // namespace rowhouse

#endif  // PS_SERVER_GROUPS_H_
