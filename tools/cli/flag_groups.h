// The lists of flags that several commands take.
#ifndef TOOLS_CLI_FLAG_GROUPS_H_
#define TOOLS_CLI_FLAG_GROUPS_H_

#include "worker/job/config.h"

namespace rowhouse {

inline OptionNames Tagged(uint32_t tags) { return JobConfig().all.Tagged(tags); }

inline OptionNames TrainFlags() { return JobConfig().TrainingSettings(); }
inline OptionNames ProcessFlags() { return Tagged(JobConfig::kProcess); }
inline OptionNames IdFlags() { return Tagged(JobConfig::kIds); }
inline OptionNames TextFlags() { return Tagged(JobConfig::kText); }
inline OptionNames UntaggedTextFlags() { return {"input_format", "text_column"}; }

}  // namespace rowhouse

#endif  // TOOLS_CLI_FLAG_GROUPS_H_
