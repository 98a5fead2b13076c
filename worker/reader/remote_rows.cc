#include "worker/reader/remote_rows.h"

#include <algorithm>
#include <deque>
#include <functional>
#include <utility>

#include "ps/base/fail.h"

namespace rowhouse {
namespace {

using pages::Want;

[[noreturn]] void FailAtNonsense(const std::string& reader) {
  Fail(
      "reader {} sent something that does not fit its data; run one version of Rowhouse everywhere",
      reader);
}

Delivery Await(ReaderConnection& connection, ReaderClient::RequestNumber number) {
  std::optional<Delivery> delivery;
  connection.Until(
      [&](ReaderClient& readers) { return (delivery = readers.Take(number)).has_value(); });
  return std::move(delivery).value_or(Delivery());
}

ReaderClient::RequestNumber Ask(ReaderConnection& connection, const pages::QueryT& query) {
  ReaderClient::RequestNumber number = 0;
  connection.Until([&](ReaderClient& readers) {
    number = readers.Ask(query);
    return true;
  });
  return number;
}

void ForEachPage(ReaderConnection& connection, Want want,
                 const std::function<void(const Delivery&)>& visit) {
  pages::QueryT query;
  query.want = want;
  do {
    const Delivery delivery = Await(connection, Ask(connection, query));
    if (delivery.page.next != 0 && delivery.page.next <= query.from)
      FailAtNonsense(delivery.reader);
    visit(delivery);
    query.from = delivery.page.next;
  } while (query.from != 0);
}

}  // namespace

// Every stride-th batch of one pass, from a first one on, as one run of rows. Pages pay no heed to
// where batches end, so small batches share a message and a large one takes several.
class RemoteRows::Stream {
 public:
  Stream(const RemoteRows& rows, const FeedPlan& plan, uint32_t pass, uint64_t first)
      : rows_(rows), next_batch_(first) {
    query_.want = Want::TrainingRows;
    query_.seed = plan.seed;
    query_.pass = pass;
    query_.batch_size = plan.batch_size;
    query_.first_batch = first;
    query_.stride = plan.stride;
    query_.augment = rows.augmented_;
    end_batch_ = std::clamp(plan.end, first + 1, rows.BatchesOf(plan.batch_size));
    const uint64_t later = (end_batch_ - 1 - first) / plan.stride;
    end_ = later * plan.batch_size + SizeOf(first + later * plan.stride);
    // Half, so that rows which are longer than most seldom overfill a page.
    const uint64_t row_bytes =
        rows.about_.cells / rows.count() * sizeof(uint32_t) + sizeof(uint64_t);
    page_rows_ = std::max<uint64_t>(kFullPageBytes / 2 / row_bytes, 1);
  }
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  ~Stream() {
    rows_.connection_.Until([&](ReaderClient& readers) {
      for (const Slot& slot : slots_) readers.Cancel(slot.number);
      return true;
    });
  }

  bool IsAt(uint32_t pass, uint64_t number) const {
    return pass == query_.pass && number == next_batch_ && number < end_batch_;
  }

  void ReadNext(Batch& batch) {
    // If this fails half way, the stream is at no batch.
    const uint64_t number = std::exchange(next_batch_, end_batch_);
    for (uint64_t left = SizeOf(number); left > 0; --left) {
      if (row_ == page_.seeds.size()) TurnPage();
      Example example = RowAt(&page_.cells[cell_]);
      example.seed = page_.seeds[row_++];
      cell_ += CellsAt(&page_.cells[cell_]);
      batch.Add(example);
    }
    next_batch_ = number + query_.stride;
  }

 private:
  struct Slot {
    ReaderClient::RequestNumber number;
    uint64_t from;
    uint64_t count;
  };

  uint64_t SizeOf(uint64_t number) const {
    return std::min<uint64_t>(query_.batch_size, rows_.count() - number * query_.batch_size);
  }

  Slot AskFor(uint64_t from, uint64_t count) {
    query_.from = from;
    query_.count = count;
    return {Ask(rows_.connection_, query_), from, count};
  }

  void TurnPage() {
    while (slots_.size() < kPagesAhead && asked_ < end_) {
      slots_.push_back(AskFor(asked_, std::min(page_rows_, end_ - asked_)));
      asked_ += slots_.back().count;
    }
    const Slot slot = slots_.front();
    Delivery delivery = Await(rows_.connection_, slot.number);
    slots_.pop_front();
    const uint64_t count = rows_.CheckRows(delivery, rows_.about_.tags, /*need_words=*/true);
    if (count == 0 || count > slot.count || count != delivery.page.seeds.size())
      FailAtNonsense(delivery.reader);
    if (count < slot.count) slots_.push_front(AskFor(slot.from + count, slot.count - count));
    page_ = std::move(delivery.page);
    row_ = cell_ = 0;
  }

  const RemoteRows& rows_;
  pages::QueryT query_;
  uint64_t next_batch_;
  uint64_t end_batch_;
  // In rows of the run.
  uint64_t asked_ = 0;
  uint64_t end_;
  uint64_t page_rows_;
  std::deque<Slot> slots_;
  pages::PageT page_;
  size_t row_ = 0;
  size_t cell_ = 0;
};

class RemoteRows::RemoteFeed final : public Feed {
 public:
  RemoteFeed(const RemoteRows& rows, const FeedPlan& plan) : rows_(rows), plan_(plan) {}

  uint64_t batches() const override { return rows_.BatchesOf(plan_.batch_size); }
  uint64_t fingerprint() const override { return rows_.fingerprint(); }

  void Read(uint32_t pass, uint64_t number, Batch& batch) override {
    batch.Clear();
    if (number >= batches()) return;
    if (held_ != std::pair(pass, number)) Fetch(pass, number);
    for (const Example& example : batch_.examples()) batch.Add(example);
  }

 private:
  void Fetch(uint32_t pass, uint64_t number) {
    const auto is_there = [&] { return latest_ && latest_->IsAt(pass, number); };
    if (!is_there()) std::swap(latest_, other_);
    if (!is_there()) latest_ = std::make_unique<Stream>(rows_, plan_, pass, number);
    held_.reset();
    batch_.Clear();
    latest_->ReadNext(batch_);
    held_ = {pass, number};
  }

  const RemoteRows& rows_;
  const FeedPlan plan_;
  // A strategy that looks ahead reads one batch twice, or reads at two places.
  Batch batch_;
  std::optional<std::pair<uint32_t, uint64_t>> held_;
  std::unique_ptr<Stream> latest_;
  std::unique_ptr<Stream> other_;
};

RemoteRows::RemoteRows(ReaderConnection& connection) : connection_(connection) {
  Delivery delivery = Await(connection, Ask(connection, {}));
  if (!delivery.page.description) FailAtNonsense(delivery.reader);
  about_ = std::move(*delivery.page.description);
  // Far beyond any data, and so that no product of them overflows.
  constexpr uint64_t kMostCells = uint64_t{1} << 56;
  const bool names_fit = about_.tokenizer.empty() || TokenizerNamed(about_.tokenizer);
  if (about_.value > 1 + static_cast<uint8_t>(InputShape::Value::kCifar) || !names_fit ||
      (!about_.tag_weights.empty() && about_.tag_weights.size() != about_.tags) ||
      about_.rows > about_.cells || about_.cells > kMostCells ||
      (about_.commonest_tag != 0 && about_.commonest_tag >= about_.tags)) {
    FailAtNonsense(delivery.reader);
  }
  if (!about_.columns.empty())
    columns_ = std::make_shared<ClickColumns>(
        ClickColumns::FromJson(about_.columns, "reader " + delivery.reader));
  if (about_.value == 0) return;
  input_ = {static_cast<InputShape::Value>(about_.value - 1), about_.channels, about_.height,
            about_.width};
  if (input_->value == InputShape::Value::kCifar && input_ != kCifarShape)
    FailAtNonsense(delivery.reader);
}

Dataset RemoteRows::FetchDataset(bool with_test_rows) const {
  Dataset data{.words = about_.words,
               .tags = about_.tags,
               .rows_skipped = about_.rows_skipped,
               .input = input_,
               .column_names = about_.column_names,
               .commonest_tag = about_.commonest_tag,
               .independent_tags = about_.independent_tags,
               .tag_weights = about_.tag_weights,
               .columns = columns_};
  if (const std::optional<TokenizerKind> tokenizer = TokenizerNamed(about_.tokenizer)) {
    data.names = {*tokenizer, FetchNames(Want::WordNames, data.words),
                  FetchNames(Want::TagNames, data.tags)};
  }
  if (!with_test_rows || !about_.has_test) return data;
  if (!input_) data.unknown_tags = FetchNames(Want::UnknownTagNames, std::nullopt);
  RowCache& test = data.test.emplace();
  ForEachPage(connection_, Want::TestRows, [&](const Delivery& delivery) {
    uint64_t rows =
        CheckRows(delivery, uint64_t{data.tags} + data.unknown_tags.size(), /*need_words=*/false);
    if (rows == 0) FailAtNonsense(delivery.reader);
    for (const uint32_t* cell = delivery.page.cells.data(); rows > 0; --rows) {
      const Example row = RowAt(cell);
      test.Add(row);
      cell += CellsAt(cell);
    }
  });
  return data;
}

Vocabulary RemoteRows::FetchNames(Want want, std::optional<uint32_t> size) const {
  std::string text;
  std::string reader;
  ForEachPage(connection_, want, [&](const Delivery& delivery) {
    text += delivery.page.text;
    reader = delivery.reader;
  });
  Vocabulary names = Vocabulary::Parse(text, "the names from reader " + reader);
  if (size && names.size() != *size) FailAtNonsense(reader);
  return names;
}

uint64_t RemoteRows::CheckRows(const Delivery& delivery, uint64_t tags, bool need_words) const {
  const size_t fields = columns_ ? columns_->fields() : 0;
  const size_t numbers = columns_ ? columns_->numbers() : 0;
  const auto fits = [&](const Example& row) {
    if ((row.tags.empty() ? !(takes_untagged_ && need_words) : row.tags.back() >= tags) ||
        std::ranges::adjacent_find(row.tags, std::greater_equal()) != row.tags.end())
      return false;
    if (columns_) {
      const auto has_field = [&](const Feature& feature) { return feature.field < fields; };
      return row.tags.size() == 1 && row.numbers.size() == numbers &&
             std::ranges::all_of(row.features, has_field);
    }
    if (input_) return row.tags.size() == 1 && input_->Fits(row);
    return row.words.empty() ? !need_words : std::ranges::max(row.words) < about_.words;
  };
  uint64_t rows = 0;
  for (std::span cells(delivery.page.cells); !cells.empty(); ++rows) {
    if (cells.size() < 2 || CellsAt(cells.data()) > cells.size() || !fits(RowAt(cells.data()))) {
      FailAtNonsense(delivery.reader);
    }
    cells = cells.subspan(CellsAt(cells.data()));
  }
  return rows;
}

std::unique_ptr<Feed> RemoteRows::NewFeed(const FeedPlan& plan) const {
  return std::make_unique<RemoteFeed>(*this, plan);
}

}  // namespace rowhouse
