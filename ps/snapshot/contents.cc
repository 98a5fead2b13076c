#include "ps/snapshot/contents.h"

#include <algorithm>
#include <charconv>
#include <map>

#include "ps/base/fail.h"
#include "ps/disk/damage.h"
#include "ps/table/spec_text.h"

namespace rowhouse {
namespace {

using Entries = std::map<std::string, std::string>;

// The only list of a label's entries. The visitor either writes or reads them.
template <typename SomeContents, typename Visitor>
void ForEachEntry(SomeContents& contents, Visitor& visit) {
  visit.Number("shard", contents.shard.index);
  visit.Number("shards", contents.shard.count);
  visit.Number("step", contents.label.step);
  visit.Number("id", contents.label.id);
  visit.Text("state", contents.label.state);
  if (contents.format >= 2) visit.Text("appendix", contents.label.appendix);
  if (contents.format >= 3) visit.Number("state_version", contents.label.state_version);
  visit.List("job", contents.label.job, [&](const std::string& at, auto& setting) {
    visit.Text(at + "name", setting.name);
    visit.Text(at + "value", setting.value);
  });
  visit.List("tables", contents.tables, [&](const std::string& at, auto& table) {
    visit.Spec(at + "spec/", table.spec);
    visit.Number(at + "step", table.clock.steps);
    visit.Number(at + (contents.format >= 2 ? "pushes" : "step"), table.clock.pushes);
    visit.Number(at + "rows", table.rows);
    visit.OptionalFloat(at + "rate", table.rate);
  });
  visit.List("layers", contents.layers, [&](const std::string& at, auto& layer) {
    visit.Number(at + "bytes", layer.bytes);
    visit.Number(at + "chunks", layer.chunks);
    visit.Number(at + "checksum", layer.checksum);
  });
  if (contents.format < 4) return;
  visit.NumberUnlessZero("log_commit", contents.label.log.commit);
  visit.NumberUnlessZero("log_state", contents.label.log.state);
  visit.List("cold", contents.cold, [&](const std::string& rows_at, auto& rows) {
    visit.Number(rows_at + "table", rows.table);
    visit.Number(rows_at + "journal", rows.journal);
    visit.Number(rows_at + "record_bytes", rows.record_bytes);
    visit.List(rows_at + "files", rows.files, [&](const std::string& at, auto& file) {
      visit.Number(at + "id", file.facts.id);
      visit.Number(at + "bytes", file.facts.bytes);
      visit.Number(at + "pages", file.facts.pages);
      visit.Number(at + "entries", file.facts.entries);
      visit.Number(at + "erasures", file.facts.erasures);
      visit.Number(at + "run", file.run);
      visit.Number(at + "first", file.first);
      visit.Number(at + "end", file.end);
    });
  });
}

std::string ItemKey(const std::string& list, size_t i) { return fmt::format("{}/{}/", list, i); }

struct EntryWriter {
  void Text(const std::string& key, const std::string& text) { entries[key] = text; }
  void Number(const std::string& key, uint64_t number) { Text(key, std::to_string(number)); }
  void NumberUnlessZero(const std::string& key, uint64_t number) {
    if (number != 0) Number(key, number);
  }
  void OptionalFloat(const std::string& key, std::optional<float> value) {
    if (value) Text(key, fmt::format("{}", *value));
  }
  void Spec(const std::string& at, const TableSpec& spec) {
    for (const auto& [name, value] : ToSettings(spec)) Text(at + name, value);
  }
  void List(const std::string& key, const auto& items, const auto& visit) {
    Number(key, items.size());
    for (size_t i = 0; i < items.size(); ++i) visit(ItemKey(key, i), items[i]);
  }

  Entries entries;
};

struct EntryReader {
  void Text(const std::string& key, std::string& text) const {
    if (!entries.contains(key)) Fail("{} is no snapshot's label: it lacks {}", file.native(), key);
    text = entries.at(key);
  }
  void Number(const std::string& key, auto& number) const {
    std::string text;
    Text(key, text);
    const std::optional<uint64_t> read = NumberIn(text, "");
    if (!read) Fail("{} is no snapshot's label: its {} is no number", file.native(), key);
    number = *read;
  }
  void NumberUnlessZero(const std::string& key, uint64_t& number) const {
    if (entries.contains(key)) Number(key, number);
  }
  void OptionalFloat(const std::string& key, std::optional<float>& value) const {
    if (!entries.contains(key)) return;
    const std::string_view text = entries.at(key);
    if (std::from_chars(text.begin(), text.end(), value.emplace()).ec != std::errc())
      Fail("{} is no snapshot's label: its {} is no number", file.native(), key);
  }
  void Spec(const std::string& at, TableSpec& spec) const {
    Settings settings;
    for (auto entry = entries.lower_bound(at);
         entry != entries.end() && entry->first.starts_with(at); ++entry) {
      settings.push_back({entry->first.substr(at.size()), entry->second});
    }
    spec = ToTableSpec(settings);
  }
  void List(const std::string& key, auto& items, const auto& visit) const {
    size_t size = 0;
    Number(key, size);
    for (size_t i = 0; i < size; ++i) visit(ItemKey(key, i), items.emplace_back());
  }

  Path file;
  Entries entries{};
};

// The earliest labels lack the settings of the text encoders, of which there was then only one.
void AddImpliedSettings(Settings& job) {
  if (FindSetting(job, "hid_dim") == nullptr || FindSetting(job, "encoder") != nullptr) return;
  job.insert(job.end(), {{"encoder", "conv"}, {"ngrams", "1"}, {"loss", "hardest"}});
}

void CheckSize(FileSystem files, const Path& file, uint64_t saved_bytes) {
  if (const uint64_t bytes = files.Size(file); bytes != saved_bytes)
    Fail<DamageError>("{} is damaged: it has {} bytes, not {}", file.native(), bytes, saved_bytes);
}

}  // namespace

Intake Contents::IntakeFor(const SavedTable& table, TableClock now) const {
  const TableClock ahead{now.steps - table.clock.steps, now.pushes - table.clock.pushes};
  return {.stamps_ahead = StampsAt(table.spec.retention, ahead), .has_one_stamp = format == 1};
}

std::string LayerFile(size_t layer) { return fmt::format("layer_{}.sst", layer); }

std::string ColdFileName(uint64_t id) { return fmt::format("cold_{:016x}.sst", id); }

std::optional<uint64_t> NumberIn(std::string_view name, std::string_view prefix) {
  if (!name.starts_with(prefix)) return std::nullopt;
  name.remove_prefix(prefix.size());
  uint64_t number = 0;
  std::from_chars(name.begin(), name.end(), number);
  return std::to_string(number) == name ? std::optional(number) : std::nullopt;
}

void WriteContents(FileSystem files, const Path& snapshot, const Contents& contents) {
  EntryWriter writer;
  writer.Number("format", contents.format);
  ForEachEntry(contents, writer);
  SstWriter file(files, snapshot / kLabelFile);
  for (const auto& [key, value] : writer.entries) file.Put(key, value);
  file.Finish();
}

Contents ReadContents(FileSystem files, const Path& snapshot) {
  EntryReader reader{snapshot / kLabelFile};
  SstReader file(files, reader.file);
  while (const auto entry = file.Next()) reader.entries.emplace(entry->key, entry->value);
  Contents contents;
  reader.Number("format", contents.format);
  if (contents.format > kSnapshotFormat) {
    Fail<InputError>("{} has snapshot format {}, and this version reads up to {}; upgrade Rowhouse",
                     snapshot.native(), contents.format, kSnapshotFormat);
  }
  contents.label.state_version = 1;
  ForEachEntry(contents, reader);
  if (contents.format == 1) AddImpliedSettings(contents.label.job);
  if (contents.shard.index >= contents.shard.count) {
    Fail("{} is no snapshot's label: it names no server", reader.file.native());
  }
  for (size_t i = 0; i < contents.layers.size(); ++i)
    CheckSize(files, snapshot / LayerFile(i), contents.layers[i].bytes);
  for (SavedColdRows& rows : contents.cold) {
    const auto is_beyond = [](const ColdFile& cold) { return cold.end > kPartitions; };
    if (rows.table >= contents.tables.size() || rows.journal > 1 ||
        std::ranges::any_of(rows.files, is_beyond))
      Fail("{} is no snapshot's label: its cold rows are of no table", reader.file.native());
    for (ColdFile& cold : rows.files) {
      cold.path = snapshot / ColdFileName(cold.facts.id);
      CheckSize(files, cold.path, cold.facts.bytes);
    }
  }
  return contents;
}

}  // namespace rowhouse
