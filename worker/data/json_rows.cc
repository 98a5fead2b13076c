#include "worker/data/json_rows.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "models/text/unicode.h"
#include "models/text/vocabulary.h"
#include "ps/base/fail.h"
#include "worker/data/columns.h"
#include "worker/data/json_fields.h"
#include "worker/data/tag_cells.h"

namespace rowhouse {
namespace {

void AppendWithSpace(std::string_view value, std::string& text) {
  if (!text.empty() && !value.empty()) text += ' ';
  text += value;
}

bool OpensJson(std::string_view line) {
  if (line == "[") return true;
  if (line.starts_with('[')) line = Strip(line.substr(1));
  if (!line.starts_with('{')) return false;
  line = Strip(line.substr(1));
  // Single quotes are Python's way to print an object.
  return line.empty() || line == "}" || line.starts_with('"') || line.starts_with('\'');
}

// The first objects as a table, with a column for each name.
struct ObjectSample {
  std::vector<std::string> names;
  std::vector<Record> rows;
};

// Someone who feeds a pipe may wait for each answer, so we wait for no more lines than we need.
bool HasAllThatIsNeeded(const Vocabulary& names, const TextFormat& format) {
  const auto is_there = [&](const std::string& name) { return names.Find(name).has_value(); };
  return !format.has_tags && !format.text_columns.empty() &&
         std::ranges::all_of(format.text_columns, is_there);
}

ObjectSample SampleObjects(LineQueue& lines, const TextFormat& format) {
  ObjectSample objects;
  Vocabulary names;
  for (LineSample sample(lines); const std::optional<std::string_view> line = sample.Next();) {
    std::vector<std::string>& fields = objects.rows.emplace_back().fields;
    const Place place{.file = lines.name(), .line = sample.line_number()};
    VisitJsonFields(*line, place, [&](std::string_view name, std::string_view value) {
      if (names.size() == kMostColumns && !names.Find(name)) return;
      const size_t column = names.Add(name);
      fields.resize(names.size());
      AppendWithSpace(Strip(value), fields[column]);
    });
    if (HasAllThatIsNeeded(names, format)) break;
  }
  for (uint32_t id = 0; id < names.size(); ++id) objects.names.emplace_back(names.Name(id));
  for (Record& row : objects.rows) row.fields.resize(names.size());
  return objects;
}

class JsonSource : public RowSource {
 public:
  JsonSource(LineQueue& lines, std::span<const std::string> names, const Columns& columns)
      : lines_(lines),
        texts_(columns.text.size()),
        hint_(columns.hint),
        blank_means_no_(columns.blank_means_no) {
    for (const size_t column : columns.flags) flag_names_.Add(names[column]);
    if (!columns.flags.empty()) {
      const std::string& first = names[columns.flags[0]];
      flags_object_ = first.substr(0, first.find('.') + 1);
      const auto is_inside = [&](const std::string& name) {
        return name.starts_with(flags_object_);
      };
      const bool all_inside = std::ranges::all_of(
          columns.flags, [&](size_t column) { return is_inside(names[column]); });
      if (!all_inside) flags_object_.clear();
      takes_whole_object_ = !flags_object_.empty() &&
                            std::ranges::count_if(names, is_inside) == std::ssize(columns.flags);
    }
    if (columns.tag) tag_name_ = names[*columns.tag];
    for (const size_t column : columns.text) text_names_.push_back(names[column]);
  }

  bool Next(RawRow& row) override {
    std::optional<std::string_view> line = lines_.Next();
    // In an array, a blank line is no row.
    while (line && lines_.is_json_array() && Strip(*line).empty()) line = lines_.Next();
    if (!line) return false;
    row.Reset(lines_.line_number());
    const std::string_view object = Strip(*line);
    if (object.empty()) return true;

    tags_.clear();
    for (std::string& text : texts_) text.clear();
    flags_seen_.assign(flag_names_.size(), false);
    const Place place{.file = lines_.name(), .line = row.line};
    row.lists_tags = flag_names_.size() > 0;
    VisitJsonFields(
        object, place,
        [&](std::string_view name, std::string_view value) { Keep(name, value, place); },
        [&](std::string_view name) { row.lists_tags |= name == tag_name_; });
    // An object of tags may list only those that apply.
    for (uint32_t i = 0; i < flag_names_.size() && flags_object_.empty() && !blank_means_no_; ++i) {
      if (!flags_seen_[i]) FlagAt("", flag_names_.Name(i), place);
    }
    for (size_t i = 1; i < texts_.size(); ++i) AppendWithSpace(texts_[i], texts_[0]);
    row.tags.assign(tags_.begin(), tags_.end());
    row.text = texts_[0];
    row.blank = false;
    return true;
  }

  std::string Describe() const override {
    std::string text;
    for (const std::string& name : text_names_) text += (text.empty() ? "" : ", ") + Quote(name);
    std::string tags = tag_name_ ? fmt::format("the tag is {}, ", Quote(*tag_name_)) : "";
    if (flag_names_.size() > 0)
      tags = fmt::format("the tags have a field each, such as {}; ", Quote(flag_names_.Name(0)));
    return fmt::format("{}; {}the text is {}{}",
                       lines_.is_json_array() ? "a JSON array" : "JSON Lines", tags, text, hint_);
  }

 private:
  void Keep(std::string_view name, std::string_view value, const Place& place) {
    if (name == tag_name_) tags_.emplace_back(value);
    const std::optional<uint32_t> flag = flag_names_.Find(name);
    if (flag) flags_seen_[*flag] = true;
    const bool is_flag = flag || (takes_whole_object_ && name.starts_with(flags_object_));
    if (is_flag && !(value.empty() && blank_means_no_) && FlagAt(value, name, place))
      tags_.emplace_back(name.substr(flags_object_.size()));
    for (size_t i = 0; i < texts_.size(); ++i) {
      if (name == text_names_[i]) AppendWithSpace(Strip(value), texts_[i]);
    }
  }

  LineQueue& lines_;
  std::optional<std::string> tag_name_;
  std::vector<std::string> text_names_;
  std::vector<std::string> tags_;
  std::vector<std::string> texts_;
  std::string hint_;

  // Where each tag has a field. If they all lie in one object, that is no part of their names.
  Vocabulary flag_names_;
  std::string flags_object_;
  // Every field of that object is a tag, even one that the first rows lacked.
  bool takes_whole_object_ = false;
  bool blank_means_no_;
  std::vector<bool> flags_seen_;
};

}  // namespace

bool LooksLikeJson(LineQueue& lines) {
  if (OpensJson(LineSample(lines).Next().value_or(""))) return true;
  size_t rows = 0;
  size_t objects = 0;
  for (LineSample sample(lines); const std::optional<std::string_view> line = sample.Next();) {
    ++rows;
    objects += OpensJson(*line) && line->ends_with('}');
  }
  return 2 * objects > rows;
}

std::unique_ptr<RowSource> JsonRows(LineQueue& lines, const TextFormat& format) {
  const ObjectSample objects = SampleObjects(lines, format);
  if (objects.names.size() < format.LeastColumns()) {
    Fail<InputError>("{}: {}", lines.name(),
                     format.has_tags ? "no labels: each object needs a tag and a text"
                                     : "no text: each object needs a field that holds it");
  }
  const TableSample table{.file = lines.name(),
                          .width = objects.names.size(),
                          .header = objects.names,
                          .rows = objects.rows};
  return std::make_unique<JsonSource>(lines, objects.names, ChooseColumns(table, format));
}

}  // namespace rowhouse
