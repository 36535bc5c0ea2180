#include "render/model/plain_obj.h"

#include <algorithm>

#include "base/fail.h"
#include "base/text.h"

namespace gnomon::render {
namespace {

/// `words` are "v" and a position, which a weight or a colour may follow. A colour's alpha is dropped.
void CheckVertex(std::vector<std::string_view>& words, std::size_t line) {
  const std::size_t numbers = words.size() - 1;
  if (numbers != 3 && numbers != 4 && numbers != 6 && numbers != 7) {
    Fail("line {}: a vertex has {} numbers, not 3 (or 4 with a weight, or 6 with a colour)", line, numbers);
  }
  if (numbers == 7) words.pop_back();
  const auto bad = std::find_if(words.begin() + 1, words.end(), [](std::string_view word) {
    return std::string_view("0123456789+-.").find(word.front()) == std::string_view::npos;
  });
  if (bad != words.end()) Fail("line {}: {} is not a finite number", line, Quoted(*bad));
}

void AppendStatement(std::string_view statement, std::size_t line, std::string& text) {
  std::vector<std::string_view> words = Split(statement.substr(0, statement.find('#')), " \t");
  std::erase(words, "");
  if (words.empty()) return;
  if (words[0] != "v" && words[0] != "vt" && words[0] != "vn" && words[0] != "f") {
    text += statement;  // Names may hold spaces and "#".
  } else {
    if (words[0] == "v") CheckVertex(words, line);
    text += words[0];
    for (std::size_t i = 1; i < words.size(); ++i)
      text.append(words[i].front() == '.' ? " 0" : " ").append(words[i]);
  }
  text += '\n';
}

}  // namespace

std::string PlainObj(std::string_view text) {
  std::string plain;
  plain.reserve(text.size());
  std::string statement;
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::size_t end = std::min(text.find('\n'), text.size() - 1) + 1;
    const std::string_view line = Trimmed(text.substr(0, end));
    text.remove_prefix(end);
    if (line.starts_with('#')) continue;
    statement += line;
    if (line.ends_with('\\')) {  // It goes on in the next line.
      statement.back() = ' ';
      if (!text.empty()) continue;
    }
    AppendStatement(statement, number, plain);
    statement.clear();
  }
  return plain;
}

}  // namespace gnomon::render
