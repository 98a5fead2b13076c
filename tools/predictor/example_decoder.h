#ifndef TOOLS_PREDICTOR_EXAMPLE_DECODER_H_
#define TOOLS_PREDICTOR_EXAMPLE_DECODER_H_

#include <nlohmann/json_fwd.hpp>

#include <memory>
#include <string_view>

#include "models/family.h"
#include "worker/data/input_files.h"

namespace rowhouse {

// Turns the items of a request into the examples that one model takes.
class ExampleDecoder {
 public:
  virtual ~ExampleDecoder() = default;

  // Valid until the next call. Throws InputError, with the place, if the item does not fit.
  virtual Example Decode(const nlohmann::json& item, const Place& place) = 0;
  // For messages.
  virtual std::string_view ExampleRequest() const = 0;
};

// The model must outlive it. Throws InputError if that knows only ids.
std::unique_ptr<ExampleDecoder> DecoderFor(const SavedModel& model, const Path& folder);

}  // namespace rowhouse

#endif  // TOOLS_PREDICTOR_EXAMPLE_DECODER_H_
