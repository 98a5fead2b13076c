#include "worker/data/encoding.h"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>

#include "ps/base/fail.h"

namespace rowhouse {
namespace {

using std::string_view_literals::operator""sv;

constexpr const char* kUnpack = "unpack it, or save it as text";
constexpr const char* kReadWorkbook =
    "unpack it, or save it as text; Python takes a workbook as "
    "rowhouse.train(input=pandas.read_excel(FILE))";

struct Signature {
  std::string_view start;
  const char* name;
  const char* remedy = kUnpack;
};

constexpr auto kBinaryFormats = std::to_array<Signature>({
    {"\x1F\x8B", "a gzip file inside another"},
    {"\x28\xB5\x2F\xFD", "a Zstandard file"},
    {"\xFD\x37zXZ", "an xz file"},
    {"PK\x03\x04", "a zip file or a workbook", kReadWorkbook},
    {"\xD0\xCF\x11\xE0", "an Office document", kReadWorkbook},
    {"PAR1\x15", "a Parquet file",
     "save it as text, or give it to Python's rowhouse.train(input=FILE)"},
});

const Signature* FindSignature(std::string_view start) {
  const auto* found =
      std::ranges::find_if(kBinaryFormats, [&](auto& at) { return start.starts_with(at.start); });
  return found != kBinaryFormats.end() ? found : nullptr;
}

}  // namespace

const char* WideEncodingOf(std::string_view start) {
  if (start.starts_with("\xFF\xFE\0\0"sv)) return "UTF-32LE";
  if (start.starts_with("\0\0\xFE\xFF"sv)) return "UTF-32BE";
  if (start.starts_with("\xFF\xFE")) return "UTF-16LE";
  if (start.starts_with("\xFE\xFF")) return "UTF-16BE";
  // Without a mark, UTF-16 shows in the zero byte of each ASCII character.
  std::array<size_t, 2> zeros{};
  for (size_t i = 0; i < start.size(); ++i) zeros[i % 2] += start[i] == '\0';
  const auto [fewer, more] = std::minmax(zeros[0], zeros[1]);
  if (more < 4 || more < start.size() / 16 || more < 8 * fewer) return nullptr;
  return zeros[1] > zeros[0] ? "UTF-16LE" : "UTF-16BE";
}

const char* BinaryFormatOf(std::string_view start) {
  const auto has = [start](size_t offset, std::string_view bytes) {
    return start.substr(std::min(offset, start.size())).starts_with(bytes);
  };
  if (has(257, "ustar\0"sv) || has(257, "ustar  \0"sv)) return "a tar archive";
  if (has(0, "BZh") && has(4, "1AY&SY")) return "a bzip2 file";
  const Signature* found = FindSignature(start);
  return found != nullptr ? found->name : nullptr;
}

const char* RemedyFor(std::string_view start) {
  const Signature* found = FindSignature(start);
  return found != nullptr ? found->remedy : kUnpack;
}

Transcoder::Transcoder(const char* encoding)
    : unit_bytes_(std::string_view(encoding).starts_with("UTF-32")   ? 4
                  : std::string_view(encoding).starts_with("UTF-16") ? 2
                                                                     : 1) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<intptr_t>(converter) == -1) {
    Fail("this system cannot convert {} text; save the file as UTF-8", encoding);
  }
  converter_.reset(converter);
}

void Transcoder::Close::operator()(void* converter) const { iconv_close(converter); }

size_t Transcoder::Append(std::string_view bytes, std::string& utf8) {
  constexpr std::string_view kReplacement = "\uFFFD";
  // iconv does not write to its input.
  char* in = const_cast<char*>(bytes.data());
  size_t in_left = bytes.size();
  // No byte becomes more than three.
  size_t out_left = 3 * bytes.size();
  utf8.resize(utf8.size() + out_left);
  char* out = utf8.data() + utf8.size() - out_left;
  while (iconv(converter_.get(), &in, &in_left, &out, &out_left) == SIZE_MAX && errno == EILSEQ) {
    in += unit_bytes_;
    in_left -= unit_bytes_;
    out = std::ranges::copy(kReplacement, out).out;
    out_left -= kReplacement.size();
  }
  utf8.resize(utf8.size() - out_left);
  return bytes.size() - in_left;
}

}  // namespace rowhouse
