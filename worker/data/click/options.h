#ifndef WORKER_DATA_CLICK_OPTIONS_H_
#define WORKER_DATA_CLICK_OPTIONS_H_

#include <memory>
#include <string>
#include <vector>

#include "models/click/columns.h"
#include "ps/base/disk.h"
#include "worker/data/text_format.h"

namespace rowhouse {

// What the user says of a click log. A column is a name, or a number from 1.
struct ClickOptions {
  Path input{};
  // May be empty.
  Path test_input{};
  InputFormat format = InputFormat::kAuto;
  std::string label_column{};
  std::vector<std::string> id_columns{};
  std::vector<std::string> ignore_columns{};
  // Other trainers have other rows, and must still come to the same columns. So nothing is fitted
  // to these rows, which may all have one label.
  bool is_part = false;
  // If set, those of the model that training goes on from. Nothing is then recognised.
  std::shared_ptr<const ClickColumns> known{};
};

}  // namespace rowhouse

#endif  // WORKER_DATA_CLICK_OPTIONS_H_
