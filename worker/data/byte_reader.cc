#include "worker/data/byte_reader.h"

#include <fcntl.h>
#include <glog/logging.h>
#include <unistd.h>
#include <zlib.h>

#include <array>
#include <cerrno>
#include <string_view>
#include <utility>

#include "ps/base/fail.h"
#include "ps/base/interrupt.h"

namespace rowhouse {
namespace {

constexpr size_t kPieceBytes = 64 << 10;
constexpr std::string_view kGzipSignature = "\x1F\x8B";
// How zlib is told of the largest window, and of gzip's header and checksum.
constexpr int kGzipWindow = MAX_WBITS + 16;

}  // namespace

Descriptor OpenInput(const Path& path) {
  Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file.valid()) {
    ThrowIfInterrupted();
    Fail<InputError>("{}: cannot open: {}; check the path", path.string(), LastSystemError());
  }
  return file;
}

ByteReader::ByteReader(Descriptor file, std::string name)
    : file_(std::move(file)), name_(std::move(name)) {}

void ByteReader::EndInflating::operator()(z_stream_s* stream) const {
  inflateEnd(stream);
  delete stream;
}

bool ByteReader::Append(std::string& bytes) {
  std::array<char, kPieceBytes> piece;
  size_t size = 0;
  if (!std::exchange(started_, true)) {
    size = ReadStart(piece);
  } else {
    size = stream_ ? Inflate(piece) : Read(piece);
  }
  bytes.append(piece.data(), size);
  return size > 0;
}

size_t ByteReader::Read(std::span<char> room) {
  while (true) {
    ThrowIfInterrupted();
    const ssize_t got = read(file_.get(), room.data(), room.size());
    if (got >= 0) return got;
    if (errno != EINTR) {
      Fail<InputError>("{}: cannot read: {}; check the path", name_, LastSystemError());
    }
  }
}

size_t ByteReader::ReadStart(std::span<char> room) {
  size_t size = Read(room);
  if (size == 1 && room[0] == kGzipSignature[0]) size += Read(room.subspan(1));
  const std::string_view start(room.data(), size);
  if (!start.starts_with(kGzipSignature)) return size;
  packed_ = start;
  stream_.reset(new z_stream{});
  CHECK_EQ(inflateInit2(stream_.get(), kGzipWindow), Z_OK);
  return Inflate(room);
}

size_t ByteReader::Inflate(std::span<char> room) {
  ThrowIfInterrupted();
  z_stream& stream = *stream_;
  stream.next_out = reinterpret_cast<Bytef*>(room.data());
  stream.avail_out = room.size();
  do {
    stream.next_in = reinterpret_cast<Bytef*>(packed_.data());
    stream.avail_in = packed_.size();
    const int status = between_members_ ? Z_OK : inflate(&stream, Z_NO_FLUSH);
    packed_.erase(0, packed_.size() - stream.avail_in);
    if (status == Z_STREAM_END) {
      between_members_ = true;
      inflateReset(&stream);
    } else if (status != Z_OK && status != Z_BUF_ERROR) {
      Fail<InputError>("{}: the gzip file is damaged ({}); copy or pack it again", name_,
                       stream.msg != nullptr ? stream.msg : zError(status));
    }
  } while (stream.avail_out == room.size() && FindPackedBytes());
  return room.size() - stream.avail_out;
}

// False at the end of the file.
bool ByteReader::FindPackedBytes() {
  while (true) {
    // Some programs fill the last block with zeros.
    if (between_members_) packed_.erase(0, packed_.find_first_not_of('\0'));
    if (!packed_.empty()) break;
    packed_.resize(kPieceBytes);
    packed_.resize(Read(packed_));
    if (!packed_.empty()) continue;
    if (between_members_) return false;
    Fail<InputError>("{}: the gzip file is cut short; copy or pack it again", name_);
  }
  between_members_ = false;
  return true;
}

}  // namespace rowhouse
