// The keys of CURVE, and the folders that hold them. docs/keys.md gives the layout and the format.
#ifndef PS_WIRE_KEYS_H_
#define PS_WIRE_KEYS_H_

#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ps/base/disk.h"

namespace rowhouse {

// Every key is 32 bytes, written as 40 characters of Z85.
struct ServerKeys {
  std::string secret_key;
  // The public keys of the clients that may connect.
  std::set<std::string> allowed;
};

struct ClientKeys {
  // Where they were found, for messages.
  Path folder;
  std::string secret_key;
  std::string public_key;
  std::string server_key;
};

// The client whose keys are used when a process is given the folder of all keys.
inline constexpr std::string_view kUsualClient = "client";

// `key_dir` is the process's own folder, or the one that MakeKeys was given. These throw InputError
// if a file is missing, damaged or of another kind.
ServerKeys ReadServerKeys(const Path& key_dir);
ClientKeys ReadClientKeys(const Path& key_dir);

// Makes a folder for the servers, unless `key_dir` has one, and one for each client, whom it adds
// to their list. Returns the new folders. It overwrites nothing: a name that is taken is an
// InputError, and then nothing is written.
std::vector<Path> MakeKeys(const Path& key_dir, std::span<const std::string> clients);

// The text form of a key's 32 bytes; empty if there are more or fewer.
std::string KeyToText(std::string_view bytes);

}  // namespace rowhouse

#endif  // PS_WIRE_KEYS_H_
