// What the path of some labelled text names.

#ifndef WORKER_DATA_TEXT_INPUTS_H_
#define WORKER_DATA_TEXT_INPUTS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "ps/base/disk.h"
#include "worker/data/text_format.h"

namespace rowhouse {

struct TextInput {
  enum class Kind : uint8_t {
    kLabelled,     // a file whose rows have their tags
    kFileOfTag,    // a file that is named for a tag, with a text on each line
    kFolderOfTag,  // a folder that is named for a tag, with a text in each file
  };

  Path path;
  Kind kind = Kind::kLabelled;

  // For the last two.
  std::string tag() const;
};

// As InputFiles, but it knows a file or a folder for each tag, where nothing else could be meant or
// the format says so.
std::vector<TextInput> TextInputs(const Path& path, const TextFormat& format);

// For training data: warns if the names of the files say that some are for testing.
void WarnOfTestFiles(const Path& path, const std::vector<TextInput>& inputs);

}  // namespace rowhouse

#endif  // WORKER_DATA_TEXT_INPUTS_H_
