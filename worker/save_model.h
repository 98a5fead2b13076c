#ifndef WORKER_SAVE_MODEL_H_
#define WORKER_SAVE_MODEL_H_

#include <span>

#include "models/family.h"
#include "worker/store/store.h"

namespace rowhouse {

// Streams the tables from the store into the writer, a bounded piece at a time, and publishes.
Task SaveModel(Store& store, std::span<const TableSpec> tables, ModelSink& sink);

}  // namespace rowhouse

#endif  // WORKER_SAVE_MODEL_H_
