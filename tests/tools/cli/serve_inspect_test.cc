#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <csignal>

#include "models/export/model_dir.h"
#include "ps/client/client.h"
#include "tests/models/export/saving.h"
#include "tests/support/errors.h"
#include "tests/support/files.h"
#include "tests/tools/cli/serve_process.h"

namespace rowhouse {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::MatchesRegex;

std::string Inspect(const std::vector<std::string>& arguments) {
  std::vector<std::string> command = {"inspect"};
  command.insert(command.end(), arguments.begin(), arguments.end());
  const ProcessResult result = RunProcess(command);
  EXPECT_EQ(result.status, 0) << result;
  return result.out;
}

void ExpectFailure(const std::vector<std::string>& command, int status, const std::string& cause) {
  const ProcessResult result = RunProcess(command);
  EXPECT_EQ(result.status, status) << result;
  EXPECT_EQ(result.out, "");
  EXPECT_THAT(result.err, MatchesRegex("rowhouse: [^\n]*" + cause + "[^\n]*\n"));
}

TEST(Serve, KeepsTablesBetweenClientsAndEndsWellOnASignal) {
  for (const int signal : {SIGTERM, SIGINT}) {
    const std::string endpoint = FreeEndpoint();
    Process server({"serve", "--endpoints=" + endpoint, "--threads=2"});
    const std::vector<Key> keys = {7};
    std::vector<float> row = {5};
    {
      Client writer(endpoint);
      writer.Push(writer.CreateTable({.name = "t"}), keys, row, Action::kAdd).Wait();
    }
    Client reader(endpoint);
    const TableHandle table = reader.CreateTable({.name = "t"});
    row = {0};
    reader.Pull(table, keys, row).Wait();
    EXPECT_EQ(row[0], 5);

    server.Signal(signal);
    const ProcessResult result = server.Wait();
    EXPECT_EQ(result.status, 0) << result;
    EXPECT_THAT(result.err,
                MatchesRegex("note: listening on " + endpoint + " as process [0-9]+\n"));
    EXPECT_THAT(ErrorOf<Error>([&] { reader.Pull(table, keys, row).Wait(); }),
                HasSubstr("the server was stopped"));
  }
}

TEST(Serve, RefusesWhatItCannotDo) {
  const ServeProcess running;
  const std::string free = "--endpoints=" + FreeEndpoint();
  ExpectFailure({"serve", "--endpoints=" + running.endpoint()}, 2, "the port is taken");
  ExpectFailure({"serve", free + "," + FreeEndpoint()}, 2, "--current_endpoint");
  ExpectFailure({"serve", free, "--threads=0"}, 2, "--threads=0");
  ExpectFailure({"serve", free, "--trainers=2"}, 2, "--trainers");
}

TEST(Inspect, ShowsAServersTablesWithTheirNamesAsText) {
  const ServeProcess server;
  EXPECT_THAT(Inspect({server.endpoint()}),
              HasSubstr("clients: 0\nnot_finite_pushes: 0\ntables: 0"));

  Client client(server.endpoint());
  const TableHandle sparse = client.CreateTable(
      {.name = "007", .width = 2, .optimizer = {.kind = OptimizerKind::kAdagrad}});
  client.CreateTable({.name = "a\n\"b\xff", .kind = TableKind::kDense, .rows = 5});
  const std::vector<Key> keys = {1, 2, 3};
  std::vector<float> values(6, NAN);
  EXPECT_THROW(client.Push(sparse, keys, values).Wait(), Error);
  values.assign(6, 1);
  for (int step = 0; step < 4; ++step) client.Push(sparse, keys, values).Wait();

  EXPECT_THAT(
      Inspect({server.endpoint(), "--json"}),
      MatchesRegex(R"(\{"type":"server","shard":0,"shards":1,"clients":1,"not_finite_pushes":1,)"
                   R"("tables":\[\{"name":"007","kind":"sparse","width":2,"optimizer":"adagrad",)"
                   R"("rows":3,"bytes":[1-9][0-9]+,"step":4\},\{"name":"a\\n\\"b[^"]+",)"
                   R"("kind":"dense","width":1,"optimizer":"sgd","rows":5,"bytes":20,"step":0\}]\})"
                   "\n"));
  EXPECT_THAT(Inspect({server.endpoint()}),
              ContainsRegex("tables: 2\n +name +kind +width +optimizer +rows +bytes +step\n"
                            " +007 +sparse +2 +adagrad +3 +[0-9]+ +4\n +a\\\\n[^\n]+ dense "));
}

TEST(Inspect, GivesUpOnADeadEndpoint) {
  ExpectFailure({"inspect", FreeEndpoint()}, 1, "did not answer within 3 s");
  ExpectFailure({"inspect", FreeEndpoint(), "--timeout_secs=0.2"}, 1, "within 0.2 s");
}

TEST(Inspect, DescribesSavedModelsAndFindsDamageInAnyEpoch) {
  const TempFolder folder;
  const Colours colours;
  Save(colours.network, folder / "epoch_1", nullptr);
  Save(colours.network, folder / "epoch_2", &colours.names);
  PublishCurrent(SystemDisk(), folder.path(), 2);
  std::string weights = folder.Read("epoch_1/weights.safetensors");

  EXPECT_EQ(Inspect({folder / "epoch_2", "--json"}),
            R"({"type":"model","encoder":"conv","words":4,"tags":3,"emb_dim":3,"hid_dim":3,)"
            R"("win_size":1,"ngrams":null,"ngram_rows":null,"tokenizer":"unicode","bytes":)" +
                std::to_string(weights.size()) + "}\n");
  EXPECT_THAT(Inspect({folder.path()}),
              ContainsRegex("current: 2\nepochs: 2\n.*\n +1 +conv +4 .* none .*\n +2 .* unicode "));

  weights[weights.size() - 4] ^= 1;
  folder.Write("epoch_1/weights.safetensors", weights);
  ExpectFailure({"inspect", folder.path()}, 2, "epoch_1/weights.safetensors.*checksum");
}

TEST(Inspect, RefusesWhatIsNeitherModelNorServer) {
  const TempFolder folder;
  ExpectFailure({"inspect"}, 2, "host:port");
  ExpectFailure({"inspect", folder / "absent"}, 2, "is no folder");
  ExpectFailure({"inspect", folder.path()}, 2, "has neither model.json nor current.json");
  ExpectFailure({"inspect", "127.0.0.1:port"}, 2, "127.0.0.1:port");
}

}  // namespace
}  // namespace rowhouse
