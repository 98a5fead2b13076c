#include "worker/data/cifar.h"

#include <string>

#include "models/nn/input.h"
#include "ps/base/bytes.h"
#include "ps/base/fail.h"
#include "worker/data/byte_reader.h"
#include "worker/data/encoding.h"

namespace rowhouse {
namespace {

constexpr uint32_t kClasses = 10;

[[noreturn]] void FailAtLabel(const Path& file, uint64_t image, std::string_view bytes) {
  if (const char* format = image == 1 ? BinaryFormatOf(bytes) : nullptr) {
    Fail<InputError>("{}: not a CIFAR file: it is {}; unpack it, or copy it again", file.string(),
                     format);
  }
  Fail<InputError>(
      "{}: image {} has the label {}, and CIFAR-10's are 0 to {}; copy the file again from the "
      "binary version of CIFAR-10",
      file.string(), image, static_cast<uint8_t>(bytes[0]), kClasses - 1);
}

}  // namespace

uint64_t ReadCifar(const Path& file, RowCache& rows) {
  const size_t record_bytes = 1 + kCifarShape.values();
  ByteReader reader(OpenInput(file), file.string());
  uint64_t images = 0;
  std::string buffer;
  while (reader.Append(buffer)) {
    std::string_view rest = buffer;
    for (; !rest.empty(); rest.remove_prefix(record_bytes), ++images) {
      const uint32_t label = static_cast<uint8_t>(rest[0]);
      if (label >= kClasses) FailAtLabel(file, images + 1, rest);
      if (rest.size() < record_bytes) break;
      rows.Add({.tags = {&label, 1}, .pixels = AsUnsigned(rest.substr(1, kCifarShape.values()))});
    }
    buffer.erase(0, buffer.size() - rest.size());
  }
  if (!buffer.empty()) {
    Fail<InputError>("{}: cut short in image {}, after {} of its {} bytes; copy it again",
                     file.string(), images + 1, buffer.size(), record_bytes);
  }
  return images;
}

void WriteCifar(Disk& disk, const Path& file, const RowCache& rows) {
  const std::unique_ptr<FileWriter> writer = disk.Create(file);
  rows.Scan([&](const Example& row) {
    writer->Append(std::string(1, static_cast<char>(row.tags[0])));
    writer->Append(AsBytes(row.pixels));
  });
  writer->Close();
}

}  // namespace rowhouse
