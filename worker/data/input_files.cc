#include "worker/data/input_files.h"

#include <glob.h>
#include <glog/logging.h>

#include <algorithm>

#include "ps/base/fail.h"

namespace rowhouse {
namespace {

bool HasWildcards(const Path& path) {
  return path.native().find_first_of("*?[") != std::string::npos;
}

std::vector<Path> FilesOf(const Path& path) {
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(path, error);
  if (error) {
    Fail<InputError>("{}: {}; check the path", path.string(),
                     HasWildcards(path) ? "no file matches the pattern" : error.message());
  }
  if (!is_directory(status)) return {path};

  std::vector<Path> files;
  std::vector<Path> folders;
  for (const auto& entry : std::filesystem::directory_iterator(path, error)) {
    std::error_code left_to_the_reader;
    if (IsHidden(entry)) continue;
    (entry.is_directory(left_to_the_reader) ? folders : files).push_back(entry);
  }
  if (error) Fail<InputError>("{}: cannot list the folder: {}", path.string(), error.message());
  if (files.empty()) {
    Fail<InputError>(
        "{}: the folder has no files{}; name a file of data, or a folder of such files",
        path.string(),
        folders.empty()
            ? ""
            : fmt::format(", only folders such as {}", std::ranges::max(folders).string()));
  }
  for (const Path& folder : folders) LOG(WARNING) << folder.string() << ": a folder; not read";
  std::ranges::sort(files);
  return files;
}

}  // namespace

bool IsHidden(const Path& path) {
  const std::string name = path.filename();
  return name.starts_with('.') || name == "Thumbs.db" || name == "desktop.ini" ||
         name == "__MACOSX";
}

Path UnpackedName(const Path& file) {
  return file.extension() == ".gz" ? file.stem() : file.filename();
}

std::vector<Path> PathsMatching(const Path& pattern) {
  std::error_code left_to_the_reader;
  if (!HasWildcards(pattern) || exists(pattern, left_to_the_reader)) return {pattern};
  glob_t found{};
  std::vector<Path> paths = {pattern};
  if (glob(pattern.c_str(), GLOB_NOSORT, nullptr, &found) == 0) {
    paths.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  }
  globfree(&found);
  std::ranges::sort(paths);
  return paths;
}

std::vector<Path> InputFiles(const Path& path) {
  std::vector<Path> files;
  for (const Path& match : PathsMatching(path))
    std::ranges::copy(FilesOf(match), std::back_inserter(files));
  return files;
}

std::optional<Path> FindPipe(const Path& path) {
  std::error_code left_to_the_reader;
  const auto is_pipe = [&](const Path& file) { return is_other(status(file, left_to_the_reader)); };
  for (const Path& match : PathsMatching(path)) {
    if (is_pipe(match)) return match;
    for (const auto& entry : std::filesystem::directory_iterator(match, left_to_the_reader)) {
      if (!IsHidden(entry) && is_pipe(entry)) return entry.path();
    }
  }
  return std::nullopt;
}

void FailAtNoRows(const Path& path) {
  Fail<InputError>("{}: empty: there is no row with a tag and words; check the path",
                   path.string());
}

}  // namespace rowhouse
