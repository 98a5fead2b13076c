#include "worker/data/untagged_reader.h"

#include <glog/logging.h>

#include <algorithm>
#include <utility>

#include "ps/base/fail.h"
#include "worker/data/fasttext_rows.h"
#include "worker/data/formats.h"
#include "worker/data/input_files.h"

namespace rowhouse {
namespace {

void WarnIfNamedAsATable(const Path& file) {
  const Path extension = UnpackedName(file).extension();
  if (extension != ".csv" && extension != ".tsv" && extension != ".jsonl") return;
  LOG(WARNING)
      << file.string()
      << Spell(
             ": each whole line is taken as a text; to read its columns, give $text_column "
             "or $input_format=")
      << extension.string().substr(1);
}

}  // namespace

UntaggedReader::UntaggedReader(const std::optional<Path>& path, TextFormat format)
    : format_(std::move(format)) {
  format_.has_tags = false;
  if (!path) {
    Open(LineReader::StandardInput());
    return;
  }
  std::ranges::copy(InputFiles(*path), std::back_inserter(files_));
  if (IsPlain()) WarnIfNamedAsATable(files_.front());
}

std::optional<std::string_view> UntaggedReader::Next() {
  while (true) {
    if (const std::optional<std::string_view> text = NextOfFile()) return text;
    if (files_.empty()) return std::nullopt;
    Open(LineReader(files_.front()));
    files_.pop_front();
  }
}

void UntaggedReader::Open(LineReader file) {
  rows_ = nullptr;
  LineQueue& lines =
      lines_.emplace(IsPlain() ? std::move(file) : WithJsonArrays(std::move(file), format_),
                     IsPlain() ? LineReader::kLongestLine : LineQueue::kLongestRow);
  if (IsPlain()) return;
  TextFormat format = format_;
  format.input_format = RecognizeFormat(lines, format_);
  rows_ = OpenRows(lines, format);
  if (!rows_ || rows_->Describe() == logged_layout_) return;
  logged_layout_ = rows_->Describe();
  LOG(INFO) << lines.name() << ": " << logged_layout_;
}

std::optional<std::string_view> UntaggedReader::NextOfFile() {
  if (rows_) return rows_->Next(row_) ? std::optional(row_.text) : std::nullopt;
  const std::optional<std::string_view> line = lines_ ? lines_->Next() : std::nullopt;
  return line ? std::optional(WithoutLeadingLabels(*line)) : std::nullopt;
}

}  // namespace rowhouse
