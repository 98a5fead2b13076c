#include "worker/data/columns.h"

#include <glog/logging.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <numeric>
#include <optional>

#include "models/text/vocabulary.h"
#include "ps/base/current_job.h"
#include "ps/base/fail.h"
#include "worker/data/column_names.h"
#include "worker/data/column_profile.h"
#include "worker/data/tag_cells.h"

namespace rowhouse {
namespace {

using Indices = std::vector<size_t>;

constexpr auto kIdColumnNames = std::to_array<std::string_view>({"id", "idx", "index"});

class Chooser {
 public:
  Chooser(const TableSample& table, const TextFormat& format)
      : table_(table), format_(format), all_(table.width) {
    std::iota(all_.begin(), all_.end(), 0);
    for (const size_t column : all_) profiles_.push_back(ProfileOf(column, table.rows));
  }

  size_t Find(std::string_view flag, const std::string& given) const {
    if (IsDigits(given)) {
      size_t number = 0;
      std::from_chars(given.data(), given.data() + given.size(), number);
      if (number >= 1 && number <= table_.width) return number - 1;
      Refuse(fmt::format("there is no column {}", given), flag, all_);
    }
    const Indices named = FindColumns(table_.header, given);
    if (named.size() > 1)
      Refuse(fmt::format("two columns are named {}", Quote(given)), flag, named);
    if (named.empty()) Refuse(fmt::format("no column is named {}", Quote(given)), flag, all_);
    return named[0];
  }

  // The one column whose name says that it holds tags, if there is any.
  std::optional<size_t> TagByName(const Indices& text) const {
    const Indices named =
        Where([&](size_t column) { return HasName(column, kUsualTagNames) && !Has(text, column); });
    if (named.size() > 1) Refuse("several columns may hold the tag", "tag_column", named);
    return named.empty() ? std::nullopt : std::optional(named[0]);
  }

  // Those that the format names, if it names several, or the fields of one object.
  Indices GivenFlags() const {
    const std::vector<std::string> names = ListedColumns(format_.tag_column, table_.header);
    if (names.size() == 1)
      return FindColumns(table_.header, names[0]).empty() ? FieldsOf(names[0]) : Indices();
    Indices flags;
    for (const std::string& name : names) {
      const size_t column = Find("tag_column", name);
      if (Has(flags, column))
        Refuse(fmt::format("{} is named twice", Quote(name)), "tag_column", all_);
      flags.push_back(column);
    }
    return flags;
  }

  // The fields of an object with a telling name, or else all columns of flags, if no other column
  // could hold tags.
  Indices FlagsByValues(Indices text) const {
    if (table_.header.empty()) return {};
    const auto is_flag = [&](size_t column) {
      return profiles_[column].IsFlag() && !HasName(column, kIdColumnNames);
    };
    for (const char* object : {"cats", "labels", "label", "tags", "categories"}) {
      if (Indices fields = FieldsOf(object);
          fields.size() > 1 && std::ranges::any_of(fields, is_flag))
        return fields;
    }
    Indices flags = Where([&](size_t column) { return is_flag(column) && !Has(text, column); });
    if (flags.size() < 2) return {};
    if (text.empty()) text = TextBeside(flags);
    const auto is_a_rival = [&](size_t column) {
      return !Has(flags, column) && !profiles_[column].IsUnique();
    };
    if (std::ranges::any_of(MayHoldTags(text), is_a_rival)) return {};
    // Where only ones are written, a rare tag's column may be blank so far.
    if (HasNoes(flags)) return flags;
    return Where([&](size_t column) {
      return Has(flags, column) || (profiles_[column].values == 0 &&
                                    !table_.header[column].empty() && !Has(text, column));
    });
  }

  bool HasNoes(const Indices& flags) const {
    return std::ranges::any_of(table_.rows, [&](const Record& row) {
      return std::ranges::any_of(
          flags, [&](size_t column) { return ParseFlag(row.fields[column]) == false; });
    });
  }

  // A tag may be called "question" or "review".
  Indices TextBeside(const Indices& flags) const {
    Indices text = Text(std::nullopt);
    std::erase_if(text, [&](size_t column) { return Has(flags, column); });
    return text.empty() ? TextByValues(std::nullopt) : text;
  }

  // For a tag column that was found by its name.
  std::string HintBeside(size_t tag) const {
    if (const std::optional<size_t> names = NamesOf(tag)) {
      return Spell(
          "; the tags are numbers, and {} seems to have their names: to get those, give it as "
          "$tag_column",
          Quote(table_.header[*names]));
    }
    return profiles_[tag].IsFlag() ? HintAtFlags() : "";
  }

  std::string HintAtFlags() const {
    const Indices flags = Where([&](size_t column) { return profiles_[column].IsFlag(); });
    if (flags.size() < 2) return "";
    return Spell(
        "; if each tag has a column of zeros and ones, give all those, as in $tag_column={},{}",
        flags[0] + 1, flags[1] + 1);
  }

  // A column of words that goes one to one with the numbers in the tags' column.
  std::optional<size_t> NamesOf(size_t tag) const {
    const ColumnProfile& numbers = profiles_[tag];
    if (numbers.numbers < numbers.values || numbers.IsUnique()) return std::nullopt;
    const Indices matches = Where([&](size_t column) {
      if (profiles_[column].numbers > 0 || profiles_[column].distinct != numbers.distinct)
        return false;
      Vocabulary pairs;
      for (const Record& row : table_.rows) {
        if (!row.fields[tag].empty()) pairs.Add(row.fields[tag] + ' ' + row.fields[column]);
      }
      return numbers.distinct > 1 && pairs.size() == numbers.distinct;
    });
    return matches.empty() ? std::nullopt : std::optional(matches[0]);
  }

  size_t TagByValues(const Indices& text) const {
    Indices left = MayHoldTags(text);
    if (left.empty()) Refuse("no labels: no column seems to hold tags", "tag_column", all_);
    const Indices candidates = left;
    if (left.size() > 1) std::erase_if(left, [&](size_t i) { return profiles_[i].IsUnique(); });
    if (left.size() != 1) Refuse("several columns may hold the tag", "tag_column", candidates);
    return left[0];
  }

  Indices TextByName(std::optional<size_t> tag) const {
    Indices text;
    for (const std::string_view& name : kUsualTextNames) {
      for (const size_t column : all_) {
        if (column != tag && HasName(column, {&name, 1})) text.push_back(column);
      }
    }
    return text;
  }

  // The wordiest column and any other of prose, shortest first, as a title comes before its text.
  Indices TextByValues(std::optional<size_t> tag) const {
    Indices text = Where([&](size_t column) { return column != tag; });
    std::ranges::stable_sort(text, {}, [&](size_t column) {
      const ColumnProfile& profile = profiles_[column];
      return std::pair(profile.values > 0 && !IsCategory(profile), profile.mean_words);
    });
    const size_t wordiest = text.back();
    if (const ColumnProfile& best = profiles_[wordiest];
        best.values > 0 && best.numbers == best.values) {
      Refuse("no column seems to hold text", "text_column", all_);
    }
    std::erase_if(text, [&](size_t column) {
      // A column without a name or a value so far may be one of optional titles.
      const bool unknown = table_.header.empty() && profiles_[column].values == 0;
      return column != wordiest && !profiles_[column].IsProse() && !unknown;
    });
    // A later column that is seldom filled is no title: it has what overflowed from the text.
    const auto is_a_title = [&](size_t column) {
      return column <= wordiest || 2 * profiles_[column].values > table_.rows.size() ||
             format_.as_first_release;
    };
    std::ranges::sort(std::ranges::stable_partition(text, is_a_title));
    return text;
  }

  // Named columns, with any of prose whose name ends like theirs. If only others have prose, those.
  Indices Text(std::optional<size_t> tag) const {
    Indices text = TextByName(tag);
    if (text.empty()) return TextByValues(tag);
    const bool has_prose =
        std::ranges::any_of(text, [&](size_t i) { return profiles_[i].IsProse(); });
    for (const size_t column : all_) {
      if (column == tag || Has(text, column) || !profiles_[column].IsProse()) continue;
      const std::string name = PlainName(table_.header[column]);
      if (!has_prose ||
          std::ranges::any_of(kUsualTextNames, [&](auto end) { return name.ends_with(end); })) {
        text.push_back(column);
      } else {
        LOG_IF(WARNING, FirstInJob())
            << Spell("{}: column {} has prose too, and is left out; $text_column can name several",
                     table_.file, DescribeColumns({&column, 1}, table_.header));
      }
    }
    return text;
  }

  // Where both have several words and no telling name, tags must be the ones that repeat more.
  void CheckNotSwapped(size_t tag, const Indices& text) const {
    if (text.size() > 1 || table_.rows.size() < ColumnProfile::kTellingRows) return;
    const ColumnProfile& texts = profiles_[text[0]];
    const ColumnProfile& tags = profiles_[tag];
    if (texts.values == 0 || 2 * tags.spaced < tags.values || 2 * texts.distinct > tags.distinct)
      return;
    Refuse("either column may hold the tag", "tag_column", {tag, text[0]});
  }

  static bool Has(const Indices& columns, size_t column) {
    return std::ranges::find(columns, column) != columns.end();
  }

  [[noreturn]] void Refuse(std::string_view cause, std::string_view flag,
                           const Indices& choices) const {
    Fail<InputError>("{}: {}; set ${} to one of {}{}", table_.file, cause, flag,
                     DescribeColumns(choices, table_.header),
                     flag == "tag_column" && format_.tag_column.empty() ? HintAtFlags() : "");
  }

 private:
  Indices MayHoldTags(const Indices& text) const {
    return Where([&](size_t column) {
      const ColumnProfile& profile = profiles_[column];
      return profile.values > 0 && !profile.IsRowNumber() && !HasName(column, kIdColumnNames) &&
             !Has(text, column);
    });
  }

  Indices FieldsOf(const std::string& object) const {
    return Where([&](size_t column) {
      return !table_.header.empty() && table_.header[column].starts_with(object + '.');
    });
  }

  // Even tags of many words are told from text by repeating, where some other column does not.
  bool IsCategory(const ColumnProfile& profile) const {
    return profile.numbers == profile.values ||
           (profile.Repeats() && std::ranges::any_of(profiles_, [](const ColumnProfile& other) {
              return !other.Repeats() && other.spaced > 0;
            }));
  }

  bool HasName(size_t column, std::span<const std::string_view> names) const {
    return !table_.header.empty() && IsNameAmong(names, table_.header[column]);
  }

  template <typename Test>
  Indices Where(const Test& test) const {
    Indices columns;
    std::ranges::copy_if(all_, std::back_inserter(columns), test);
    return columns;
  }

  const TableSample& table_;
  const TextFormat& format_;
  Indices all_;
  std::vector<ColumnProfile> profiles_;
};

}  // namespace

Columns ChooseColumns(const TableSample& table, const TextFormat& format) {
  const Chooser chooser(table, format);
  Indices text;
  for (const std::string& given : format.text_columns) {
    text.push_back(chooser.Find("text_column", given));
  }
  if (!format.has_tags) return {.text = text.empty() ? chooser.Text(std::nullopt) : text};
  std::optional<size_t> tag = format.tag_column.empty() ? chooser.TagByName(text) : std::nullopt;
  if (!tag) {
    const Indices flags =
        format.tag_column.empty() ? chooser.FlagsByValues(text) : chooser.GivenFlags();
    if (!flags.empty())
      return {.text = text.empty() ? chooser.TextBeside(flags) : text,
              .flags = flags,
              .blank_means_no = !chooser.HasNoes(flags)};
    if (!format.tag_column.empty()) tag = chooser.Find("tag_column", format.tag_column);
  }
  if (tag && Chooser::Has(text, *tag)) {
    Fail<InputError>("{}: column {} cannot be both; change $tag_column or $text_column", table.file,
                     *tag + 1);
  }
  if (text.empty()) text = chooser.Text(tag);
  if (tag)
    return {.tag = tag,
            .text = text,
            .hint = format.tag_column.empty() ? chooser.HintBeside(*tag) : ""};
  const size_t likely_tag = chooser.TagByValues(text);
  if (format.text_columns.empty()) chooser.CheckNotSwapped(likely_tag, text);
  return {likely_tag, text};
}

std::string DescribeColumns(std::span<const size_t> columns, std::span<const std::string> header) {
  constexpr size_t kMostShown = 12;
  std::string text;
  for (const size_t column : columns.first(std::min(columns.size(), kMostShown))) {
    text += fmt::format("{}{}", text.empty() ? "" : ", ", column + 1);
    if (!header.empty()) text += fmt::format(" ({})", Quote(header[column]));
  }
  return columns.size() > kMostShown ? text + ", ..." : text;
}

}  // namespace rowhouse
