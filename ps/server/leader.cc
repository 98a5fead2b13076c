#include "ps/server/leader.h"

#include <vector>

#include "ps/base/fail.h"

namespace rowhouse {

bool AnswerFollower(const RequestId& id, const wire::Follow& request, Peer peer, ShardId shard,
                    Executor& executor, Outbox& outbox) {
  if (request.shard() != shard.index || request.shards() != shard.count) {
    Fail<InputError>(
        "it is server {} of {}, and its follower is {} of {}; give the followers as many "
        "$endpoints as the leaders, in the same order",
        shard.index + 1, shard.count, request.shard() + 1, request.shards());
  }
  executor.commits().Commit();
  ChangeLog& log = executor.log();
  if (executor.restoring() || log.needs_snapshot() || !log.failure().empty())
    Fail<TimeoutError>("it is restoring its tables, or cannot write its log");

  const std::optional<std::vector<Frame>> frames =
      log.Follow(id.client, request.starts() ? std::nullopt : std::optional(request.state()));
  for (const Frame& frame : frames.value_or(std::vector<Frame>()))
    outbox.Send(peer, {frame.owner, frame.bytes});
  const bool reaches_head = frames && (frames->empty() || frames->back().id == log.state());
  const bool has_piece = reaches_head && (request.starts() || request.copy() != nullptr);
  const CopyPiece piece =
      has_piece
          ? CopyOf(executor.tables(), request.starts() ? std::nullopt : ToCursor(request.copy()))
          : CopyPiece();

  Builder builder;
  const auto bytes =
      piece.frame ? builder.CreateVector(piece.frame->bytes.data(), piece.frame->bytes.size()) : 0;
  const wire::CopyPlace rest = ToPlace(piece.rest.value_or(CopyCursor()));
  const bool is_blank = !executor.holds_tables() && executor.changes() == 0;
  outbox.Send(peer,
              EncodeReply(builder, id,
                          wire::CreateProgress(builder, !frames, is_blank, log.state(), has_piece,
                                               bytes, piece.rest ? &rest : nullptr)));
  return frames && frames->empty() && !has_piece;
}

}  // namespace rowhouse
