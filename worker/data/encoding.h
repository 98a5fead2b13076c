// Telling how a file is encoded, and turning it into UTF-8.
#ifndef WORKER_DATA_ENCODING_H_
#define WORKER_DATA_ENCODING_H_

#include <memory>
#include <string>
#include <string_view>

namespace rowhouse {

// iconv's name for the UTF-16 or UTF-32 of a file that starts with these bytes, or null.
const char* WideEncodingOf(std::string_view start);

// What a file that starts with these bytes is instead of text, such as "an xz file", or null.
const char* BinaryFormatOf(std::string_view start);
// What to do with such a file, where text is wanted.
const char* RemedyFor(std::string_view start);

class Transcoder {
 public:
  explicit Transcoder(const char* encoding);

  // Appends the bytes as UTF-8, with U+FFFD for those that mean nothing, and returns how many it
  // took: all but a character that is cut short.
  size_t Append(std::string_view bytes, std::string& utf8);

 private:
  struct Close {
    void operator()(void* converter) const;
  };
  std::unique_ptr<void, Close> converter_;
  size_t unit_bytes_;
};

}  // namespace rowhouse

#endif  // WORKER_DATA_ENCODING_H_
