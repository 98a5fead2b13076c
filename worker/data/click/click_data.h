// Click logs: loaded for training, or streamed for scoring and predicting. Bad input is an
// InputError that names the file and the line. docs/clicks.md has the formats.
#ifndef WORKER_DATA_CLICK_CLICK_DATA_H_
#define WORKER_DATA_CLICK_CLICK_DATA_H_

#include <memory>
#include <optional>

#include "worker/data/click/options.h"
#include "worker/data/dataset.h"
#include "worker/data/example_lines.h"

namespace rowhouse {

// A row's one tag is 1 for a positive label, and otherwise 0.
Dataset LoadClicks(const ClickOptions& options);

// Visits the labelled rows, of which there is at least one.
void ScanClicks(const Path& path, InputFormat format, const ClickColumns& columns,
                const ExampleVisitor& visit);

// `path` is as for ExampleLines::Open. Blank lines are no rows.
std::unique_ptr<ExampleLines> OpenClickLines(const std::optional<Path>& path, InputFormat format,
                                             const ClickColumns& columns);

}  // namespace rowhouse

#endif  // WORKER_DATA_CLICK_CLICK_DATA_H_
