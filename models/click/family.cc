#include "models/click/family.h"

#include "models/click/saved_clicks.h"
#include "ps/base/fail.h"

namespace rowhouse {
namespace {

ClickConfig ConfigOf(const ModelSpec& spec) {
  if (!spec.columns) Fail<InputError>("a click model needs to know its columns; give $input");
  const bool is_deep = *FindSetting(spec.settings, "network") == "deepfm";
  return {.columns = spec.columns,
          .factors = NumberOf<uint32_t>(spec.settings, "emb_dim"),
          .hidden = is_deep ? NumberOf<uint32_t>(spec.settings, "hid_dim") : 0,
          .admit_after = NumberOf<uint32_t>(spec.settings, "admit_after", 1)};
}

class ClickModels final : public ModelFamily {
 public:
  std::vector<std::string_view> networks() const override { return {"deepfm", "fm"}; }
  InputKind input() const override { return InputKind::kColumns; }
  std::string_view settings() const override { return "emb_dim hid_dim admit_after"; }
  ModelTraits TraitsOf(const Settings& /*settings*/) const override {
    return {.hashed_by = "network", .has_preset = true};
  }

  std::unique_ptr<Model> Build(const ModelSpec& spec) const override {
    return std::make_unique<ClickModel>(ConfigOf(spec), spec.optimizer, spec.seed);
  }

  uint64_t SavedBytes(const ModelSpec& spec) const override {
    return ClickFileBytes(ClickModel(ConfigOf(spec), {}, 0), 0);
  }
  std::unique_ptr<ModelSink> NewSink(const ModelSpec& spec, const Path& folder) const override {
    return NewClickSink(ConfigOf(spec), folder);
  }
  std::unique_ptr<SavedModel> Open(const Path& folder) const override {
    return std::make_unique<SavedClicks>(ReadClickWeights(folder));
  }
};

}  // namespace

const ModelFamily& ClickFamily() {
  static const ClickModels family;
  return family;
}

}  // namespace rowhouse
