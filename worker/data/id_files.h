// The benchmark's id files, whose lines are `tag,word word word `, and ours with more tags:
// `tag tag,word word word `.
#ifndef WORKER_DATA_ID_FILES_H_
#define WORKER_DATA_ID_FILES_H_

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "models/model.h"
#include "ps/base/disk.h"
#include "worker/data/input_files.h"

namespace rowhouse {

// A row's tags are kept ascending and distinct, so that no result depends on how they were listed.
void SortDistinct(std::vector<uint32_t>& tags);

// Visits each row of a file or folder; it may have no words. Throws InputError at a malformed line,
// and at an id that is not below `words` or `tags`.
void ReadIdRows(const Path& path, uint32_t words, uint32_t tags,
                const std::function<void(const Example&, const Place&)>& visit);

// Overwrites `line` with that of a row, with its newline.
void FormatIdRow(const Example& row, std::string& line);

}  // namespace rowhouse

#endif  // WORKER_DATA_ID_FILES_H_
