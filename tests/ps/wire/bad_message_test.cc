// What a server on a real socket does with messages that no client of ours would send.
#include <arpa/inet.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/socket.h>

#include <array>
#include <cmath>

#include "ps/base/descriptor.h"
#include "ps/base/fail.h"
#include "ps/client/client.h"
#include "ps/table/table_set.h"
#include "ps/wire/codec.h"
#include "ps/wire/limits.h"
#include "tests/support/server_thread.h"

namespace rowhouse {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

using Bytes = std::vector<uint8_t>;

Bytes BytesOf(const Message& message) { return {message.bytes.begin(), message.bytes.end()}; }

// A proper client makes a table, and a session that is written by hand misuses it.
class BadMessageTest : public testing::Test {
 protected:
  BadMessageTest() {
    Builder knock;
    Send(BytesOf(EncodeRequest(knock, id_, wire::CreateConnect(knock))));
    id_.incarnation = Receive().body_as_Ticket()->incarnation();
    Builder hello;
    EXPECT_EQ(Ask(Next(hello, wire::CreateHello(hello, 0, 1, 0, Encode(hello, {})))), "answered");
  }

  // Whatever came before, the table is as it was, and both kinds of client are served.
  void TearDown() override {
    const std::vector<Key> keys = {1};
    std::vector<float> row = {10, 20};
    client_.Push(table_, keys, row, Action::kAdd).Wait();
    EXPECT_EQ(Ask(Push({1, 2})), "answered");
    client_.Pull(table_, keys, row).Wait();
    EXPECT_THAT(row, testing::ElementsAre(11, 22));
  }

  template <typename Body>
  Bytes Next(Builder& builder, Offset<Body> body) const {
    return BytesOf(EncodeRequest(builder, {id_.client, id_.incarnation, id_.sequence + 1}, body));
  }

  Bytes Push(Builder& builder, Offset<wire::Rows> rows, const std::vector<float>& values) const {
    const std::vector pushes = {wire::CreatePush(builder, rows,
                                                 wire::CreateValuesDirect(builder, &values),
                                                 static_cast<uint8_t>(Action::kAdd), true)};
    const std::vector<Offset<wire::Rows>> pulls;
    return Next(builder, wire::CreateExchangeDirect(builder, &pushes, false, 0, &pulls));
  }

  // To key 1.
  Bytes Push(const std::vector<float>& values, const std::string& table = "t") const {
    Builder builder;
    const std::vector<Key> keys = {1};
    return Push(builder, wire::CreateRowsDirect(builder, IdOf({.name = table}), &keys), values);
  }

  void Send(Bytes bytes) {
    const auto owner = std::make_shared<Bytes>(std::move(bytes));
    transport_->Send(0, {owner, *owner});
  }

  const wire::Reply& Receive() {
    latest_ = transport_->Receive(120s).value().message;
    return DecodeReply(latest_);
  }

  // The text of the refusal, or "answered".
  std::string Ask(Bytes bytes) {
    Send(std::move(bytes));
    const wire::Reply& reply = Receive();
    const wire::Refusal* refusal = reply.body_as_Refusal();
    if (refusal == nullptr || !refusal->fatal()) ++id_.sequence;
    return refusal == nullptr ? "answered" : refusal->text()->str();
  }

  const ServerThreads server_;
  Client client_{server_.endpoints()[0].ToString()};
  const TableHandle table_ = client_.CreateTable({.name = "t", .width = 2});
  std::unique_ptr<Transport> transport_ = Dial(server_.endpoints());
  RequestId id_{.client = 1};
  Message latest_;
};

TEST_F(BadMessageTest, AMalformedMessageIsRefused) {
  EXPECT_THAT(Ask({}), HasSubstr("malformed message: it has 0 bytes"));
  Bytes wild_root = Push({1, 2});
  wild_root[2] = 0x7F;
  EXPECT_THAT(Ask(wild_root), HasSubstr("fail verification"));
}

TEST_F(BadMessageTest, AMessageCutShortAnywhereIsRefused) {
  // Up to 7 bytes at the end are padding.
  for (Bytes bytes = Push({1, 2}); bytes.size() >= 8; bytes.pop_back()) {
    EXPECT_THAT(Ask({bytes.begin(), bytes.end() - 8}), HasSubstr("malformed message"));
  }
}

TEST_F(BadMessageTest, MisalignedKeysAreRefused) {
  Builder builder;
  // It builds backwards: padding, the high and low halves of key 1, and the vector's length.
  for (const uint32_t word : {0, 0, 1, 1}) builder.PushElement(word);
  const Offset<flatbuffers::Vector<Key>> keys(builder.GetSize());
  EXPECT_THAT(Ask(Push(builder, wire::CreateRows(builder, IdOf(table_.spec()), keys), {1, 2})),
              HasSubstr("misaligned"));
}

TEST_F(BadMessageTest, AnotherProtocolVersionIsNamed) {
  Bytes bytes = Push({1, 2});
  std::ranges::copy(std::string_view("RH99"), bytes.begin() + sizeof(uint32_t));
  EXPECT_THAT(Ask(bytes), testing::ContainsRegex("RH99.*run one version of Rowhouse"));
}

TEST_F(BadMessageTest, AnUnknownTableAWrongWidthAndANaNAreRefused) {
  EXPECT_THAT(Ask(Push({1, 2}, "absent")), HasSubstr("unknown table"));
  EXPECT_THAT(Ask(Push({1, 2, 3})), HasSubstr("3 floats do not make 1 rows of width 2"));
  EXPECT_THAT(Ask(Push({1, NAN})), HasSubstr("NaN or infinity"));
  EXPECT_THAT(Ask(Push({INFINITY, 1})), HasSubstr("NaN or infinity"));
}

TEST_F(BadMessageTest, AShortRequestForAHugeReplyIsRefused) {
  const TableHandle wide = client_.CreateTable({.name = "wide", .width = 1 << 20});
  Builder builder;
  const std::vector<Key> keys(1000);
  const std::vector<Offset<wire::Push>> pushes;
  const std::vector pulls = {wire::CreateRowsDirect(builder, IdOf(wide.spec()), &keys)};
  EXPECT_THAT(Ask(Next(builder, wire::CreateExchangeDirect(builder, &pushes, false, 0, &pulls))),
              HasSubstr("bytes at most"));
}

TEST_F(BadMessageTest, AnOversizedMessageClosesItsConnectionUnread) {
  Bytes padded = Push({1, 2});
  padded.resize(kLongestMessage + 8);
  Send(padded);
  // The transport connects again. The first reply to come is not to that push.
  std::optional<Envelope> reply;
  for (int attempt = 0; attempt < 100 && !reply; ++attempt) {
    Builder builder;
    Send(BytesOf(EncodeRequest(builder, {}, wire::CreateInspect(builder))));
    reply = transport_->Receive(1s);
  }
  EXPECT_NE(DecodeReply(reply.value().message).body_as_Report(), nullptr);
  // A slow server may yet answer the other attempts.
  transport_ = Dial(server_.endpoints());
}

TEST_F(BadMessageTest, BytesThatAreNotZeroMqCloseTheirConnection) {
  const Descriptor connection(socket(AF_INET, SOCK_STREAM, 0));
  const sockaddr_in address{
      AF_INET, htons(server_.endpoints()[0].port), {htonl(INADDR_LOOPBACK)}, {}};
  ASSERT_EQ(connect(connection.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address),
            0);
  const timeval patience{.tv_sec = 120, .tv_usec = 0};
  setsockopt(connection.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  std::array<char, 256> bytes;
  bytes.fill('\xFF');
  ASSERT_EQ(write(connection.get(), bytes.data(), bytes.size()), bytes.size());
  ssize_t got = 1;
  while (got > 0) got = read(connection.get(), bytes.data(), bytes.size());
  EXPECT_TRUE(got == 0 || errno == ECONNRESET) << LastSystemError();
}

}  // namespace
}  // namespace rowhouse
