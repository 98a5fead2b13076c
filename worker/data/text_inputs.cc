#include "worker/data/text_inputs.h"

#include <fmt/ranges.h>
#include <glog/logging.h>

#include <algorithm>
#include <cctype>
#include <set>
#include <sstream>

#include "ps/base/fail.h"
#include "ps/base/settings.h"
#include "worker/data/fasttext_rows.h"
#include "worker/data/input_files.h"
#include "worker/data/json_rows.h"
#include "worker/data/table_layout.h"

namespace rowhouse {
namespace {

// Whether one of the words in the file's name is among those, which have spaces between.
bool NameHas(const Path& path, std::string_view words) {
  std::string name = UnpackedName(path);
  std::ranges::transform(name, name.begin(), [](unsigned char c) {
    return std::isalpha(c) != 0 ? std::tolower(c) : ' ';
  });
  std::istringstream own(name);
  for (std::string word; own >> word;) {
    if (IsListed(word, words)) return true;
  }
  return false;
}

bool IsForTesting(const Path& path) {
  return NameHas(path, "test testing dev val valid validation eval");
}
bool IsASplit(const Path& path) { return IsForTesting(path) || NameHas(path, "train training"); }
bool IsAboutTheData(const Path& path) {
  return IsListed(path.stem().native(), "README Readme readme LICENSE LICENCE");
}

// Whether its name or its first lines leave no doubt that it has labels. A pipe cannot be looked
// into, and counts as labelled.
bool HasLabels(const Path& file) {
  if (IsListed(UnpackedName(file).extension().native(), ".csv .tsv .json .jsonl") ||
      !is_regular_file(file))
    return true;
  LineQueue lines{LineReader(file)};
  return LooksLikeJson(lines) || LooksLikeFastText(lines);
}

// Whether most of several lines start with a cell that could be a tag: before a tab, or else before
// another separator and not much unlike the others.
bool StartWithTags(LineQueue& lines) {
  size_t rows = 0;
  size_t with_tabs = 0;
  size_t with_cells = 0;
  std::set<std::string_view> first_cells;
  for (LineSample sample(lines); const std::optional<std::string_view> line = sample.Next();
       ++rows) {
    with_tabs += line->find('\t') != std::string_view::npos ? 1 : 0;
    const size_t end = line->find_first_of(",;|");
    if (end == std::string_view::npos) continue;
    ++with_cells;
    first_cells.insert(line->substr(0, end));
  }
  return rows > 2 && (2 * with_tabs > rows ||
                      (10 * with_cells > 9 * rows && 3 * first_cells.size() <= 2 * rows));
}

bool IsADocument(const Path& file) {
  if (HasLabels(file)) return false;
  LineQueue lines{LineReader(file)};
  return !StartWithTags(lines);
}

bool IsProse(const Path& file) {
  LineQueue lines{LineReader(file)};
  return !LooksLikeATable(lines) && !StartWithTags(lines) && !HasHashtags(lines);
}

// None unless the path is a folder of folders.
std::vector<Path> FoldersIn(const Path& path) {
  std::error_code left_to_the_reader;
  std::vector<Path> folders;
  for (const auto& entry : std::filesystem::directory_iterator(path, left_to_the_reader)) {
    if (IsHidden(entry)) continue;
    if (entry.is_directory(left_to_the_reader)) {
      folders.push_back(entry);
    } else if (!IsAboutTheData(entry)) {
      return {};
    }
  }
  std::ranges::sort(folders);
  return folders;
}

bool AreFoldersOfTags(const std::vector<Path>& folders) {
  // One document may happen to be a table.
  const auto starts_with_a_document = [](const Path& folder) {
    return IsADocument(InputFiles(folder)[0]);
  };
  return folders.size() > 1 && !std::ranges::all_of(folders, IsASplit) &&
         2 * std::ranges::count_if(folders, starts_with_a_document) > std::ssize(folders);
}

bool AreFilesOfTags(const std::vector<Path>& files) {
  // Names that differ only in digits, as part-1.txt and part-2.txt do, are not those of tags.
  std::set<std::string> names;
  for (const Path& file : files) {
    std::string name = UnpackedName(file).stem();
    std::erase_if(name, [](unsigned char c) { return std::isdigit(c) != 0; });
    names.insert(name);
  }
  return names.size() > 1 && std::ranges::none_of(files, IsASplit) &&
         std::ranges::none_of(files, HasLabels) &&
         2 * std::ranges::count_if(files, IsProse) > std::ssize(files);
}

std::vector<TextInput> InputsOf(const std::vector<Path>& paths, TextInput::Kind kind) {
  std::vector<TextInput> inputs(paths.size());
  std::ranges::transform(paths, inputs.begin(), [=](const Path& path) {
    return TextInput{path, kind};
  });
  return inputs;
}

}  // namespace

std::string TextInput::tag() const {
  return kind == Kind::kFileOfTag ? UnpackedName(path).stem() : path.filename();
}

std::vector<TextInput> TextInputs(const Path& path, const TextFormat& format) {
  const bool told = format.input_format == InputFormat::kFiles;
  const bool may_guess =
      format.LeavesLayoutOpen() && format.label_prefix == kLabelPrefix && !format.as_first_release;
  if (const std::vector<Path> folders = FoldersIn(path);
      told ? !folders.empty() : may_guess && AreFoldersOfTags(folders))
    return InputsOf(folders, TextInput::Kind::kFolderOfTag);
  const std::vector<Path> files = InputFiles(path);
  std::vector<Path> of_tags = files;
  std::erase_if(of_tags, IsAboutTheData);
  if (told || (may_guess && AreFilesOfTags(of_tags)))
    return InputsOf(of_tags, TextInput::Kind::kFileOfTag);
  return InputsOf(files, TextInput::Kind::kLabelled);
}

void WarnOfTestFiles(const Path& path, const std::vector<TextInput>& inputs) {
  constexpr size_t kMostListed = 12;
  const auto test = std::ranges::find_if(inputs, IsForTesting, &TextInput::path);
  if (test == inputs.end() || test->kind != TextInput::Kind::kLabelled ||
      std::ranges::all_of(inputs, IsForTesting, &TextInput::path))
    return;
  std::vector<std::string> names;
  for (size_t i = 0; i < std::min(inputs.size(), kMostListed); ++i)
    names.push_back(inputs[i].path.filename());
  LOG(WARNING) << Spell(
      "{}: training on all of {}{}; if {} is for testing, give it as $test_input, and only the "
      "training files as $input",
      path.string(), fmt::join(names, ", "), inputs.size() > kMostListed ? ", ..." : "",
      test->path.filename().string());
}

}  // namespace rowhouse
