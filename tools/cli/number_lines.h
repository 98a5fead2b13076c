// What `predict` reads for a net: an example on each line, as numbers with commas between.
#ifndef TOOLS_CLI_NUMBER_LINES_H_
#define TOOLS_CLI_NUMBER_LINES_H_

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "models/nn/input.h"
#include "ps/base/disk.h"
#include "worker/data/line_reader.h"

namespace rowhouse {

// Throws InputError, with the line, at one that is not an example of the shape.
class NumberLines {
 public:
  // A file, a folder or a pattern; or nothing, for standard input.
  NumberLines(const std::optional<Path>& path, const InputShape& shape);

  // The next line's cells, valid until the next call, or nothing at the end. A blank line has none.
  std::optional<std::span<const uint32_t>> Next();

  // Whether Next has a line at hand. If not it may block, so first flush the answers so far.
  bool LineWaiting() const { return lines_ && lines_->LineWaiting(); }

  // Throws the InputError for the last line.
  [[noreturn]] void Refuse(std::string_view problem) const;

 private:
  void Parse(std::string_view line);
  void Store(size_t index, std::string_view text);

  InputShape shape_;
  std::deque<Path> files_;
  std::optional<LineReader> lines_;
  std::vector<uint32_t> cells_;
};

}  // namespace rowhouse

#endif  // TOOLS_CLI_NUMBER_LINES_H_
