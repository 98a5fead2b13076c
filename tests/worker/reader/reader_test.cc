#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <numeric>

#include "ps/base/bytes.h"
#include "ps/base/hash.h"
#include "ps/base/random.h"
#include "ps/wire/limits.h"
#include "tests/support/errors.h"
#include "worker/reader/local_readers.h"

namespace rowhouse {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

// Row i has `words(i)` words.
Dataset Text(uint32_t rows, const std::function<uint32_t(uint32_t)>& words) {
  Dataset data{.words = 1000, .tags = 5};
  std::vector<uint32_t> ids;
  for (uint32_t row = 0; row < rows; ++row) {
    ids.assign(words(row), row % 1000);
    data.train.Add({std::array{std::min(row % 7, 4U)}, ids});
  }
  return data;
}

Dataset Text(uint32_t rows, uint32_t words = 300) {
  return Text(rows, [=](uint32_t row) { return 1 + row % words; });
}

std::vector<uint64_t> Read(Feed& feed, uint32_t pass, uint64_t number) {
  Batch batch;
  feed.Read(pass, number, batch);
  std::vector<uint64_t> all;
  for (const Example& row : batch.examples()) {
    all.insert(all.end(), {row.seed, HashBytes(AsBytes(row.tags)), HashBytes(AsBytes(row.words)),
                           HashBytes(AsBytes(row.pixels))});
  }
  return all;
}

void ChangeReply(Message& message, const std::function<void(pages::ReplyT&)>& change) {
  pages::ReplyT reply = DecodeReadersReply(message).value_or(pages::ReplyT());
  change(reply);
  message = Encode(reply);
}

// Two trainers share the rows. Without a word from a reader for 20 ticks it counts as dead.
struct Job {
  explicit Job(Dataset given, uint32_t count = 1)
      : data(std::move(given)), readers(options, count, 2, Filled(source, data)) {}

  static PageSource& Filled(PageSource& source, const Dataset& data) {
    for (int trainer = 0; trainer < 2; ++trainer) source.Add(data, data.train);
    return source;
  }

  // Trainer 1 reads a pass, in which `halfway` is called. It must be what its own rows would give.
  void ExpectSamePass(
      const FeedPlan& plan, const std::function<void()>& halfway = [] {}) {
    const RemoteRows rows(readers.Dial(1));
    const auto remote = rows.NewFeed(plan);
    const auto local = LocalRows(data.train).NewFeed(plan);
    ASSERT_EQ(remote->batches(), local->batches());
    ASSERT_EQ(remote->fingerprint(), local->fingerprint());
    for (uint64_t number = plan.stride - 1; number <= local->batches(); number += plan.stride) {
      if (number == local->batches() / 4) halfway();
      ASSERT_EQ(Read(*remote, 3, number), Read(*local, 3, number)) << number;
    }
  }

  const ReadingOptions options{
      {{"trainers", "2"}}, std::chrono::seconds(10), std::chrono::seconds(100)};
  Dataset data;
  PageSource source{nullptr, {{"base_lr", "0.5"}}};
  LocalReaders readers;
};

TEST(Readers, SendTheBatchesThatTheRowsWouldGive) {
  Job job(Text(2003));
  for (const FeedPlan plan : {FeedPlan{1, 1}, {2, 10, 3}, {3, 700, 2}, {4, 5000}, {5, 10, 1, 7}})
    job.ExpectSamePass(plan);
}

TEST(Readers, SendBatchesLongerThanAMessageAndRowsLongerThanAPage) {
  Job job(Text(2000, [](uint32_t row) { return row % 40 == 0 ? 100'000 : 1; }));
  size_t longest = 0;
  job.readers.tap = [&](size_t, bool, Message& message) {
    longest = std::max(longest, message.bytes.size());
    return 1;
  };
  ASSERT_GT(job.data.train.cells() * 4, kLongestMessage);
  job.ExpectSamePass({1, 2000});
  EXPECT_LT(longest, 1 << 20);
}

TEST(Readers, RefuseARowThatNoMessageCouldCarry) {
  Job job(Text(1, [](uint32_t) { return kLongestMessage / 4; }));
  EXPECT_THAT(ErrorOf([&] { job.ExpectSamePass({}); }), HasSubstr("too long to send"));
}

TEST(Readers, ServeTrainersThatAreInDifferentWindowsOfAPass) {
  Job job(Text(900, [](uint32_t) { return 10'000; }));
  ASSERT_GT(job.data.train.cells() * 4, Pass::kWindowBytes);
  const RemoteRows first(job.readers.Dial(0));
  const RemoteRows second(job.readers.Dial(1));
  const std::array feeds = {first.NewFeed({1, 7}), second.NewFeed({1, 7})};
  ShuffledFeed early(job.data.train, 1, 7);
  ShuffledFeed late(job.data.train, 1, 7);
  for (uint64_t number = 0; number < 80; ++number) {
    ASSERT_EQ(Read(*feeds[0], 0, number), Read(early, 0, number));
    ASSERT_EQ(Read(*feeds[1], 0, number + 50), Read(late, 0, number + 50));
  }
}

TEST(Readers, AugmentAsATrainerWould) {
  Dataset images{.tags = 2, .input = InputShape{InputShape::Value::kPixel, 1, 8, 8}};
  std::vector<uint8_t> pixels(64);
  for (uint32_t row = 0; row < 20; ++row) {
    std::iota(pixels.begin(), pixels.end(), row);
    images.train.Add({.tags = std::array{row % 2}, .pixels = pixels});
  }
  Job job(std::move(images));
  RemoteRows rows(job.readers.Dial(0));
  rows.set_augmented(true);
  const auto batch = Read(*rows.NewFeed({1, 20}), 1, 0);
  EXPECT_EQ(batch, Read(*LocalRows(job.data.train, job.data.input).NewFeed({1, 20}), 1, 0));
  EXPECT_NE(batch, Read(*LocalRows(job.data.train).NewFeed({1, 20}), 1, 0));
}

TEST(Readers, SendNamesAndTestRowsOfManyPages) {
  Dataset text = Text(70);
  text.words = 50'000;
  text.rows_skipped = 3;
  TextNames& names = text.names.emplace();
  for (uint32_t id = 0; id < text.words; ++id) names.words.Add("word\n" + std::to_string(id));
  for (uint32_t id = 0; id < text.tags; ++id) names.tags.Add(std::to_string(id));
  text.unknown_tags.Add("new");
  RowCache test = Text(2000).train;
  test.Add({std::array{5U}, {}});
  const uint64_t fingerprint = test.fingerprint();
  text.test = std::move(test);
  Job job(std::move(text));
  const RemoteRows rows(job.readers.Dial(0));
  const Dataset got = rows.FetchDataset(/*with_test_rows=*/true);
  EXPECT_TRUE(got.names == job.data.names);
  EXPECT_TRUE(got.test && got.test->fingerprint() == fingerprint);
  EXPECT_EQ(got.rows_skipped, 3);
  EXPECT_EQ(CommonestTag(got), 4);
  EXPECT_EQ(rows.chosen(), (Settings{{"base_lr", "0.5"}}));
  EXPECT_FALSE(rows.FetchDataset(/*with_test_rows=*/false).test);
}

TEST(Readers, SendOnlyAWindowAheadAndEachPlaceOnce) {
  Job job(Text(8000));
  size_t sent = 0;
  job.readers.tap = [&](size_t, bool is_reply, Message& message) {
    sent += is_reply ? message.bytes.size() : 0;
    return 1;
  };
  const size_t all = job.data.train.cells() * 4;
  ReaderConnection& connection = job.readers.Dial(0);
  const RemoteRows rows(connection);
  const auto feed = rows.NewFeed({1, 10});
  Read(*feed, 0, 0);
  int events = 0;
  connection.Until([&](ReaderClient&) { return ++events == 100; });
  EXPECT_GT(sent, 2 * kFullPageBytes);
  EXPECT_LT(sent, RemoteRows::kPagesAhead * kFullPageBytes);
  ASSERT_GT(all, 2 * sent);

  // As geo reads: each round twice.
  for (uint64_t round = 0; round < 800; round += 20) {
    for (uint64_t step = 0; step < 40; ++step) Read(*feed, 1, round + step % 20);
  }
  EXPECT_LT(sent, 2.4 * all);

  // With dense tables, only each round's first batch.
  sent = 0;
  for (uint64_t number = 0; number < 800; ++number) {
    if (number % 4 == 0) Read(*feed, 2, number);
    Read(*feed, 2, number);
  }
  EXPECT_LT(sent, 1.1 * all);
}

TEST(Readers, SurviveLostAndRepeatedMessages) {
  Job job(Text(6000), 2);
  Random random(1);
  job.readers.tap = [&](size_t, bool, Message&) { return static_cast<int>(random.Below(3)); };
  job.ExpectSamePass({1, 16});
}

TEST(Readers, ATrainerKeepsToItsOwnUntilThatDies) {
  Job job(Text(6000), 2);
  bool dead = false;
  std::array<int, 2> pages{};
  job.readers.tap = [&](size_t reader, bool, Message& message) {
    if (dead && reader == 1) return 0;
    pages[reader] += message.bytes.size() > 10'000 ? 1 : 0;
    return 1;
  };
  job.ExpectSamePass({1, 16}, [&] {
    EXPECT_EQ(pages[0], 0);
    dead = true;
  });
  EXPECT_GT(pages[0], 0);
}

TEST(Readers, WithNoneLeftTheErrorNamesEach) {
  Job job(Text(6000), 2);
  const auto kill = [&] { job.readers.tap = [](size_t, bool, Message&) { return 0; }; };
  EXPECT_THAT(ErrorOf<TimeoutError>([&] {
                job.ExpectSamePass({1, 16}, kill);
              }),
              AllOf(HasSubstr("reader simulated:1 has been silent for 10 s"),
                    HasSubstr("reader simulated:2 has been silent")));
  EXPECT_THAT(ErrorOf<TimeoutError>([&] { job.ExpectSamePass({}); }),
              HasSubstr("did not answer within 100 s"));
}

TEST(Readers, ARestartedOneMayLoadForLongerThanTheTimeoutButNotForEver) {
  Job job(Text(6000));
  int requests = 0;
  job.ExpectSamePass({1, 16}, [&] {
    job.readers.Restart(0);
    job.readers.tap = [&](size_t, bool is_reply, Message&) {
      if (!is_reply && ++requests == 100) job.readers.reader(0).Open(job.source);
      return 1;
    };
  });
  EXPECT_GT(requests, 100);
  job.readers.Restart(0);
  EXPECT_THAT(ErrorOf<TimeoutError>([&] { job.ExpectSamePass({}); }),
              HasSubstr("has sent no rows in 110 s"));
}

TEST(Readers, OneThatComesBackWithOtherDataIsNotUsed) {
  const Dataset other = Text(6000, 299);
  PageSource source(nullptr, {});
  Job::Filled(source, other);
  Job alone(Text(6000));
  EXPECT_THAT(ErrorOf([&] {
                alone.ExpectSamePass({1, 16}, [&] { alone.readers.Restart(0).Open(source); });
              }),
              HasSubstr("reader simulated:1 has other data"));
  Job pair(Text(6000), 2);
  pair.ExpectSamePass({1, 16}, [&] { pair.readers.Restart(1).Open(source); });
}

TEST(Readers, RowsThatDoNotFitTheDataNeverReachAModel) {
  const std::vector<std::function<void(pages::PageT&)>> damages = {
      [](auto& page) { page.cells[0] = UINT32_MAX; }, [](auto& page) { page.cells[2] = 5; },
      [](auto& page) { page.cells[3] = 1000; },       [](auto& page) { page.cells.pop_back(); },
      [](auto& page) { page.seeds.push_back(0); },    [](auto& page) { page = {}; }};
  for (const auto& damage : damages) {
    Job job(Text(10));
    job.readers.tap = [&](size_t, bool is_reply, Message& message) {
      if (!is_reply) return 1;
      ChangeReply(message, [&](pages::ReplyT& reply) {
        if (reply.page && !reply.page->cells.empty()) damage(*reply.page);
      });
      return 1;
    };
    EXPECT_THAT(ErrorOf<Error>([&] { job.ExpectSamePass({}); }),
                HasSubstr("simulated:1 sent something that does not fit"));
  }
}

TEST(Readers, DamagedMessagesGiveErrorsAndNoCrash) {
  Job job(Text(20, 3));
  Random random(1);
  job.readers.tap = [&](size_t, bool, Message& message) {
    if (random.Below(3) != 0) return 1;
    const auto bytes =
        std::make_shared<std::vector<uint8_t>>(message.bytes.begin(), message.bytes.end());
    (*bytes)[random.Below(bytes->size())] = random.Below(256);
    if (random.Below(10) == 0) bytes->resize(random.Below(bytes->size()));
    message = {bytes, *bytes};
    return 1;
  };
  std::array<int, 2> outcomes{};
  for (int run = 0; run < 2000; ++run) {
    const std::string error = ErrorOf<Error>([&] {
      const RemoteRows rows(job.readers.Dial(run % 2));
      rows.FetchDataset(/*with_test_rows=*/true);
      Read(*rows.NewFeed({1, 3, 2}), 0, 1);
    });
    ++outcomes[error == "no error" ? 0 : 1];
  }
  EXPECT_GT(std::ranges::min(outcomes), 100);
}

// Returns how the reader ends, and after how many ticks.
std::pair<std::string, int> EndOf(Reader& reader) {
  int ticks = 0;
  for (; !reader.done(); ++ticks) reader.Tick();
  return {ErrorOf<Error>([&] { reader.ThrowIfFailed(); }), ticks};
}

TEST(Readers, EndWithTheirTrainers) {
  using ::testing::Pair;
  Job job(Text(10));
  const auto end_after = [&](const std::vector<std::optional<std::string>>& goodbyes) {
    job.readers.Restart(0).Open(job.source);
    const RemoteRows scheduler(job.readers.Dial(kVisitor));
    for (uint32_t trainer = 0; const auto& goodbye : goodbyes) {
      ReaderConnection& connection = job.readers.Dial(trainer++);
      const RemoteRows rows(connection);
      if (goodbye) connection.Leave(*goodbye);
    }
    return EndOf(job.readers.reader(0));
  };
  EXPECT_THAT(end_after({"", ""}), Pair("no error", 0));
  EXPECT_THAT(end_after({"", std::nullopt}), Pair("no error", 21));
  EXPECT_THAT(end_after({"no room", "told"}), Pair("trainer 0 failed: no room", 0));
  EXPECT_THAT(end_after({std::nullopt}),
              Pair(HasSubstr("trainer 0 and all others have been silent for 10 s"), 21));
  EXPECT_THAT(end_after({}), Pair(HasSubstr("no trainer came within 100 s"), 201));
}

}  // namespace

}  // namespace rowhouse
