// `predict --listen`, which docs/predicting.md describes.
#ifndef TOOLS_PREDICTOR_PREDICTION_SERVER_H_
#define TOOLS_PREDICTOR_PREDICTION_SERVER_H_

#include "ps/wire/endpoint.h"
#include "tools/predictor/json_predictor.h"

namespace rowhouse {

// Returns when the process is interrupted. Throws InputError if the folder has no model to begin
// with, or if it cannot listen.
void ServePredictions(const Endpoint& address, const Path& model_dir, const AnswerOptions& usual);

}  // namespace rowhouse

#endif  // TOOLS_PREDICTOR_PREDICTION_SERVER_H_
