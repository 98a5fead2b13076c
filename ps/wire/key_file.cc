// Single keys: their files, and the functions of keys.h that make and convert them.
#include "ps/wire/key_file.h"

#include <zmq.h>

#include <array>
#include <sstream>

#include "ps/base/fail.h"
#include "ps/base/hash.h"
#include "ps/wire/keys.h"

namespace rowhouse {
namespace {

constexpr size_t kKeyBytes = 32;
constexpr size_t kKeyCharacters = 40;
using KeyText = std::array<char, kKeyCharacters + 1>;

constexpr std::string_view kMagic = "rowhouse-key";
constexpr std::string_view kVersion = "1";

std::string Checksum(std::string_view key) { return fmt::format("{:016x}", HashBytes(key)); }

bool IsKey(const std::string& text) {
  std::array<uint8_t, kKeyBytes> bytes;
  return text.size() == kKeyCharacters && zmq_z85_decode(bytes.data(), text.c_str()) != nullptr;
}

}  // namespace

std::string KeyLine(std::string_view kind, std::string_view key) {
  return fmt::format("{} {} {} {} {}\n", kMagic, kVersion, kind, key, Checksum(key));
}

// No message quotes the file, which may hold a secret.
std::string ReadKey(const Path& file, std::string_view wanted_kind) {
  constexpr size_t kLongestFile = 1024;
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  std::string text = ReadFile(file, kLongestFile);
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  std::array<std::string, 6> words;
  std::istringstream line(text);
  for (std::string& word : words) line >> word;
  const auto& [magic, version, kind, key, checksum, surplus] = words;
  const auto refuse = [&](std::string_view problem) {
    Fail<InputError>("{}: {}", file.string(), problem);
  };
  if (magic != kMagic) refuse("not a key file; `rowhouse keygen` and `rowhouse job` make them");
  if (version.size() == 1 && version != kVersion) {
    refuse(fmt::format("a key file of version {}; use a newer Rowhouse", Quote(version)));
  }
  if (version != kVersion || !IsKey(key) || checksum != Checksum(key) || !surplus.empty()) {
    refuse("the key is damaged; copy the file again");
  }
  if (kind != wanted_kind) {
    refuse(fmt::format("holds another kind of key than a {}; copy the right file", wanted_kind));
  }
  return key;
}

std::string NewSecretKey() {
  KeyText public_key;
  KeyText secret_key;
  if (zmq_curve_keypair(public_key.data(), secret_key.data()) != 0) {
    Fail("ZeroMQ cannot make a key: {}", LastSystemError());
  }
  return secret_key.data();
}

std::string PublicKeyOf(const std::string& secret_key) {
  KeyText public_key;
  if (zmq_curve_public(public_key.data(), secret_key.c_str()) != 0) {
    Fail("ZeroMQ cannot use a key: {}", LastSystemError());
  }
  return public_key.data();
}

std::string KeyToText(std::string_view bytes) {
  if (bytes.size() != kKeyBytes) return "";
  KeyText text;
  return zmq_z85_encode(text.data(), reinterpret_cast<const uint8_t*>(bytes.data()), kKeyBytes);
}

}  // namespace rowhouse
