#include "worker/data/corpus.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "ps/base/fail.h"
#include "worker/data/id_files.h"
#include "worker/data/tag_warnings.h"

namespace rowhouse {
namespace {

// Counts names under provisional ids, since the final ones depend on the counts.
class Census {
 public:
  // Overwrites `ids` with those of the names.
  void Number(const auto& names, std::vector<uint32_t>& ids) {
    ids.clear();
    for (const std::string_view name : names) names_.Prefetch(name);
    for (const std::string_view name : names) ids.push_back(names_.Add(name));
    counts_.resize(names_.size());
  }

  void Count(std::span<const uint32_t> ids) {
    for (const uint32_t id : ids) ++counts_[id];
  }

  // Adds the names to `ranked` in their final order, and returns each provisional id's final one.
  std::vector<uint32_t> Rank(Vocabulary& ranked) const {
    std::vector<uint32_t> order(counts_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, [this](uint32_t a, uint32_t b) {
      return counts_[a] != counts_[b] ? counts_[a] > counts_[b] : names_.Name(a) < names_.Name(b);
    });
    std::vector<uint32_t> final_ids(order.size());
    for (const uint32_t id : order) final_ids[id] = ranked.Add(names_.Name(id));
    return final_ids;
  }

  const Vocabulary& names() const { return names_; }

 private:
  Vocabulary names_;
  std::vector<uint64_t> counts_;
};

void Translate(std::span<const uint32_t> ids, std::span<const uint32_t> final_ids,
               std::vector<uint32_t>& translated) {
  translated.resize(ids.size());
  std::ranges::transform(ids, translated.begin(), [&](uint32_t id) { return final_ids[id]; });
}

// Reads each file, and notes how many rows `visit` added to `rows` for it.
std::vector<Source> ReadFiles(const std::vector<TextInput>& files, TextReader& reader,
                              const RowCache& rows,
                              const std::function<void(const TextRow&)>& visit) {
  std::vector<Source> sources;
  for (const TextInput& file : files) {
    const uint64_t rows_before = rows.rows();
    reader.Read(file, visit);
    sources.push_back({.file = file.path, .rows = rows.rows() - rows_before});
  }
  return sources;
}

class CorpusReader {
 public:
  explicit CorpusReader(const TextOptions& options)
      : options_(options),
        reader_(options.format, options.tokenizer),
        tokenizer_(options.tokenizer) {}

  Corpus Read() && {
    const bool has_test = !options_.test_input.empty();
    const std::vector<TextInput> train_files = TextInputs(options_.input, options_.format);
    const std::vector<TextInput> test_files =
        has_test ? TextInputs(options_.test_input, options_.format) : std::vector<TextInput>();
    Dataset& dataset = corpus_.dataset;

    corpus_.train_sources = ReadAndCount(train_files, dataset.train, /*for_training=*/true);
    CheckTrainingRows();
    dataset.rows_skipped = wordless_.count() + reader_.untagged_rows();
    if (!has_test) {
      NumberByCount();
    } else if (options_.tokenizer == TokenizerKind::kBenchmark) {
      corpus_.test_sources =
          ReadAndCount(test_files, dataset.test.emplace(), /*for_training=*/false);
      NumberByCount();
    } else {
      NumberByCount();
      corpus_.test_sources = ReadAsTest(test_files, dataset.test.emplace());
    }
    if (has_test && dataset.test->rows() == 0) FailAtNoRows(options_.test_input);

    reader_.Report();
    WarnOfTestFiles(options_.input, train_files);
    WarnOfSuspectTags(options_.input, dataset.names->tags);
    wordless_.Warn("no words; left out");
    return std::move(corpus_);
  }

 private:
  std::vector<Source> ReadAndCount(const std::vector<TextInput>& files, RowCache& rows,
                                   bool for_training) {
    return ReadFiles(files, reader_, rows, [&](const TextRow& row) {
      if (row.tags.empty() && !for_training) return;
      words_.Number(tokenizer_.Split(row.text), word_ids_);
      if (word_ids_.empty()) return wordless_.Add(row.place);
      tags_.Number(row.tags, tag_ids_);
      SortDistinct(tag_ids_);
      words_.Count(word_ids_);
      tags_.Count(tag_ids_);
      rows.Add({tag_ids_, word_ids_});
    });
  }

  std::vector<Source> ReadAsTest(const std::vector<TextInput>& files, RowCache& rows) {
    TestRowCoder coder(*corpus_.dataset.names);
    std::vector<Source> sources = ReadFiles(files, reader_, rows, [&](const TextRow& row) {
      if (!row.tags.empty()) rows.Add(coder.Code(row));
    });
    corpus_.dataset.unknown_tags = std::move(coder).Finish();
    return sources;
  }

  void CheckTrainingRows() const {
    if (tags_.names().size() == 0) {
      if (reader_.untagged_rows() == 0 && wordless_.count() == 0) FailAtNoRows(options_.input);
      Fail<InputError>(
          "{}: {}", options_.input.string(),
          wordless_.count() == 0
              ? Spell("no labels: no row has a tag; check $tag_column and $input_format")
              : Spell("no words: no row has any text; check $text_column"));
    }
    if (tags_.names().size() == 1 && options_.first_names == nullptr) {
      Fail<InputError>("{}: one tag only, {}; training needs two, so add rows or set $tag_column",
                       options_.input.string(), Quote(tags_.names().Name(0)));
    }
  }

  void NumberByCount() {
    Dataset& dataset = corpus_.dataset;
    TextNames& names = dataset.names.emplace(options_.first_names != nullptr
                                                 ? *options_.first_names
                                                 : TextNames{.tokenizer = options_.tokenizer});
    const std::vector<uint32_t> final_words = std::exchange(words_, {}).Rank(names.words);
    const std::vector<uint32_t> final_tags = std::exchange(tags_, {}).Rank(names.tags);
    if (options_.vectors != nullptr) options_.vectors->AddCommonWords(names.words);
    dataset.words = names.words.size();
    dataset.tags = names.tags.size();
    Renumber(final_words, final_tags, dataset.train);
    if (dataset.test) Renumber(final_words, final_tags, *dataset.test);
  }

  const TextOptions& options_;
  TextReader reader_;
  Tokenizer tokenizer_;
  Census words_;
  Census tags_;
  RowTally wordless_;
  std::vector<uint32_t> word_ids_;
  std::vector<uint32_t> tag_ids_;
  Corpus corpus_;
};

}  // namespace

Corpus ReadCorpus(const TextOptions& options) { return CorpusReader(options).Read(); }

void Renumber(std::span<const uint32_t> word_ids, std::span<const uint32_t> tag_ids,
              RowCache& rows) {
  std::vector<uint32_t> words;
  std::vector<uint32_t> tags;
  std::exchange(rows, {}).Scan([&](const Example& row) {
    Translate(row.words, word_ids, words);
    Translate(row.tags, tag_ids, tags);
    std::ranges::sort(tags);
    rows.Add({tags, words});
  });
}

Example TestRowCoder::Code(const TextRow& row) {
  tag_ids_.clear();
  for (const std::string& tag : row.tags) {
    const std::optional<uint32_t> id = tags_.Find(tag);
    tag_ids_.push_back(id ? *id : tags_.size() + unknown_tags_.Add(tag));
  }
  SortDistinct(tag_ids_);
  if (!tag_ids_.empty() && tag_ids_.back() >= tags_.size()) rows_with_unknown_tags_.Add(row.place);
  Example example = words_.Find(row.text);
  example.tags = tag_ids_;
  return example;
}

Vocabulary TestRowCoder::Finish() && {
  rows_with_unknown_tags_.Warn("a tag that no training row has, which counts as missed");
  return std::move(unknown_tags_);
}

}  // namespace rowhouse
