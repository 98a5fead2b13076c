#include "worker/reader/page_source.h"

#include <fmt/format.h>

#include <algorithm>

#include "models/shape.h"
#include "ps/base/hash.h"
#include "ps/wire/limits.h"
#include "worker/data/augment.h"
#include "worker/data/training_rows.h"

namespace rowhouse {
namespace {

using pages::Want;

size_t BytesOf(const pages::PageT& page) {
  return page.cells.size() * sizeof(uint32_t) + page.seeds.size() * sizeof(uint64_t);
}

void AddText(const std::string& text, uint64_t from, pages::PageT& page) {
  if (from >= text.size()) return;
  page.text = text.substr(from, kFullPageBytes);
  if (from + kFullPageBytes < text.size()) page.next = from + kFullPageBytes;
}

void AddBlocks(const RowCache& rows, uint64_t index, pages::PageT& page) {
  std::vector<uint32_t> room;
  for (; index < rows.blocks() && BytesOf(page) < kFullPageBytes; ++index) {
    const RowCache::Block block = rows.block(index);
    room.resize(block.cells);
    const uint32_t* cells = rows.Fetch(block, room.data());
    page.cells.insert(page.cells.end(), cells, cells + block.cells);
  }
  if (index < rows.blocks()) page.next = index;
}

void AddRow(const Example& row, pages::PageT& page) {
  PackRow(row, page.cells);
  page.seeds.push_back(row.seed);
}

pages::PageT Refusal(std::string text) {
  pages::PageT page;
  page.refusal = std::move(text);
  return page;
}

}  // namespace

PageSource::PageSource(const Dataset* tested, const Settings& chosen) : chosen_(InTurn(chosen)) {
  static const Dataset kNone;
  visitor_ = NewPart(tested != nullptr ? *tested : kNone, kNone.train);
}

void PageSource::Add(const Dataset& data, const RowCache& rows) {
  parts_.push_back(NewPart(data, rows));
}

PageSource::Part PageSource::NewPart(const Dataset& data, const RowCache& rows) {
  const auto [place, is_new] = commons_.try_emplace(&data);
  Common& common = place->second;
  if (is_new) {
    if (data.names) {
      common.names = {data.names->words.Serialize(), data.names->tags.Serialize()};
    }
    common.names[2] = data.unknown_tags.Serialize();
    if (data.test) common.commonest_tag = CommonestTag(data);
    const DataShape shape = ShapeOf(data);
    common.checksum =
        Mix(Mix(HashOf(shape.ToSettings()), shape.names), data.test ? data.test->fingerprint() : 0);
  }
  return {&data, &rows, &common, Mix(common.checksum, rows.fingerprint()) | 1};
}

pages::PageT PageSource::PageFor(uint32_t trainer, const pages::QueryT& query) {
  Part& part = PartOf(trainer);
  pages::PageT page;
  switch (query.want) {
    case Want::Description:
      page.description = std::make_unique<pages::DescriptionT>(Describe(part));
      break;
    case Want::WordNames:
    case Want::TagNames:
    case Want::UnknownTagNames:
      AddText(part.common->names[static_cast<size_t>(query.want) - 1], query.from, page);
      break;
    case Want::TestRows:
      if (part.data->test) AddBlocks(*part.data->test, query.from, page);
      break;
    case Want::TrainingRows:
      AddTrainingRows(part, query, page);
      break;
    default:
      return Refusal("it was asked for something unknown; run one version of Rowhouse everywhere");
  }
  if (BytesOf(page) + kFullPageBytes > kLongestMessage) {
    return Refusal(fmt::format("a row of about {} MB is too long to send; train without readers",
                               BytesOf(page) >> 20));
  }
  return page;
}

pages::DescriptionT PageSource::Describe(const Part& part) const {
  const Dataset& data = *part.data;
  pages::DescriptionT about;
  about.rows = part.rows->rows();
  about.cells = part.rows->cells();
  about.fingerprint = part.rows->fingerprint();
  about.rows_skipped = data.rows_skipped;
  about.words = data.words;
  about.tags = data.tags;
  about.column_names = data.column_names;
  about.commonest_tag = part.common->commonest_tag;
  about.independent_tags = data.independent_tags;
  about.tag_weights = data.tag_weights;
  if (data.input) {
    about.value = 1 + static_cast<uint8_t>(data.input->value);
    about.channels = data.input->channels;
    about.height = data.input->height;
    about.width = data.input->width;
  }
  if (data.names) about.tokenizer = TokenizerName(data.names->tokenizer);
  about.has_test = data.test.has_value();
  about.chosen = chosen_;
  if (data.columns) about.columns = data.columns->ToJson();
  return about;
}

void PageSource::AddTrainingRows(Part& part, const pages::QueryT& query, pages::PageT& page) {
  const std::optional<InputShape>& input = part.data->input;
  const uint64_t size = query.batch_size;
  if (size == 0 || (query.augment && !(input && CanAugment(*input)))) {
    page.refusal = "it was asked for batches that these data cannot give";
    return;
  }
  for (uint64_t i = query.from; i - query.from < query.count && BytesOf(page) < kFullPageBytes;
       ++i) {
    const uint64_t position = (query.first_batch + i / size * query.stride) * size + i % size;
    if (position >= part.rows->rows()) return;
    OrderAt(part, query, position).Read(position, 1, row_);
    if (query.augment) AugmentBatch(*input, row_);
    AddRow(row_.examples()[0], page);
  }
}

Pass& PageSource::OrderAt(Part& part, const pages::QueryT& query, uint64_t position) {
  const auto fits = [&](const std::shared_ptr<Window>& window) {
    return window && window->rows == part.rows && window->seed == query.seed &&
           window->pass == query.pass && window->order.Holds(position);
  };
  auto& [latest, other] = part.windows;
  if (fits(latest)) return latest->order;
  std::swap(latest, other);
  if (fits(latest)) return latest->order;
  latest = nullptr;
  for (const Part& neighbour : parts_) {
    const auto* const found = std::ranges::find_if(neighbour.windows, fits);
    if (found != neighbour.windows.end()) return (latest = *found)->order;
  }
  latest = std::make_shared<Window>(
      Window{part.rows, query.seed, query.pass, Pass(*part.rows, query.seed, query.pass)});
  return latest->order;
}

}  // namespace rowhouse
