#include "worker/data/json_fields.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "ps/base/fail.h"

namespace rowhouse {
namespace {

// Bounds the work on a line, as each value comes with its whole name.
constexpr size_t kLongestName = 1024;
constexpr std::string_view kNan = "NaN";

// Python writes a missing value as NaN, which is not JSON.
std::string WithNullForNan(std::string_view line) {
  std::string mended;
  bool in_string = false;
  while (!line.empty()) {
    const bool is_nan = !in_string && line.starts_with(kNan);
    const std::string_view piece = line.substr(0, is_nan ? kNan.size() : 1 + (line[0] == '\\'));
    in_string ^= piece == "\"";
    mended += is_nan ? "null" : piece;
    line.remove_prefix(piece.size());
  }
  return mended;
}

// 3.0 is 3: pandas writes a column of whole numbers so once a value is missing.
std::string_view WithoutZeroFraction(std::string_view number) {
  const size_t last = number.find_last_not_of('0');
  return number[last] == '.' ? number.substr(0, last) : number;
}

// The last few characters.
std::string_view EndOf(std::string_view text) {
  constexpr size_t kShownBytes = 20;
  size_t start = text.size() - std::min(text.size(), kShownBytes);
  while (start > 0 && (text[start] & 0xC0) == 0x80) --start;
  return text.substr(start);
}

class FieldFinder final : public nlohmann::json::json_sax_t {
 public:
  FieldFinder(std::string_view line, const Place& place, const JsonFieldVisitor& visit,
              const JsonArrayVisitor& visit_array)
      : line_(line), place_(place), visit_(visit), visit_array_(visit_array) {}

  bool null() override { return Found(""); }
  bool boolean(bool value) override { return Found(value ? "true" : "false"); }
  bool number_integer(number_integer_t value) override { return Found(std::to_string(value)); }
  bool number_unsigned(number_unsigned_t value) override { return Found(std::to_string(value)); }
  bool number_float(number_float_t /*value*/, const string_t& text) override {
    return Found(WithoutZeroFraction(text));
  }
  bool string(string_t& value) override { return Found(value); }
  bool binary(binary_t& /*value*/) override { return true; }
  bool start_array(size_t /*items*/) override {
    if (visit_array_) visit_array_(name_);
    return Found("");
  }
  bool end_array() override { return true; }

  bool start_object(size_t /*fields*/) override {
    outer_sizes_.push_back(name_.size());
    return true;
  }

  bool key(string_t& key) override {
    name_.resize(outer_sizes_.back());
    if (outer_sizes_.size() > 1) name_ += '.';
    name_ += key;
    if (name_.size() > kLongestName) {
      Fail<InputError>("{}:{}: a field's name is over {} bytes, with those around it; shorten it",
                       place_.file, place_.line, kLongestName);
    }
    return true;
  }

  bool end_object() override {
    name_.resize(outer_sizes_.back());
    outer_sizes_.pop_back();
    return true;
  }

  // `position` counts from 1.
  bool parse_error(size_t position, const std::string& /*token*/,
                   const nlohmann::json::exception& /*error*/) override {
    const std::string cause = position > line_.size()
                                  ? "the line ends before its JSON object does"
                                  : fmt::format("not valid JSON at byte {}, the end of {}",
                                                position, Quote(EndOf(line_.substr(0, position))));
    Fail<InputError>("{}:{}: {}; write one whole object on each line, as `jq -c .` does",
                     place_.file, place_.line, cause);
  }

 private:
  bool Found(std::string_view value) {
    visit_(name_, value);
    return true;
  }

  std::string_view line_;
  const Place& place_;
  const JsonFieldVisitor& visit_;
  const JsonArrayVisitor& visit_array_;
  std::string name_;
  // For each open object, the size of its own name.
  std::vector<size_t> outer_sizes_;
};

}  // namespace

void VisitJsonFields(std::string_view line, const Place& place, const JsonFieldVisitor& visit,
                     const JsonArrayVisitor& visit_array) {
  if (!line.starts_with('{')) {
    Fail<InputError>(
        "{}:{}: expected a JSON object, found {}; write one object on each line, or one array of "
        "objects",
        place.file, place.line, Quote(line));
  }
  std::string mended;
  if (line.find(kNan) != std::string_view::npos) line = mended = WithNullForNan(line);
  FieldFinder finder(line, place, visit, visit_array);
  nlohmann::json::sax_parse(line, &finder);
}

}  // namespace rowhouse
