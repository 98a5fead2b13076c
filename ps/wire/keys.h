// The keys of CURVE, and the folders that hold them. docs/keys.md gives the layout and the format.
#ifndef PS_WIRE_KEYS_H_
#define PS_WIRE_KEYS_H_

#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ps/base/disk.h"
#include "ps/base/error.h"

namespace rowhouse {

// Every key is 32 bytes, written as 40 characters of Z85.
struct ServerKeys {
  std::string secret_key;
  // The public keys of the clients that may connect.
  std::set<std::string> allowed;
  // Those of further clients, which may only read.
  std::set<std::string> read_only{};
};

// The public key by which a client knows a server.
struct KnownServer {
  Path file;
  std::string key;
};

struct ClientKeys {
  // Where they were found, for messages.
  Path folder;
  std::string secret_key;
  std::string public_key;
  // One for each server, in the order of the endpoints; or one that all share.
  std::vector<KnownServer> servers;

  const KnownServer& server(size_t index) const { return servers[servers.size() == 1 ? 0 : index]; }
};

// A server does not have the key by which the client knows it.
class WrongServerKey : public InputError {
 public:
  using InputError::InputError;
};

// The client whose keys are used when a process is given the folder of all keys.
inline constexpr std::string_view kUsualClient = "client";

// `key_dir` is the process's own folder, or the one that MakeKeys was given. These throw InputError
// if a file is missing, damaged or of another kind.
ServerKeys ReadServerKeys(const Path& key_dir);
ClientKeys ReadClientKeys(const Path& key_dir);
// The client's keys, with the scheduler as its only server.
ClientKeys ReadKeysForScheduler(const Path& key_dir);
// The same with the readers as its servers.
ClientKeys ReadKeysForReaders(const Path& key_dir);

// Makes a folder for the servers, unless `key_dir` has one, and one for each client, whom it adds
// to their list. Returns the new folders. It overwrites nothing: a name that is taken is an
// InputError, and then nothing is written.
std::vector<Path> MakeKeys(const Path& key_dir, std::span<const std::string> clients,
                           bool read_only = false);

// What one process holds where each has a key of its own. A scheduler both listens and calls.
struct KeyRing {
  std::string secret_key{};
  // The public keys of those who may call it, by name; and of the servers, any scheduler and
  // the readers that it calls.
  std::map<std::string, std::string> allowed{};
  std::vector<std::string> servers{};
  std::string scheduler{};
  std::vector<std::string> readers{};

  bool operator==(const KeyRing&) const = default;
};

// Makes `folder`, which only its owner can enter, and which the functions above can read.
void WriteKeyRing(Disk& disk, const Path& folder, const KeyRing& ring);

// Reads a ring with the names and the numbers of servers and readers that `like` has, and a
// scheduler if it has one. Throws InputError if any of its files is missing or damaged.
KeyRing ReadKeyRing(const Path& folder, const KeyRing& like);

std::string NewSecretKey();
std::string PublicKeyOf(const std::string& secret_key);

// The text form of a key's 32 bytes; empty if there are more or fewer.
std::string KeyToText(std::string_view bytes);

}  // namespace rowhouse

#endif  // PS_WIRE_KEYS_H_
