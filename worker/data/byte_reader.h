// The bytes of a file or a pipe, unpacked if they are gzip's.
#ifndef WORKER_DATA_BYTE_READER_H_
#define WORKER_DATA_BYTE_READER_H_

#include <memory>
#include <span>
#include <string>

#include "ps/base/descriptor.h"
#include "ps/base/disk.h"

struct z_stream_s;

namespace rowhouse {

// Throws InputError if the file cannot be opened.
Descriptor OpenInput(const Path& path);

class ByteReader {
 public:
  ByteReader(Descriptor file, std::string name);

  // Appends what is ready, and waits only if nothing is. False at the end. Throws InputError if the
  // file cannot be read, or is gzip that is damaged or cut short.
  bool Append(std::string& bytes);

  const std::string& name() const { return name_; }

 private:
  struct EndInflating {
    void operator()(z_stream_s* stream) const;
  };

  size_t Read(std::span<char> room);
  size_t ReadStart(std::span<char> room);
  size_t Inflate(std::span<char> room);
  bool FindPackedBytes();

  Descriptor file_;
  std::string name_;
  bool started_ = false;

  // For gzip, with the bytes that it has not yet taken.
  std::unique_ptr<z_stream_s, EndInflating> stream_;
  std::string packed_;
  // Files that were joined have several members, each a whole stream.
  bool between_members_ = false;
};

}  // namespace rowhouse

#endif  // WORKER_DATA_BYTE_READER_H_
