#ifndef WORKER_READER_REMOTE_ROWS_H_
#define WORKER_READER_REMOTE_ROWS_H_

#include <memory>

#include "worker/data/dataset.h"
#include "worker/data/training_rows.h"
#include "worker/reader/reader_client.h"
#include "worker/reader/reader_connection.h"

namespace rowhouse {

// A trainer's rows, which readers hold. Every call may block, and throws as ReaderClient::Take
// does. No id that is out of range gets past it. For one thread at a time; the connection must
// outlive it.
class RemoteRows final : public TrainingRows {
 public:
  // A feed asks this far ahead of each place at which it is read, which is the back-pressure.
  static constexpr size_t kPagesAhead = 8;

  explicit RemoteRows(ReaderConnection& connection);

  // All but the training rows.
  Dataset FetchDataset(bool with_test_rows) const;
  // By the readers' auto preset, if they have it.
  Settings chosen() const { return InPairs(about_.chosen); }

  // Whether a training row may have no tags.
  void set_takes_untagged(bool takes) { takes_untagged_ = takes; }

  // For later feeds.
  void set_augmented(bool augmented) { augmented_ = augmented; }

  uint64_t count() const override { return about_.rows; }
  uint64_t fingerprint() const override { return about_.fingerprint; }
  std::unique_ptr<Feed> NewFeed(const FeedPlan& plan) const override;

 private:
  class Stream;
  class RemoteFeed;

  Vocabulary FetchNames(pages::Want want, std::optional<uint32_t> size) const;
  // Returns how many the page has. Their tags must be below `tags`.
  uint64_t CheckRows(const Delivery& delivery, uint64_t tags, bool need_words) const;

  ReaderConnection& connection_;
  pages::DescriptionT about_;
  std::optional<InputShape> input_;
  std::shared_ptr<const ClickColumns> columns_;
  bool augmented_ = false;
  bool takes_untagged_ = false;
};

}  // namespace rowhouse

#endif  // WORKER_READER_REMOTE_ROWS_H_
