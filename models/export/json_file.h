// The small, versioned JSON files of a model.
#ifndef MODELS_EXPORT_JSON_FILE_H_
#define MODELS_EXPORT_JSON_FILE_H_

#include <cstdint>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

#include "ps/base/disk.h"
#include "ps/base/settings.h"

namespace rowhouse {

struct JsonFormat {
  std::string_view name;
  uint32_t version;
};

// Fields are named by JSON pointers, such as "/network/tags". Reading throws an InputError that
// names the file and the field.
class JsonFile {
 public:
  // A new document, which says what format it has.
  explicit JsonFile(const JsonFormat& format);
  // Reads a file, which must have that format, in that version or an older one.
  JsonFile(const JsonFormat& format, Path file);
  ~JsonFile();

  void Set(const std::string& field, uint64_t value);
  void Set(const std::string& field, std::string_view value);
  void Set(const std::string& field, const Settings& texts);
  std::string Serialize() const;

  bool Has(const std::string& field) const;
  uint64_t Number(const std::string& field, uint64_t most = UINT32_MAX) const;
  std::string Text(const std::string& field) const;
  // The members of an object.
  Settings Texts(const std::string& field) const;

 private:
  Path file_;
  std::unique_ptr<nlohmann::ordered_json> json_;
};

// The text as a JSON string, in quotes. A byte that is not UTF-8 becomes U+FFFD.
std::string JsonString(std::string_view text);

// Throws the InputError for a model's file that is not as it was written.
[[noreturn]] void FailDamaged(const Path& file, std::string_view cause);

}  // namespace rowhouse

#endif  // MODELS_EXPORT_JSON_FILE_H_
