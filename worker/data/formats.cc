#include "worker/data/formats.h"

#include "ps/base/fail.h"
#include "worker/data/fasttext_rows.h"
#include "worker/data/json_rows.h"
#include "worker/data/table_layout.h"
#include "worker/data/table_rows.h"

namespace rowhouse {

LineReader WithJsonArrays(LineReader lines, const TextFormat& format) {
  if (format.input_format == InputFormat::kAuto || format.input_format == InputFormat::kJsonLines)
    lines.SplitJsonArray();
  return lines;
}

InputFormat RecognizeFormat(LineQueue& lines, const TextFormat& format) {
  if (format.input_format != InputFormat::kAuto) return format.input_format;
  if (LooksLikeJson(lines)) return InputFormat::kJsonLines;
  // The tags of a table may have fastText's prefix too.
  const bool has_separator =
      LineSample(lines).Next().value_or("").find_first_of("\t,;|") != std::string_view::npos;
  if (format.NamesColumns() && (has_separator || !format.has_tags)) return InputFormat::kAuto;
  if (format.label_prefix != kLabelPrefix) {
    const bool has_header =
        LineSample(lines).Next().value_or("").find(format.label_prefix) == std::string_view::npos;
    if (has_header && LooksLikeATable(lines))
      Fail<InputError>("{}: this is a table, and $label_prefix is for lines of words; leave it out",
                       lines.name());
    return InputFormat::kFastText;
  }
  if (format.tag_separator.empty() && !format.as_first_release && LabelsAreCells(lines))
    return InputFormat::kAuto;
  return LooksLikeFastText(lines) ? InputFormat::kFastText : InputFormat::kAuto;
}

std::unique_ptr<RowSource> OpenRows(LineQueue& lines, const TextFormat& format) {
  if (format.input_format == InputFormat::kFastText ||
      format.input_format == InputFormat::kTagFirst)
    return FastTextRows(lines, format);
  if (!LineSample(lines).Next()) {
    if (!lines.Peek(kMostSampleLines)) return nullptr;
    Fail<InputError>("{}: the file starts with too many blank lines; remove them", lines.name());
  }
  return format.input_format == InputFormat::kJsonLines ? JsonRows(lines, format)
                                                        : TableRows(lines, format);
}

}  // namespace rowhouse
