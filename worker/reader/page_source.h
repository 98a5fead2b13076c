#ifndef WORKER_READER_PAGE_SOURCE_H_
#define WORKER_READER_PAGE_SOURCE_H_

#include <array>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "worker/data/dataset.h"
#include "worker/data/pass.h"
#include "worker/reader/pages.h"

namespace rowhouse {

// The rows that a reader holds for each trainer, and the pages that it makes of them. The data that
// it is given must outlive it.
class PageSource {
 public:
  // `tested` is for a scheduler, and may be null. `chosen` is what the auto preset chose.
  PageSource(const Dataset* tested, const Settings& chosen);

  // For the next trainer. `rows` are those of `data`, or its part of them.
  void Add(const Dataset& data, const RowCache& rows);

  // These take the number of a trainer that was added, or kVisitor.
  uint64_t ChecksumFor(uint32_t trainer) { return PartOf(trainer).checksum; }
  // Any query is safe. Throws Error only if the rows cannot be read.
  pages::PageT PageFor(uint32_t trainer, const pages::QueryT& query);

 private:
  // What the trainers of one data set have in common.
  struct Common {
    // Serialised: the words, tags and unknown tags.
    std::array<std::string, 3> names;
    uint32_t commonest_tag = 0;
    uint64_t checksum = 0;
  };
  // One window of a pass. It never loads another, so trainers can share it.
  struct Window {
    const RowCache* rows;
    uint64_t seed;
    uint32_t pass;
    Pass order;
  };
  struct Part {
    const Dataset* data = nullptr;
    const RowCache* rows = nullptr;
    const Common* common = nullptr;
    uint64_t checksum = 0;
    // The latest first. A strategy that looks ahead reads at two places.
    std::array<std::shared_ptr<Window>, 2> windows{};
  };

  Part NewPart(const Dataset& data, const RowCache& rows);
  Part& PartOf(uint32_t trainer) { return trainer == kVisitor ? visitor_ : parts_[trainer]; }
  pages::DescriptionT Describe(const Part& part) const;
  void AddTrainingRows(Part& part, const pages::QueryT& query, pages::PageT& page);
  Pass& OrderAt(Part& part, const pages::QueryT& query, uint64_t position);

  std::vector<std::string> chosen_;
  std::map<const Dataset*, Common> commons_;
  Part visitor_;
  std::vector<Part> parts_;
  Batch row_;
};

}  // namespace rowhouse

#endif  // WORKER_READER_PAGE_SOURCE_H_
