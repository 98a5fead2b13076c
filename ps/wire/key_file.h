// The file that holds one key. keys.h arranges such files in folders.
#ifndef PS_WIRE_KEY_FILE_H_
#define PS_WIRE_KEY_FILE_H_

#include <string>
#include <string_view>

#include "ps/base/disk.h"

namespace rowhouse {

// The kinds of key. The first three are also the names of their files.
inline constexpr std::string_view kServerSecret = "server.secret";
inline constexpr std::string_view kServerPublic = "server.public";
inline constexpr std::string_view kClientSecret = "client.secret";
inline constexpr std::string_view kClientPublic = "client.public";

// The whole text of a key's file.
std::string KeyLine(std::string_view kind, std::string_view key);

// Throws InputError if the file is missing, damaged or of another kind.
std::string ReadKey(const Path& file, std::string_view wanted_kind);

}  // namespace rowhouse

#endif  // PS_WIRE_KEY_FILE_H_
