#include "worker/data/idx.h"

#include <glog/logging.h>

#include <cstring>
#include <string>
#include <vector>

#include "ps/base/bytes.h"
#include "ps/base/fail.h"
#include "worker/data/byte_reader.h"
#include "worker/data/encoding.h"
#include "worker/data/numbers.h"

namespace rowhouse {

namespace {

constexpr char kUnsignedBytes = 0x08;
constexpr size_t kFieldBytes = 4;

class IdxFile {
 public:
  explicit IdxFile(const Path& path) : bytes_(OpenInput(path), path.string()) {
    const std::string_view magic = TakeHeader();
    if (magic[0] != 0 || magic[1] != 0 || magic[2] < kUnsignedBytes || magic[3] == 0) {
      const char* format = BinaryFormatOf(buffer_);
      Fail<InputError>("{}: not an IDX file: it {}; unpack it, or copy it again", name(),
                       format ? fmt::format("is {}", format) : "starts with " + Quote(magic));
    }
    if (magic[2] != kUnsignedBytes) {
      Fail<InputError>("{}: values of type {:#04x}, not unsigned bytes (0x08); save them as CSV",
                       name(), static_cast<int>(magic[2]));
    }
    sizes_.resize(static_cast<uint8_t>(magic[3]));
    for (uint32_t& size : sizes_) {
      for (const uint8_t byte : TakeHeader()) size = size << 8 | byte;
    }
  }

  const std::string& name() const { return bytes_.name(); }
  // The first counts the items.
  const std::vector<uint32_t>& sizes() const { return sizes_; }

  // Valid until the next call.
  std::string_view NextItem(size_t size) {
    if (!Has(size)) {
      Fail<InputError>("{}: cut short after {} of its {} items; copy it again", name(), items_,
                       sizes_[0]);
    }
    ++items_;
    return Take(size);
  }

  // Reaching the end is also what checks gzip's checksum.
  void CheckEnd() {
    if (!Has(1)) return;
    Fail<InputError>("{}: more bytes than the {} items that its header declares; copy it again",
                     name(), sizes_[0]);
  }

 private:
  bool Has(size_t size) {
    while (buffer_.size() - next_ < size) {
      buffer_.erase(0, std::exchange(next_, 0));
      if (!bytes_.Append(buffer_)) return false;
    }
    return true;
  }

  std::string_view Take(size_t size) {
    next_ += size;
    return std::string_view{buffer_}.substr(next_ - size, size);
  }

  std::string_view TakeHeader() {
    if (!Has(kFieldBytes)) Fail<InputError>("{}: cut short in its header; copy it again", name());
    return Take(kFieldBytes);
  }

  ByteReader bytes_;
  std::string buffer_;
  size_t next_ = 0;
  std::vector<uint32_t> sizes_;
  uint32_t items_ = 0;
};

InputShape ImageShapeOf(const IdxFile& images) {
  const std::vector<uint32_t>& sizes = images.sizes();
  if (sizes.size() != 2 && sizes.size() != 3) {
    Fail<InputError>("{}: {} dimension(s), where images have 3, or 2 if flat; {}", images.name(),
                     sizes.size(),
                     sizes.size() == 1 ? "are these the labels?" : "save them as CSV");
  }
  const InputShape shape{.value = InputShape::Value::kPixel,
                         .height = sizes.size() == 3 ? sizes[1] : 1,
                         .width = sizes.back()};
  if (shape.values() == 0 || shape.values() > kMostValues) {
    Fail<InputError>("{}: images of {} x {}, where one has 1 to {} pixels; is the file damaged?",
                     images.name(), shape.height, shape.width, kMostValues);
  }
  return shape;
}

std::string Header(std::initializer_list<uint64_t> sizes) {
  std::string header = {0, 0, kUnsignedBytes, static_cast<char>(sizes.size())};
  for (const uint64_t size : sizes) {
    for (int shift = 24; shift >= 0; shift -= 8) header += static_cast<char>(size >> shift);
  }
  return header;
}

}  // namespace

InputShape ReadIdx(const Path& images, const Path& labels, RowCache& rows) {
  IdxFile image_file(images);
  IdxFile label_file(labels);
  const InputShape shape = ImageShapeOf(image_file);
  if (label_file.sizes().size() != 1) {
    Fail<InputError>("{}: {} dimensions, where labels have 1; are these the images?",
                     labels.string(), label_file.sizes().size());
  }
  const uint32_t count = image_file.sizes()[0];
  if (label_file.sizes()[0] != count) {
    Fail<InputError>("{}: {} labels, but {} has {} images; use two files that belong together",
                     labels.string(), label_file.sizes()[0], images.string(), count);
  }
  for (uint32_t i = 0; i < count; ++i) {
    const uint32_t label = static_cast<uint8_t>(label_file.NextItem(1)[0]);
    rows.Add({.tags = {&label, 1}, .pixels = AsUnsigned(image_file.NextItem(shape.values()))});
  }
  image_file.CheckEnd();
  label_file.CheckEnd();
  return shape;
}

void WriteIdx(Disk& disk, const Path& images, const Path& labels, const InputShape& shape,
              const RowCache& rows) {
  CHECK(shape.value == InputShape::Value::kPixel && shape.channels == 1);
  const std::unique_ptr<FileWriter> image_file = disk.Create(images);
  image_file->Append(Header({rows.rows(), shape.height, shape.width}));
  std::string label_bytes = Header({rows.rows()});
  rows.Scan([&](const Example& row) {
    CHECK_LE(row.tags[0], uint32_t{UINT8_MAX});
    label_bytes += static_cast<char>(row.tags[0]);
    image_file->Append(AsBytes(row.pixels));
  });
  image_file->Close();
  WriteFile(disk, labels, label_bytes);
}

}  // namespace rowhouse
