#include "models/nn/family.h"

#include "models/export/logit_model.h"
#include "models/export/net_manifest.h"
#include "models/export/onnx.h"
#include "models/export/saved_net.h"

namespace rowhouse {
namespace {

NetKind KindIn(const Settings& settings) {
  return NetNamed(*FindSetting(settings, "network")).value_or(NetKind::kSoftmax);
}

NetConfig ConfigOf(const ModelSpec& spec) {
  return {KindIn(spec.settings), spec.shape.input.value_or(InputShape()), spec.shape.tags};
}

class OpenNet final : public LogitModel {
 public:
  explicit OpenNet(const Path& folder) : net_(folder) {}

  DataShape shape() const override {
    return {.tags = net_.config().classes, .input = net_.config().input};
  }

  Description Describe() const override {
    const NetConfig& config = net_.config();
    return {{"network", std::string(NetName(config.kind))},
            {"input", std::string(ValueName(config.input.value))},
            {"channels", config.input.channels},
            {"height", config.input.height},
            {"width", config.input.width},
            {"classes", config.classes},
            {"parameters", CountParameters(net_.net().layers())},
            {"bytes", WeightsBytes(config)}};
  }

  Settings settings() const override {
    return {{"network", std::string(NetName(net_.config().kind))}};
  }

  std::vector<TableValues> WeightsFor(const ModelSpec& /*spec*/) const override {
    return CopiesOf(net_.net().Tables(), net_.tables());
  }

  bool Export(ExportFormat format, const Path& out) const override {
    if (format == ExportFormat::kOnnx) PublishFile(SystemDisk(), out, ToOnnx(net_));
    return format == ExportFormat::kOnnx;
  }

 private:
  Floats Logits(std::span<const Example> batch) const override { return net_.Logits(batch); }

  SavedNet net_;
};

class Nets final : public ModelFamily {
 public:
  std::vector<std::string_view> networks() const override { return NetNames(); }
  InputKind input() const override { return InputKind::kNumbers; }
  ModelTraits TraitsOf(const Settings& settings) const override {
    return {.mixes_examples = NormalisesBatches(KindIn(settings))};
  }

  std::unique_ptr<Model> Build(const ModelSpec& spec) const override {
    return std::make_unique<Net>(ConfigOf(spec), spec.optimizer, spec.seed, spec.may_skip_rows,
                                 spec.threads);
  }

  uint64_t SavedBytes(const ModelSpec& spec) const override { return WeightsBytes(ConfigOf(spec)); }
  std::unique_ptr<ModelSink> NewSink(const ModelSpec& spec, const Path& folder) const override {
    return NewNetSink(SystemDisk(), folder, ConfigOf(spec));
  }
  std::unique_ptr<SavedModel> Open(const Path& folder) const override {
    return std::make_unique<OpenNet>(folder);
  }
};

}  // namespace

const ModelFamily& NetFamily() {
  static const Nets family;
  return family;
}

}  // namespace rowhouse
