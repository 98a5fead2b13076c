#ifndef WORKER_DATA_JSON_ARRAY_H_
#define WORKER_DATA_JSON_ARRAY_H_

#include <cstddef>
#include <string>
#include <string_view>

namespace rowhouse {

// Turns a JSON array of objects into JSON Lines as it streams by. An object stays on the line where
// it starts, unless another has that line already.
class JsonArraySplitter {
 public:
  // Whether a file that starts like this is such an array.
  static bool Starts(std::string_view text);

  // Rewrites the text from that place on. It is the next piece of the file.
  void Rewrite(std::string& text, size_t from);

  // Whether every bracket so far has been closed.
  bool complete() const { return depth_ == 0; }

 private:
  // Appends what a character outside any string becomes.
  void AddStructure(char c, std::string& out);

  int depth_ = 0;
  bool in_string_ = false;
  bool after_backslash_ = false;
  // The line ends inside the object in hand.
  size_t held_newlines_ = 0;
  // An object has just ended its line.
  bool line_ended_ = false;
};

}  // namespace rowhouse

#endif  // WORKER_DATA_JSON_ARRAY_H_
