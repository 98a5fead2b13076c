#include "worker/data/example_lines.h"

#include <algorithm>
#include <deque>

#include "ps/base/fail.h"
#include "worker/data/input_files.h"
#include "worker/data/line_reader.h"
#include "worker/data/number_line.h"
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
  NumberLines(const std::optional<Path>& path, const InputShape& shape) : parser_(shape) {
    if (path) std::ranges::copy(InputFiles(*path), std::back_inserter(files_));
    if (!path) lines_.emplace(LineReader::StandardInput());
  }

  std::optional<Example> Next() override {
    while (true) {
      if (const std::optional<std::string_view> line = lines_ ? lines_->Next() : std::nullopt)
        return parser_.Parse(*line, {lines_->name(), lines_->line_number()});
      if (files_.empty()) return std::nullopt;
      lines_.emplace(files_.front());
      files_.pop_front();
    }
  }

  bool RowWaiting() const override { return lines_ && lines_->LineWaiting(); }
  // So that an overflow is of the last line.
  size_t batch_size() const override { return 1; }
  void Unanswered() const override {
    Fail<InputError>("{}:{}: the network overflows; scale the numbers as in training",
                     lines_->name(), lines_->line_number());
  }

 private:
  NumberLineParser parser_;
  std::deque<Path> files_;
  std::optional<LineReader> lines_;
};

}  // namespace

std::unique_ptr<ExampleLines> ExampleLines::Open(const std::optional<Path>& path,
                                                 const DataShape& shape, const TextNames* names,
                                                 const TextFormat& format) {
  if (shape.input) return std::make_unique<NumberLines>(path, *shape.input);
  return std::make_unique<TextLines>(path, *names, format);
}

}  // namespace rowhouse
