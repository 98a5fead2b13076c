#include "worker/data/id_files.h"

#include <algorithm>
#include <charconv>
#include <limits>
#include <vector>

#include "ps/base/fail.h"
#include "worker/data/line_reader.h"

namespace rowhouse {
namespace {

// The files are named .csv, so spreadsheets save them with these between and after the two cells.
constexpr std::string_view kIdSeparators = ",;\t";
constexpr std::string_view kPadding = ",;\t \"";

// Takes one line apart, from left to right.
class IdLine {
 public:
  IdLine(std::string_view line, const Place& place)
      : line_(line),
        at_(line.begin()),
        ids_end_(line.begin() + (line.find_last_not_of(kPadding) + 1)),
        place_(place) {}

  bool Done() const { return at_ >= ids_end_; }

  // Overwrites `ids`.
  void TakeTags(uint32_t tags, std::vector<uint32_t>& ids) {
    const bool has_separator = line_.find_first_of(kIdSeparators) != std::string_view::npos;
    ids.clear();
    Skip(' ', '"');
    do {
      ids.push_back(TakeId("tag", tags));
      Skip(' ', '"');
    } while (has_separator && at_ != line_.end() && *at_ >= '0' && *at_ <= '9');
    if (at_ == line_.end() || kIdSeparators.find(*at_) == std::string_view::npos) {
      FailAtMalformed("a comma after the tag");
    }
    ++at_;
    Skip(' ', '"');
  }

  uint32_t TakeWord(uint32_t words) {
    Skip(' ', '\t');
    return TakeId("word", words);
  }

 private:
  void Skip(char one, char other) {
    while (at_ != line_.end() && (*at_ == one || *at_ == other)) ++at_;
  }

  uint32_t TakeId(std::string_view kind, uint32_t bound) {
    uint32_t id = 0;
    const auto [end, error] = std::from_chars(at_, line_.end(), id);
    if (end == at_) FailAtMalformed(fmt::format("a {} id", kind));
    if (error != std::errc() || id >= bound) FailAtUnknown(kind, {at_, end}, bound);
    at_ = end;
    return id;
  }

  [[noreturn]] void FailAtMalformed(std::string_view expected) const {
    Fail<InputError>(
        "{}:{}: expected {}, found {}; a line is \"TAG,WORD WORD ...\" in numbers, which "
        "`rowhouse prepare` makes from text",
        place_.file, place_.line, expected,
        at_ == line_.end() ? "the end of the line" : Quote({at_, line_.end()}));
  }

  [[noreturn]] void FailAtUnknown(std::string_view kind, std::string_view id,
                                  uint32_t bound) const {
    constexpr size_t kLongest = 30;
    Fail<InputError>(
        "{}:{}: {} id {}{} is outside the vocabulary of {} {}s (0 to {}); the data and the "
        "vocabulary must be made together",
        place_.file, place_.line, kind, id.substr(0, kLongest), id.size() > kLongest ? "..." : "",
        bound, kind, bound - 1);
  }

  std::string_view line_;
  const char* at_;
  const char* ids_end_;
  Place place_;
};

}  // namespace

void SortDistinct(std::vector<uint32_t>& tags) {
  std::ranges::sort(tags);
  tags.erase(std::ranges::unique(tags).begin(), tags.end());
}

void ReadIdRows(const Path& path, uint32_t words, uint32_t tags,
                const std::function<void(const Example&, const Place&)>& visit) {
  std::vector<uint32_t> tag_ids;
  std::vector<uint32_t> word_ids;
  for (const Path& file : InputFiles(path)) {
    LineReader lines(file);
    while (const std::optional<std::string_view> text = lines.Next()) {
      const Place place{.file = lines.name(), .line = lines.line_number()};
      IdLine line(*text, place);
      if (line.Done()) continue;
      line.TakeTags(tags, tag_ids);
      SortDistinct(tag_ids);
      word_ids.clear();
      while (!line.Done()) word_ids.push_back(line.TakeWord(words));
      visit({.tags = tag_ids, .words = word_ids}, place);
    }
  }
}

void FormatIdRow(const Example& row, std::string& line) {
  constexpr size_t kMostDigits = std::numeric_limits<uint32_t>::digits10 + 1;
  line.resize((row.tags.size() + row.words.size()) * (kMostDigits + 1) + 1);
  char* at = line.data();
  const auto put = [&at](uint32_t id, char after) {
    at = std::to_chars(at, at + kMostDigits, id).ptr;
    *at++ = after;
  };
  for (const uint32_t tag : row.tags) put(tag, ' ');
  at[-1] = ',';
  for (const uint32_t word : row.words) put(word, ' ');
  *at++ = '\n';
  line.resize(at - line.data());
}

}  // namespace rowhouse
