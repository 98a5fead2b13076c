#ifndef TESTS_WORKER_DATA_GZIP_H_
#define TESTS_WORKER_DATA_GZIP_H_

#include <glog/logging.h>
#include <zlib.h>

#include <string>

namespace rowhouse {

// The bytes of a gzip file that holds these.
inline std::string Gzipped(std::string bytes) {
  z_stream stream{};
  CHECK_EQ(deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY),
           Z_OK);
  std::string packed(deflateBound(&stream, bytes.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(bytes.data());
  stream.avail_in = bytes.size();
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  CHECK_EQ(deflate(&stream, Z_FINISH), Z_STREAM_END);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

}  // namespace rowhouse

#endif  // TESTS_WORKER_DATA_GZIP_H_
