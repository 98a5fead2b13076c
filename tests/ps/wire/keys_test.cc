// Key folders, and what real sockets do with them.
#include "ps/wire/keys.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <array>
#include <thread>

#include "ps/base/descriptor.h"
#include "ps/client/client.h"
#include "ps/client/inspect.h"
#include "ps/wire/endpoint.h"
#include "tests/support/errors.h"
#include "tests/support/files.h"
#include "tests/support/server_thread.h"

namespace rowhouse {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using Names = std::vector<std::string>;

// Only a hang should reach it.
constexpr std::chrono::seconds kDeadline(120);

class KeysTest : public testing::Test {
 protected:
  KeysTest() {
    MakeKeys(keys_, Names{"client", "second"});
    MakeKeys(folder_ / "other", Names{"client"});
  }

  void Copy(const Path& from, const Path& to) const { folder_.Write(to, folder_.Read(from)); }

  static Client Connect(const std::vector<Endpoint>& servers, const Path& key_dir) {
    return Client(JoinEndpoints(servers), {.startup_timeout = kDeadline, .key_dir = key_dir});
  }

  TempFolder folder_;
  const Path keys_ = folder_ / "keys";
};

TEST_F(KeysTest, EachFolderHoldsOneSecretThatOnlyItsOwnerReads) {
  Names files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(keys_)) {
    if (entry.is_regular_file()) files.push_back(entry.path().lexically_relative(keys_));
    if (entry.path().extension() != ".secret") continue;
    EXPECT_EQ(entry.status().permissions(), fs::perms::owner_read | fs::perms::owner_write);
  }
  std::ranges::sort(files);
  EXPECT_THAT(files, ElementsAre("client/client.secret", "client/server.public",
                                 "second/client.secret", "second/server.public",
                                 "server/allowed/client.public", "server/allowed/second.public",
                                 "server/server.public", "server/server.secret"));
  EXPECT_EQ(
      ReadServerKeys(keys_ / "server").allowed,
      std::set({ReadClientKeys(keys_).public_key, ReadClientKeys(keys_ / "second").public_key}));
}

TEST_F(KeysTest, ClientsAreAddedAndNothingIsOverwritten) {
  const std::string secret = ReadClientKeys(keys_).secret_key;
  for (const std::string name : {"client", "server", "third", "", "../up", "a b"}) {
    EXPECT_THROW(MakeKeys(keys_, Names{"third", name}), InputError) << name;
  }
  EXPECT_THAT(ErrorOf([&] { MakeKeys(keys_ / "server", Names{"third"}); }), HasSubstr("above it"));
  EXPECT_THAT(MakeKeys(keys_, Names{"third"}), ElementsAre(keys_ / "third"));
  EXPECT_EQ(ReadClientKeys(keys_).secret_key, secret);
  EXPECT_EQ(ReadClientKeys(keys_ / "third").server(0).key, ReadClientKeys(keys_).server(0).key);
  EXPECT_EQ(ReadServerKeys(keys_).allowed.size(), 3U);
}

// The key pairs are the examples in ZeroMQ's manual, so they guard nothing.
TEST_F(KeysTest, Version1OpensHoweverAnEditorSavedIt) {
  folder_.Write(
      "old/server.public",
      "rowhouse-key 1 server.public rq:rM>}U?@Lns47E1%kR.o@n%FcmmsL/@{H8]yf7 70592562e3f87070\n");
  folder_.Write("old/client.secret",
                "\xEF\xBB\xBF"
                "rowhouse-key 1 client.secret D:)Q[IlAW!ahhC2ac:9*A}h:p?([4%wOTJ%JR%cs "
                "215cc5c064d9166f \r\n\r\n");
  EXPECT_EQ(ReadClientKeys(folder_ / "old").public_key, "Yne@$w-vo<fVvi]a<NY6T1ed:M$fCG*[IaLV{hID");
}

TEST_F(KeysTest, EveryDamagedByteIsFoundAndNoSecretIsShown) {
  const Path file = "keys/client/client.secret";
  const std::string line = folder_.Read(file);
  const std::string secret = ReadClientKeys(keys_).secret_key;
  for (size_t i = 0; i + 1 < line.size(); ++i) {
    std::string changed = line;
    changed[i] ^= 2;
    for (const std::string& text : {changed, line.substr(0, i)}) {
      folder_.Write(file, text);
      const std::string error = ErrorOf([&] { ReadClientKeys(keys_); });
      EXPECT_THAT(error, HasSubstr("client/client.secret: ")) << text;
      EXPECT_THAT(error, Not(HasSubstr(secret.substr(16, 8))));
    }
  }
}

TEST_F(KeysTest, MissingAndMismatchedFilesAreNamed) {
  const auto server_error = [&] { return ErrorOf([&] { ReadServerKeys(keys_); }); };
  EXPECT_THAT(ErrorOf([&] { ReadClientKeys(keys_ / "server"); }), HasSubstr("no client.secret"));
  EXPECT_THAT(ErrorOf([&] { ReadServerKeys(keys_ / "absent"); }), HasSubstr("no server.secret"));
  Copy("keys/client/client.secret", "keys/server/allowed/client.public");
  EXPECT_THAT(server_error(), HasSubstr("allowed/client.public: holds another kind of key"));
  fs::remove_all(keys_ / "server/allowed");
  EXPECT_THAT(server_error(), HasSubstr("allowed: found no client's key"));
  Copy("other/server/server.public", "keys/server/server.public");
  EXPECT_THAT(server_error(), HasSubstr("are not a pair"));
  fs::remove(keys_ / "server/server.public");
  EXPECT_THAT(server_error(), HasSubstr("server.public: cannot open"));
}

TEST_F(KeysTest, ListedClientsShareTablesAndTheirHeartbeatsGetThrough) {
  constexpr std::chrono::seconds kTimeout(2);
  const ServerThreads servers({.shard = {0, 2}, .timeout = kTimeout}, ReadServerKeys(keys_));
  const TableSpec spec{.name = "w", .kind = TableKind::kDense, .rows = 1024, .width = 1024};
  std::vector<float> values(spec.rows * spec.width, 3);
  Client first = Connect(servers.endpoints(), keys_);
  const TableHandle table = first.CreateTable(spec);
  // A client without heartbeats would be forgotten by now.
  std::this_thread::sleep_for(kTimeout * 1.5);
  first.Push(table, values, Action::kAssign).Wait();

  Client second = Connect(servers.endpoints(), keys_ / "second");
  std::ranges::fill(values, 0);
  second.Pull(second.CreateTable(spec), values).Wait();
  EXPECT_THAT(values, Each(3));
}

TEST_F(KeysTest, AClientThatIsTurnedAwayIsToldWhyAndNothingOfItsArrives) {
  fs::remove(keys_ / "server/allowed/second.public");
  Copy("keys/client/client.secret", "misled/client.secret");
  Copy("other/client/server.public", "misled/server.public");
  struct Case {
    std::optional<ServerKeys> server;
    Path client;
    std::string cause;
  };
  const ServerKeys locked = ReadServerKeys(keys_);
  for (const auto& [server, client, cause] :
       {Case{locked, "", "admits only clients with a key"},
        Case{locked, keys_ / "second", "does not allow the key in"},
        Case{locked, folder_ / "misled", "has another key than"},
        Case{std::nullopt, keys_, "uses no keys"}}) {
    const ReservedPort port;
    const Endpoint endpoint = ParseEndpoint(port.endpoint());
    const std::unique_ptr<Transport> listener = Listen(endpoint, server);
    const Path key_dir = client;
    EXPECT_THAT(ErrorOf([&] { Connect({endpoint}, key_dir); }),
                HasSubstr(fmt::format("server {} {}", port.endpoint(), cause)));
    EXPECT_FALSE(listener->Receive(10ms)) << cause;
  }
}

TEST_F(KeysTest, OfSeveralServersTheOneThatRefusesIsNamed) {
  const ServerThreads ours({}, ReadServerKeys(keys_));
  const ServerThreads theirs({}, ReadServerKeys(folder_ / "other"));
  const ReservedPort absent;
  const Endpoint refusing = theirs.endpoints()[0];
  EXPECT_THAT(ErrorOf([&] {
                Connect({ParseEndpoint(absent.endpoint()), refusing}, keys_);
              }),
              HasSubstr(refusing.ToString() + " has another key"));
  EXPECT_THROW(InspectServer(ours.endpoints()[0], kDeadline), InputError);
  EXPECT_EQ(InspectServer(ours.endpoints()[0], kDeadline, ReadClientKeys(keys_)).clients, 0U);
}

// As a tunnel does while nothing listens behind it.
void HangUpOnCallers(const Endpoint& endpoint, int callers) {
  const Descriptor listener(socket(AF_INET, SOCK_STREAM, 0));
  const int on = 1;
  const sockaddr_in address{AF_INET, htons(endpoint.port), {htonl(INADDR_LOOPBACK)}, {}};
  ASSERT_EQ(setsockopt(listener.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)), 0);
  ASSERT_EQ(bind(listener.get(), reinterpret_cast<const sockaddr*>(&address), sizeof(address)), 0);
  ASSERT_EQ(listen(listener.get(), callers), 0);
  for (int i = 0; i < callers; ++i) close(accept(listener.get(), nullptr, nullptr));
}

TEST_F(KeysTest, AServerThatIsAbsentOrRestartingIsNoRefusal) {
  const ReservedPort port;
  const Endpoint endpoint = ParseEndpoint(port.endpoint());
  const std::unique_ptr<Transport> client = Dial({&endpoint, 1}, ReadClientKeys(keys_));
  const std::array<uint8_t, 8> bytes{};
  for (int restart = 0; restart < 6; ++restart) {
    EXPECT_FALSE(client->Receive(20ms));
    HangUpOnCallers(endpoint, restart == 0 ? 30 : 4);
    const std::unique_ptr<Transport> server = Listen(endpoint, ReadServerKeys(keys_));
    do {
      client->Send(0, {nullptr, bytes});
      ASSERT_FALSE(client->Receive(10ms));
    } while (!server->Receive(10ms));
  }
}

}  // namespace
}  // namespace rowhouse
