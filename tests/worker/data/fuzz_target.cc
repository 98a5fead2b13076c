#include "tests/worker/data/fuzz_target.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "ps/base/descriptor.h"
#include "ps/base/fail.h"
#include "tests/worker/data/gzip.h"
#include "worker/data/id_files.h"
#include "worker/data/text_reader.h"
#include "worker/data/untagged_reader.h"

namespace rowhouse {
namespace {

// The bits of the first byte. The lowest three are the format.
constexpr uint8_t kFormatBits = 7;
constexpr uint8_t kIdFile = 5;
constexpr uint8_t kUntagged = 8;
constexpr uint8_t kNamedText = 16;
constexpr uint8_t kSplitTags = 32;

// Of words, and of tags.
constexpr uint32_t kIds = 100;

void Require(bool holds, std::string_view contract) {
  if (!holds) Fail("broken: {}", contract);
}

TextFormat FormatOf(uint8_t options) {
  TextFormat format{.input_format = static_cast<InputFormat>((options & kFormatBits) % kIdFile)};
  if ((options & kNamedText) != 0) format.text_columns = {"text"};
  if ((options & kSplitTags) != 0) format.tag_separator = '|';
  return format;
}

size_t ReadIds(const Path& file) {
  size_t rows = 0;
  ReadIdRows(file, kIds, kIds, [&](const Example& row, const Place& /*place*/) {
    Require(!row.tags.empty() &&
                std::ranges::adjacent_find(row.tags, std::greater_equal()) == row.tags.end(),
            "tags ascend");
    Require(row.tags.back() < kIds &&
                std::ranges::all_of(row.words, [](uint32_t id) { return id < kIds; }),
            "ids are in range");
    ++rows;
  });
  return rows;
}

size_t ReadTagged(const Path& file, const TextFormat& format) {
  size_t rows = 0;
  uint64_t line = 0;
  Tokenizer tokenizer(TokenizerKind::kUnicode);
  TextReader(format, TokenizerKind::kUnicode).Read({file}, [&](const TextRow& row) {
    Require(!row.tags.empty() && std::ranges::none_of(row.tags, &std::string::empty),
            "rows have tags");
    Require(std::exchange(line, row.place.line) < row.place.line, "lines ascend");
    Require(std::ranges::none_of(tokenizer.Split(row.text), &std::string_view::empty),
            "no word is empty");
    ++rows;
  });
  return rows;
}

size_t ReadUntagged(const Path& file, const TextFormat& format) {
  size_t rows = 0;
  UntaggedReader reader(file, format);
  bool promised = false;
  for (; reader.Next(); ++rows) promised = reader.RowWaiting();
  Require(!promised, "a row that is waiting comes");
  return rows;
}

}  // namespace

std::vector<std::string> FuzzSeeds() {
  const std::string table =
      "News\nid,label,text\n1,a|b,\"one, \"\"two\"\"\nthree\"\n2,b,café au lait\n\n3,a,今天 好\n";
  const std::string fasttext = "__label__a __label__b one two\r\n\nthree __label__é four\n";
  const std::string json = R"({"label": ["a", 2], "text": "one\n\u00e9", "x": {"y": [null, 1e3]}})"
                           "\n\n"
                           R"({"text": "two \ud83d\ude00", "label": true})";
  std::vector<std::string> seeds = {static_cast<char>(kIdFile) +
                                    std::string("1 2,3 4 \n\"5\";6\n")};
  for (const std::string& file : {table, fasttext, json, Gzipped(fasttext),
                                  std::string("a\t\"one two\nb\tthree four\"\na\tfive six\n")}) {
    for (const char options : {uint8_t{0}, kSplitTags, kUntagged}) seeds.push_back(options + file);
  }
  for (const std::string& file : {table, json}) {
    seeds.push_back(static_cast<char>(kUntagged | kNamedText) + file);
  }
  return seeds;
}

size_t ReadFuzzInput(std::string_view input) {
  if (input.empty()) return 0;
  const auto options = static_cast<uint8_t>(input[0]);
  input.remove_prefix(1);
  const Descriptor memory(memfd_create("input", MFD_CLOEXEC));
  Require(write(memory.get(), input.data(), input.size()) == std::ssize(input), "input is written");
  const std::string file = fmt::format("/dev/fd/{}", memory.get());
  try {
    if ((options & kFormatBits) == kIdFile) return ReadIds(file);
    return (options & kUntagged) != 0 ? ReadUntagged(file, FormatOf(options))
                                      : ReadTagged(file, FormatOf(options));
  } catch (const InputError& error) {
    const std::string_view message = error.what();
    Require(message.starts_with(file) && message.find('\n') == std::string_view::npos, message);
    return 0;
  }
}

}  // namespace rowhouse

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  rowhouse::ReadFuzzInput({reinterpret_cast<const char*>(data), size});
  return 0;
}
