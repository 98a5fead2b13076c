#include "worker/data/example_lines.h"

#include <algorithm>
#include <cmath>
#include <deque>

#include "models/nn/architecture.h"
#include "models/text/unicode.h"
#include "ps/base/fail.h"
#include "worker/data/input_files.h"
#include "worker/data/line_reader.h"
#include "worker/data/parse_number.h"
#include "worker/data/untagged_reader.h"

namespace rowhouse {
namespace {

class TextLines final : public ExampleLines {
 public:
  TextLines(const std::optional<Path>& path, const TextNames& names, const TextFormat& format)
      : reader_(path, format), finder_(names) {}

  std::optional<Example> Next() override {
    const std::optional<std::string_view> text = reader_.Next();
    return text ? std::optional(finder_.Find(*text)) : std::nullopt;
  }
  bool RowWaiting() const override { return reader_.RowWaiting(); }
  size_t batch_size() const override { return 32; }

 private:
  UntaggedReader reader_;
  WordFinder finder_;
};

class NumberLines final : public ExampleLines {
 public:
  NumberLines(const std::optional<Path>& path, const InputShape& shape) : shape_(shape) {
    if (path) std::ranges::copy(InputFiles(*path), std::back_inserter(files_));
    if (!path) lines_.emplace(LineReader::StandardInput());
  }

  std::optional<Example> Next() override {
    while (true) {
      if (const std::optional<std::string_view> line = lines_ ? lines_->Next() : std::nullopt) {
        Parse(Strip(*line));
        return Example{.numbers = numbers_, .pixels = pixels_};
      }
      if (files_.empty()) return std::nullopt;
      lines_.emplace(files_.front());
      files_.pop_front();
    }
  }

  bool RowWaiting() const override { return lines_ && lines_->LineWaiting(); }
  // So that an overflow is of the last line.
  size_t batch_size() const override { return 1; }
  void Unanswered() const override {
    Refuse("the network overflows; scale the numbers as in training");
  }

 private:
  [[noreturn]] void Refuse(std::string_view problem) const {
    Fail<InputError>("{}:{}: {}", lines_->name(), lines_->line_number(), problem);
  }

  void Parse(std::string_view line) {
    numbers_.clear();
    pixels_.clear();
    if (line.empty()) return;
    if (const size_t count = std::ranges::count(line, ',') + 1; count != shape_.values()) {
      Refuse(fmt::format(
          "{} value{}, but the model takes {}; give them with commas between, and no label", count,
          count == 1 ? "" : "s", ShowShape(shape_)));
    }
    for (size_t index = 0; index < shape_.values(); ++index) {
      const size_t end = std::min(line.find(','), line.size());
      Store(index, Strip(line.substr(0, end)));
      line.remove_prefix(std::min(end + 1, line.size()));
    }
  }

  void Store(size_t index, std::string_view text) {
    const std::optional<float> value = ParseNumber(text);
    if (!value || !std::isfinite(*value)) {
      Refuse(
          fmt::format("value {} is {}, which is no finite number; give only numbers, and no header",
                      index + 1, Quote(text)));
    }
    if (shape_.value == InputShape::Value::kFloat) {
      numbers_.push_back(*value);
    } else if (*value >= 0 && *value <= 255 && *value == std::floor(*value)) {
      pixels_.push_back(static_cast<uint8_t>(*value));
    } else {
      Refuse(fmt::format("value {} is {}; give pixels as whole numbers from 0 to 255", index + 1,
                         Quote(text)));
    }
  }

  InputShape shape_;
  std::deque<Path> files_;
  std::optional<LineReader> lines_;
  std::vector<float> numbers_;
  std::vector<uint8_t> pixels_;
};

}  // namespace

std::unique_ptr<ExampleLines> ExampleLines::Open(const std::optional<Path>& path,
                                                 const DataShape& shape, const TextNames* names,
                                                 const TextFormat& format) {
  if (shape.input) return std::make_unique<NumberLines>(path, *shape.input);
  return std::make_unique<TextLines>(path, *names, format);
}

}  // namespace rowhouse
