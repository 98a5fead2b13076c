#include "worker/federated/privacy/fingerprint_key.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "ps/base/bytes.h"
#include "ps/base/fail.h"
#include "ps/base/hash.h"
#include "ps/base/random.h"

namespace rowhouse {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kHead = "rowhouse-fingerprint-key 1 ";

// The secret is its 32 hexadecimal digits.
std::string LineOf(std::string_view digits) {
  return fmt::format("{}{} {:016x}\n", kHead, digits, HashBytes(digits));
}

}  // namespace

std::optional<FingerprintKey> FingerprintKey::Read(const Path& folder) {
  constexpr size_t kLargestFile = 1024;
  const Path file = folder / kFile;
  std::error_code left_to_the_read;
  if (fs::status(file, left_to_the_read).type() == fs::file_type::not_found) return std::nullopt;
  const std::string text = ReadFile(file, kLargestFile);
  FingerprintKey key;
  const std::string digits = text.substr(std::min(text.size(), kHead.size()), key.secret_.size());
  if (text != LineOf(digits)) {
    Fail<InputError>("{}: is damaged, or of a later version; restore it from a copy",
                     file.string());
  }
  std::ranges::copy(digits, key.secret_.begin());
  return key;
}

void FingerprintKey::Make(const Path& folder) {
  if (Read(folder)) return;
  SystemDisk().MakeFolder(folder);
  const Staged staged(SystemDisk(), folder / fmt::format("{}.{}", kFile, UniqueNumber()));
  const std::unique_ptr<FileWriter> writer = SystemDisk().Create(staged.path());
  std::error_code error;
  fs::permissions(staged.path(), fs::perms::owner_read | fs::perms::owner_write, error);
  const Secret random = NewSecret();
  writer->Append(LineOf(fmt::format("{:02x}", fmt::join(std::span(random).first(16), ""))));
  writer->Close();
  // Unlike a rename, a link leaves another process's key in place.
  if (!error) fs::create_hard_link(staged.path(), folder / kFile, error);
  if (error && error != std::errc::file_exists) {
    Fail("{}: cannot create: {}", (folder / kFile).string(), error.message());
  }
}

uint64_t FingerprintKey::Hash(uint64_t purpose, uint64_t value) const {
  return FromBytes<uint64_t>(AsBytes(Derive(secret_, purpose, value)).data()) | 1;
}

}  // namespace rowhouse
