#include "ps/wire/keys.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cerrno>

#include "ps/base/fail.h"
#include "ps/wire/key_file.h"

namespace rowhouse {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kServerFolder = "server";
constexpr std::string_view kAllowedFolder = "allowed";
constexpr std::string_view kReadOnlyFolder = "read_only";
constexpr std::string_view kAllowedExtension = ".public";
// Only in a KeyRing's folder.
constexpr std::string_view kKnownServersFolder = "servers";
constexpr std::string_view kKnownReadersFolder = "readers";
constexpr std::string_view kSchedulerPublic = "scheduler.public";

// The folder that holds `secret_file`: `key_dir` itself, or the `usual` one within it.
Path OwnFolder(const Path& key_dir, std::string_view usual, std::string_view secret_file) {
  for (const Path& folder : {key_dir, key_dir / usual}) {
    if (PathExists(folder / secret_file)) return folder;
    if (access(folder.c_str(), X_OK) != 0 && errno == EACCES)
      Fail<InputError>("{}: permission denied; let this user into it, and into the folders above",
                       folder.string());
  }
  Fail<InputError>(
      "{0}: found no {1} or {2}/{1}; give a {2}'s folder from `rowhouse keygen` or `rowhouse job`",
      key_dir.string(), secret_file, usual);
}

Path AllowedFile(const Path& folder, const std::string& client, bool read_only = false) {
  return folder / (read_only ? kReadOnlyFolder : kAllowedFolder) /
         fmt::format("{}{}", client, kAllowedExtension);
}

std::set<std::string> ReadClientList(const Path& folder) {
  std::set<std::string> keys;
  std::error_code as_if_empty;
  for (const Path& file : fs::directory_iterator(folder, as_if_empty)) {
    if (file.extension() == kAllowedExtension && !file.filename().native().starts_with('.'))
      keys.insert(ReadKey(file, kClientPublic));
  }
  return keys;
}

Path ServerFile(const Path& folder, size_t index) {
  return folder / kKnownServersFolder / fmt::format("server{}.public", index);
}

Path ReaderFile(const Path& folder, size_t index) {
  return folder / kKnownReadersFolder / fmt::format("reader{}.public", index);
}

KnownServer ReadKnownServer(const Path& file) { return {file, ReadKey(file, kServerPublic)}; }

std::string ReadServerSecret(const Path& folder) {
  std::string secret_key = ReadKey(folder / kServerSecret, kServerSecret);
  if (ReadKey(folder / kServerPublic, kServerPublic) != PublicKeyOf(secret_key)) {
    Fail<InputError>("{}: {} and {} are not a pair; copy both from the same folder",
                     folder.string(), kServerSecret, kServerPublic);
  }
  return secret_key;
}

bool KnowsEachServer(const Path& folder) { return PathExists(ServerFile(folder, 0)); }

void CheckNewClient(const Path& key_dir, const std::string& name) {
  constexpr size_t kLongestName = 64;
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) || c == '_' || c == '-'; };
  if (name.empty() || name.size() > kLongestName || !std::ranges::all_of(name, is_plain) ||
      name == kServerFolder) {
    Fail<InputError>("{} cannot name a client; use 1 to {} letters, digits, _ or -, and not \"{}\"",
                     Quote(name), kLongestName, kServerFolder);
  }
  for (const Path& path : {key_dir / name, AllowedFile(key_dir / kServerFolder, name),
                           AllowedFile(key_dir / kServerFolder, name, /*read_only=*/true)}) {
    if (!PathExists(path)) continue;
    Fail<InputError>("{} exists, and keys are never overwritten; name a new client with $clients",
                     path.string());
  }
}

void MakePrivateFolder(const Path& folder, const Path& known_as) {
  if (mkdir(folder.c_str(), S_IRWXU) == 0) return;
  Fail<InputError>("{}: cannot make the folder: {}", known_as.string(), LastSystemError());
}

void WriteSecret(Disk& disk, const Path& private_folder, std::string_view kind,
                 const std::string& key) {
  WriteFile(disk, private_folder / kind, KeyLine(kind, key));
  fs::permissions(private_folder / kind, fs::perms::owner_read | fs::perms::owner_write);
}

// The folder appears whole or not at all, and at no moment can another user read its secret.
void PublishOwnFolder(const Path& folder, std::string_view secret_kind,
                      const std::string& secret_key, const std::string& server_key) {
  Staged staged(SystemDisk(), folder);
  MakePrivateFolder(staged.path(), folder);
  WriteFile(SystemDisk(), staged.path() / kServerPublic, KeyLine(kServerPublic, server_key));
  WriteSecret(SystemDisk(), staged.path(), secret_kind, secret_key);
  // Claims the name, since publishing would replace what another process has just put there.
  MakePrivateFolder(folder, folder);
  staged.Publish();
}

}  // namespace

ServerKeys ReadServerKeys(const Path& key_dir) {
  const Path folder = OwnFolder(key_dir, kServerFolder, kServerSecret);
  ServerKeys keys{ReadServerSecret(folder), ReadClientList(folder / kAllowedFolder),
                  ReadClientList(folder / kReadOnlyFolder)};
  if (keys.allowed.empty() && keys.read_only.empty()) {
    Fail<InputError>("{}: found no client's key, so none could connect; `rowhouse keygen` adds one",
                     (folder / kAllowedFolder).string());
  }
  return keys;
}

ClientKeys ReadClientKeys(const Path& key_dir) {
  // A job's scheduler calls with the key that it listens with.
  const bool also_listens = KnowsEachServer(key_dir) && PathExists(key_dir / kServerSecret);
  const std::string_view kind = also_listens ? kServerSecret : kClientSecret;
  const Path folder = OwnFolder(key_dir, kUsualClient, kind);
  const std::string secret_key = ReadKey(folder / kind, kind);
  ClientKeys keys{folder, secret_key, PublicKeyOf(secret_key), {}};
  for (size_t i = 0; PathExists(ServerFile(folder, i)); ++i) {
    keys.servers.push_back(ReadKnownServer(ServerFile(folder, i)));
  }
  if (keys.servers.empty()) keys.servers = {ReadKnownServer(folder / kServerPublic)};
  return keys;
}

ClientKeys ReadKeysForScheduler(const Path& key_dir) {
  ClientKeys keys = ReadClientKeys(key_dir);
  // With folders from MakeKeys, the scheduler shares the servers' key.
  if (KnowsEachServer(keys.folder))
    keys.servers = {ReadKnownServer(keys.folder / kSchedulerPublic)};
  return keys;
}

ClientKeys ReadKeysForReaders(const Path& key_dir) {
  ClientKeys keys = ReadClientKeys(key_dir);
  // With folders from MakeKeys, the readers share the servers' key.
  if (!KnowsEachServer(keys.folder)) return keys;
  keys.servers.clear();
  for (size_t i = 0; i == 0 || PathExists(ReaderFile(keys.folder, i)); ++i) {
    keys.servers.push_back(ReadKnownServer(ReaderFile(keys.folder, i)));
  }
  return keys;
}

std::vector<Path> MakeKeys(const Path& key_dir, std::span<const std::string> clients,
                           bool read_only) {
  if (PathExists(key_dir / kServerPublic) || KnowsEachServer(key_dir)) {
    Fail<InputError>("{} is one process's folder; give the folder above it", key_dir.string());
  }
  for (const std::string& name : clients) {
    CheckNewClient(key_dir, name);
    if (std::ranges::count(clients, name) > 1) Fail<InputError>("{} is named twice", Quote(name));
  }
  std::vector<Path> made;
  const Path servers = key_dir / kServerFolder;
  if (!PathExists(servers)) {
    SystemDisk().MakeFolder(key_dir);
    const std::string secret_key = NewSecretKey();
    PublishOwnFolder(servers, kServerSecret, secret_key, PublicKeyOf(secret_key));
    made.push_back(servers);
  }
  const std::string server_key = ReadKey(servers / kServerPublic, kServerPublic);
  SystemDisk().MakeFolder(servers / (read_only ? kReadOnlyFolder : kAllowedFolder));
  for (const std::string& name : clients) {
    const std::string secret_key = NewSecretKey();
    PublishOwnFolder(made.emplace_back(key_dir / name), kClientSecret, secret_key, server_key);
    PublishFile(SystemDisk(), AllowedFile(servers, name, read_only),
                KeyLine(kClientPublic, PublicKeyOf(secret_key)));
  }
  return made;
}

void WriteKeyRing(Disk& disk, const Path& folder, const KeyRing& ring) {
  const auto write = [&](const Path& file, std::string_view kind, const std::string& key) {
    disk.MakeFolder(file.parent_path());
    WriteFile(disk, file, KeyLine(kind, key));
  };
  MakePrivateFolder(folder, folder.filename());
  const bool listens = !ring.allowed.empty();
  WriteSecret(disk, folder, listens ? kServerSecret : kClientSecret, ring.secret_key);
  if (listens) write(folder / kServerPublic, kServerPublic, PublicKeyOf(ring.secret_key));
  for (const auto& [name, key] : ring.allowed) write(AllowedFile(folder, name), kClientPublic, key);
  for (size_t i = 0; i < ring.servers.size(); ++i) {
    write(ServerFile(folder, i), kServerPublic, ring.servers[i]);
  }
  for (size_t i = 0; i < ring.readers.size(); ++i) {
    write(ReaderFile(folder, i), kServerPublic, ring.readers[i]);
  }
  if (!ring.scheduler.empty()) write(folder / kSchedulerPublic, kServerPublic, ring.scheduler);
}

KeyRing ReadKeyRing(const Path& folder, const KeyRing& like) {
  KeyRing ring{.secret_key = like.allowed.empty() ? ReadKey(folder / kClientSecret, kClientSecret)
                                                  : ReadServerSecret(folder)};
  for (const auto& [name, key] : like.allowed) {
    ring.allowed[name] = ReadKey(AllowedFile(folder, name), kClientPublic);
  }
  for (size_t i = 0; i < like.servers.size(); ++i) {
    ring.servers.push_back(ReadKnownServer(ServerFile(folder, i)).key);
  }
  for (size_t i = 0; i < like.readers.size(); ++i) {
    ring.readers.push_back(ReadKnownServer(ReaderFile(folder, i)).key);
  }
  if (!like.scheduler.empty()) ring.scheduler = ReadKnownServer(folder / kSchedulerPublic).key;
  return ring;
}

}  // namespace rowhouse
