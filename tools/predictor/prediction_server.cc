#include "tools/predictor/prediction_server.h"

#include <glog/logging.h>

#include "models/export/json_file.h"
#include "ps/base/fail.h"
#include "tools/metrics/exposition.h"
#include "tools/predictor/http_server.h"
#include "tools/predictor/model_watcher.h"

namespace rowhouse {
namespace {

constexpr std::string_view kJsonType = "application/json";

HttpReply Refusal(int status, std::string_view cause) {
  return {status, fmt::format("{{\"error\":{}}}\n", JsonString(cause)), kJsonType};
}

HttpReply Predict(const ModelWatcher& models, std::string_view body, PredictionFigures& figures) {
  const Time start = SystemClock().Now();
  try {
    HttpReply reply{200, models.Current()->Answer(body, figures.predictions), kJsonType};
    figures.durations.Add(SystemClock().Now() - start);
    return reply;
  } catch (const InputError& error) {
    ++figures.refused;
    return Refusal(400, error.what());
  }
}

}  // namespace

void ServePredictions(const Endpoint& address, const Path& model_dir, const AnswerOptions& usual) {
  const ModelWatcher models(model_dir, usual);
  PredictionFigures figures;
  const auto respond = [&](const HttpRequest& request) -> HttpReply {
    if (request.path == "/predict")
      return request.is_post ? Predict(models, request.body, figures)
                             : Refusal(405, "POST some JSON to /predict");
    if (request.path != "/healthz" && request.path != "/metrics")
      return Refusal(404, "there are /predict, /healthz and /metrics");
    if (request.is_post) return Refusal(405, "only /predict takes a POST");
    if (request.path == "/healthz") return {200, "ok\n"};
    figures.models_loaded = models.loaded();
    figures.models_refused = models.refused();
    return {200, Expose(figures), kMetricsType};
  };
  const auto announce = [&] {
    LOG(INFO) << "serving " << models.Current()->folder().native() << " at http://"
              << address.ToString() << "/predict";
  };
  RunHttpServer(address, {}, {announce, respond});
}

}  // namespace rowhouse
