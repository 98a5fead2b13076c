#include "models/click/family.h"
#include "models/export/model_dir.h"
#include "models/families.h"
#include "ps/base/fail.h"
#include "tools/python/native/boundary.h"
#include "worker/data/click/click_data.h"

namespace rowhouse {

extern "C" {

// Python lets one thread at a time use the model. The output is its columns, in JSON.
int RhOpenClickModel(Borrowed<const char> path, SavedModel** opened) {
  return Guarded([&] {
    const Path folder = ResolveModel(TextOf(path));
    std::unique_ptr<SavedModel> model = OpenModel(folder);
    if (!model->columns())
      Fail<InputError>("{} is no click model; for text, use rowhouse.Tagger", folder.native());
    Output(model->columns()->ToJson());
    *opened = model.release();
  });
}

void RhFreeClickModel(SavedModel* model) { delete model; }

// The output is a probability for each row of the file.
int RhPredictClicks(SavedModel* model, Borrowed<const char> path) {
  return Guarded([&] {
    const auto rows = OpenClickLines(Path(TextOf(path)), InputFormat::kAuto, *model->columns());
    std::vector<float> probabilities;
    Batch batch;
    const auto answer = [&] {
      model->Rank(batch.examples(), {.k = 2}, [&](size_t /*row*/, auto both) {
        probabilities.push_back(PositiveProbability(both));
      });
      batch.Clear();
    };
    for (size_t count = 1; const std::optional<Example> row = rows->Next(); ++count) {
      batch.Add(*row);
      if (count % rows->batch_size() == 0) answer();
      if (count % (1 << 14) == 0 && PythonWasInterrupted()) return;
    }
    answer();
    OutputArray<float>(probabilities);
  });
}

}  // extern "C"

}  // namespace rowhouse
