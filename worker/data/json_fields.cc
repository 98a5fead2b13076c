#include "worker/data/json_fields.h"

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "ps/base/fail.h"

namespace rowhouse {
namespace {

// Bounds the work on a line, as each value comes with its whole name.
constexpr size_t kLongestName = 1024;

class FieldFinder final : public nlohmann::json::json_sax_t {
 public:
  FieldFinder(std::string_view line, const Place& place, const JsonFieldVisitor& visit)
      : line_(line), place_(place), visit_(visit) {}

  bool null() override { return Found(""); }
  bool boolean(bool value) override { return Found(value ? "true" : "false"); }
  bool number_integer(number_integer_t value) override { return Found(std::to_string(value)); }
  bool number_unsigned(number_unsigned_t value) override { return Found(std::to_string(value)); }
  bool number_float(number_float_t /*value*/, const string_t& text) override { return Found(text); }
  bool string(string_t& value) override { return Found(value); }
  bool binary(binary_t& /*value*/) override { return true; }
  bool start_array(size_t /*items*/) override { return Found(""); }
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
    constexpr size_t kShownBytes = 20;
    const std::string cause =
        position > line_.size()
            ? "the line ends before its JSON object does"
            : fmt::format("not valid JSON at byte {}, the end of {}", position,
                          Quote(line_.substr(0, position)
                                    .substr(position - std::min(position, kShownBytes))));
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
  std::string name_;
  // For each open object, the size of its own name.
  std::vector<size_t> outer_sizes_;
};

}  // namespace

void VisitJsonFields(std::string_view line, const Place& place, const JsonFieldVisitor& visit) {
  if (!line.starts_with('{')) {
    Fail<InputError>("{}:{}: expected a JSON object, found {}; write one object on each line{}",
                     place.file, place.line, Quote(line),
                     line.starts_with('[') ? ", as `jq -c '.[]'` does with an array" : "");
  }
  FieldFinder finder(line, place, visit);
  nlohmann::json::sax_parse(line, &finder);
}

}  // namespace rowhouse
