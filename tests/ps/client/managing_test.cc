// Opening, dropping, retuning, erasing and exporting, embedded and on servers.
#include <gmock/gmock.h>

#include <cmath>

#include "tests/ps/client/any_client.h"
#include "tests/support/errors.h"

namespace rowhouse {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::FloatNear;
using testing::HasSubstr;
using testing::Pointwise;

using Managing = AnyClient;
INSTANTIATE_TEST_SUITE_P(, Managing, EmbeddedAndOnThreeServers());

TEST_P(Managing, TablesAreOpenedListedAndDropped) {
  const TableHandle made = client().CreateTable({.name = "items", .width = 2});
  client().CreateTable({.name = "bias", .kind = TableKind::kDense, .rows = 40'000});
  client().Put(made, SpreadKeys(100), Counting(200)).Wait();
  EXPECT_THAT(client().ListTables(), ElementsAre("bias", "items"));
  EXPECT_EQ(Pulled(client(), client().OpenTable("items"), SpreadKeys(100)), Counting(200));
  EXPECT_EQ(client().Stats(made).rows, 100);
  EXPECT_EQ(client().Stats(client().OpenTable("bias")).rows, 40'000);
  EXPECT_THAT(ErrorOf<NotFoundError>([&] { client().OpenTable("itmes"); }), HasSubstr("itmes"));

  client().DropTable("items");
  EXPECT_THAT(client().ListTables(), ElementsAre("bias"));
  EXPECT_THROW(client().DropTable("items"), NotFoundError);
  EXPECT_THAT(ErrorOf<NotFoundError>([&] { Pulled(client(), made, {1}); }), HasSubstr("dropped"));
  const TableHandle wider = client().CreateTable({.name = "items", .width = 3});
  EXPECT_EQ(client().Stats(wider).rows, 0);
  EXPECT_THAT(ErrorOf<NotFoundError>([&] { Pulled(client(), made, {1}); }),
              HasSubstr("open it again"));
}

TEST_P(Managing, AnErasedKeyIsAsIfNeverPushed) {
  const TableHandle table =
      client().CreateTable({.name = "t",
                            .initializer = {.mean = 5},
                            .optimizer = {.kind = OptimizerKind::kAdagrad, .rate = 1}});
  const Keys keys = {1, 2, 3};
  client().Push(table, Keys{1, 2}, Values{2, 2}).Wait();
  client().Erase(table, Keys{2, 3, 2}).Wait();
  Values values(3, -1);
  Values states(3, -1);
  std::vector<uint8_t> found(3, 9);
  client().Get(table, keys, values, found, states).Wait();
  EXPECT_THAT(found, ElementsAre(1, 0, 0));
  EXPECT_THAT(values, ElementsAre(FloatNear(4, 1e-5), 0, 0));
  EXPECT_THAT(states, ElementsAre(4, 0, 0));
  client().Push(table, Keys{2}, Values{2}).Wait();
  EXPECT_THAT(Pulled(client(), table, keys), ElementsAre(values[0], values[0], 5));
}

TEST_P(Managing, AllOfItSurvivesARestart) {
  const TableSpec spec{.name = "t", .optimizer = {.rate = 1}};
  const TableHandle before = client().CreateTable(spec);
  client().CreateTable({.name = "dropped"});
  client().Push(before, Keys{1, 2}, Values{1, 1}).Wait();
  client().SetLearningRate(before, 0.25);
  client().Erase(before, Keys{2}).Wait();
  client().DropTable("dropped");
  Restart(GetParam());
  EXPECT_THAT(client().ListTables(), ElementsAre("t"));
  // The program that made it makes it again, with the rate that it first had.
  const TableHandle after = client().CreateTable(spec);
  EXPECT_EQ(client().Stats(after).learning_rate, 0.25);
  client().Push(after, Keys{1}, Values{1}).Wait();
  EXPECT_THAT(Pulled(client(), after, {1, 2}), ElementsAre(-1.25, 0));
}

TEST_P(Managing, ACopyWithItsStateTrainsOnToTheSameBits) {
  const Keys keys = SpreadKeys(20'000);
  const Values gradients = Counting(keys.size() * 5);
  for (const Precision precision : {Precision::kFloat32, Precision::kBfloat16}) {
    for (auto kind = OptimizerKind::kSgd; kind <= OptimizerKind::kFtrl;
         kind = static_cast<OptimizerKind>(static_cast<int>(kind) + 1)) {
      TableSpec spec{
          .name = "original", .width = 5, .optimizer = {.kind = kind}, .precision = precision};
      const TableHandle original = client().CreateTable(spec);
      spec.name = "copy";
      const TableHandle copy = client().CreateTable(spec);
      client().Push(original, keys, gradients).Wait();
      client().ScanWithStates(original, [&](auto some, auto values, auto states) {
        client().Put(copy, some, values, states).Wait();
      });
      client().SetStep(copy, client().Stats(original).step);
      for (const TableHandle& table : {original, copy})
        client().Push(table, keys, gradients).Wait();
      EXPECT_EQ(Pulled(client(), copy, keys), Pulled(client(), original, keys))
          << static_cast<int>(kind);
      client().DropTable("original");
      client().DropTable("copy");
    }
  }
}

TEST_P(Managing, ADenseTableHasAStateToo) {
  const TableHandle table = client().CreateTable({.name = "t",
                                                  .kind = TableKind::kDense,
                                                  .rows = 100'000,
                                                  .width = 2,
                                                  .optimizer = {.kind = OptimizerKind::kAdam}});
  ASSERT_EQ(table.state_width(), 4);
  client().Put(table, {}, Counting(200'000), Counting(400'000)).Wait();
  Values values(200'000);
  Values states(400'000);
  client().Get(table, {}, values, {}, states).Wait();
  EXPECT_EQ(values, Counting(200'000));
  EXPECT_EQ(states, Counting(400'000));
}

TEST_P(Managing, FtrlFollowsItsPaper) {
  constexpr double kRate = 0.5;
  const TableHandle table = client().CreateTable(
      {.name = "t",
       .width = 3,
       .optimizer = {.kind = OptimizerKind::kFtrl, .rate = kRate, .l1 = 1, .l2 = 2}});
  const Values gradient = {3, -2, 0.125};
  std::vector<double> w(3);
  std::vector<double> z(3);
  std::vector<double> n(3);
  for (int step = 0; step < 4; ++step) {
    client().Push(table, Keys{7}, gradient).Wait();
    for (size_t i = 0; i < 3; ++i) {
      const double g = gradient[i];
      z[i] += g - (std::sqrt(n[i] + g * g) - std::sqrt(n[i])) / kRate * w[i];
      n[i] += g * g;
      w[i] = std::abs(z[i]) <= 1
                 ? 0
                 : -(z[i] - std::copysign(1, z[i])) / ((1 + std::sqrt(n[i])) / kRate + 2);
    }
  }
  EXPECT_THAT(Pulled(client(), table, {7}), Pointwise(FloatNear(1e-5), Values(w.begin(), w.end())));
  EXPECT_EQ(Pulled(client(), table, {7})[2], 0);
}

TEST_P(Managing, WrongArgumentsChangeNothing) {
  const TableHandle table =
      client().CreateTable({.name = "t", .optimizer = {.kind = OptimizerKind::kAdagrad}});
  const TableHandle dense =
      client().CreateTable({.name = "d", .kind = TableKind::kDense, .rows = 1});
  const Keys keys = {1, 2};
  Values values = {1, 1};
  std::vector<uint8_t> found(1);
  EXPECT_THAT(ErrorOf([&] { client().Put(table, keys, values, Values{1}).Wait(); }),
              HasSubstr("state of 2 rows"));
  EXPECT_THAT(ErrorOf([&] {
                client().Put(table, keys, values, Values{1, -1}).Wait();
              }),
              HasSubstr("negative"));
  EXPECT_THROW(client().Put(table, keys, values, Values{1, NAN}).Wait(), Error);
  EXPECT_THAT(ErrorOf([&] { client().Get(table, keys, values, found).Wait(); }),
              HasSubstr("found"));
  EXPECT_THAT(ErrorOf([&] { client().Erase(dense, {}).Wait(); }), HasSubstr("dense"));
  for (const float rate : {-1.0F, NAN, INFINITY})
    EXPECT_THROW(client().SetLearningRate(table, rate), InputError);
  EXPECT_EQ(client().Stats(table).rows, 0);
  EXPECT_EQ(client().Stats(table).learning_rate, 0.01F);
}

TEST(ReadOnlyClient, ReadsAndChangesNothing) {
  const TempFolder folder;
  const Servers servers(2, folder.path());
  Client writer = servers.Connect();
  writer.Put(writer.CreateTable({.name = "t"}), Keys{1}, Values{3}).Wait();
  writer.Checkpoint("c");
  Client reader = servers.Connect({.read_only = true});
  const TableHandle table = reader.OpenTable("t");
  const Keys keys = {1};
  const Values one = {1};
  const std::vector<std::function<void()>> writes = {
      [&] { reader.CreateTable({.name = "u"}); },
      [&] { reader.DropTable("t"); },
      [&] { reader.SetLearningRate(table, 1); },
      [&] { reader.SetStep(table, 1); },
      [&] { reader.Push(table, keys, one).Wait(); },
      [&] { reader.Put(table, keys, one).Wait(); },
      [&] { reader.Erase(table, keys).Wait(); },
      [&] {
        reader.PushPull({.pushes = {{table, {keys}, one}}}).Wait();
      },
      [&] { reader.Barrier("g", 1, 0).Wait(); },
      [&] { reader.Checkpoint("d"); },
      [&] { reader.Restore("c"); },
      [&] { reader.DeleteCheckpoint("c"); }};
  for (const auto& write : writes) EXPECT_THAT(ErrorOf(write), HasSubstr("read-only"));
  EXPECT_THAT(Pulled(reader, table, keys), Each(3));
  EXPECT_THAT(reader.TopK(table, {one})[0], ElementsAre(ScoredKey{1, 3}));
  EXPECT_THAT(reader.ListCheckpoints(), ElementsAre("c"));
}

}  // namespace
}  // namespace rowhouse
