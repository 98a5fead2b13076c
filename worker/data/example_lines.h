#ifndef WORKER_DATA_EXAMPLE_LINES_H_
#define WORKER_DATA_EXAMPLE_LINES_H_

#include <memory>
#include <optional>

#include "models/shape.h"
#include "ps/base/disk.h"
#include "worker/data/text_format.h"

namespace rowhouse {

// Examples without tags, one for each row of the input, for a saved model to answer.
class ExampleLines {
 public:
  // `path` is a file, a folder or a pattern; or nothing, for standard input. A model of numbers
  // takes them with commas between. One of text needs `names`, which must outlive the reader.
  static std::unique_ptr<ExampleLines> Open(const std::optional<Path>& path, const DataShape& shape,
                                            const TextNames* names, const TextFormat& format);

  virtual ~ExampleLines() = default;

  // Valid until the next call, or nothing at the end. That of a blank row has no features. Throws
  // InputError, with the line, at a row that is no example.
  virtual std::optional<Example> Next() = 0;
  // Whether Next has a row at hand. If not it may block, so first flush the answers so far.
  virtual bool RowWaiting() const = 0;

  // How many examples to answer at once, at most.
  virtual size_t batch_size() const = 0;
  // Told that an example of the last batch had features and got no answer. It may throw.
  virtual void Unanswered() const {}
};

}  // namespace rowhouse

#endif  // WORKER_DATA_EXAMPLE_LINES_H_
