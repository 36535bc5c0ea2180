#include "base/yaml_file.h"

#include <absl/strings/str_replace.h>
#include <yaml-cpp/eventhandler.h>

#include <sstream>
#include <utility>

#include "base/fail.h"
#include "base/text.h"

namespace gnomon {
namespace {

// Refuses a document that starts where the one before did.
class ProgressCheck final : public YAML::EventHandler {
 public:
  void OnDocumentStart(const YAML::Mark& mark) override {
    if (std::exchange(last_start_, mark.pos) == mark.pos) {
      throw YAML::ParserException(mark, "a comma or other sign that belongs to no list");
    }
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark&, YAML::anchor_t) override {}
  void OnAlias(const YAML::Mark&, YAML::anchor_t) override {}
  void OnScalar(const YAML::Mark&, const std::string&, YAML::anchor_t, const std::string&) override {}
  void OnSequenceStart(const YAML::Mark&, const std::string&, YAML::anchor_t,
                       YAML::EmitterStyle::value) override {}
  void OnSequenceEnd() override {}
  void OnMapStart(const YAML::Mark&, const std::string&, YAML::anchor_t, YAML::EmitterStyle::value) override {
  }
  void OnMapEnd() override {}

 private:
  int last_start_ = -1;
};

// At a stray comma, yaml-cpp finds empty documents until memory runs out.
void CheckThatParsingEnds(const std::string& text) {
  std::istringstream input(text);
  YAML::Parser parser(input);
  ProgressCheck check;
  while (parser.HandleNextDocument(check)) {
  }
}

// A tab stands for one level of the lines that are indented by spaces.
size_t TabWidthAmong(const std::vector<std::string_view>& lines) {
  size_t width = 8;
  for (const std::string_view line : lines) {
    const size_t spaces = line.find_first_not_of(' ');
    if (spaces > 0 && spaces < width && line[spaces] != '#') width = spaces;
  }
  return width;
}

// YAML forbids the tabs of editors and the no-break spaces of web pages in an indentation.
std::string IndentedBySpaces(const std::string& typed) {
  const std::string spaced = absl::StrReplaceAll(typed, {{":\u00A0", ": "}});
  const std::vector<std::string_view> lines = Split(spaced, "\n");
  const size_t tab_width = TabWidthAmong(lines);
  std::string text;
  for (std::string_view line : lines) {
    size_t indent = 0;
    while (line.starts_with(' ') || line.starts_with('\t') || line.starts_with("\u00A0")) {
      indent += line.starts_with('\t') ? tab_width - indent % tab_width : 1;
      line.remove_prefix(line.starts_with("\u00A0") ? 2 : 1);
    }
    text.append(indent, ' ').append(line) += '\n';
  }
  text.pop_back();
  return text;
}

}  // namespace

YAML::Node ParseYaml(const std::string& typed, const std::filesystem::path& file) {
  const std::string text = IndentedBySpaces(typed);
  try {
    CheckThatParsingEnds(text);
    std::vector<YAML::Node> documents = YAML::LoadAll(text);
    std::erase_if(documents, [](const YAML::Node& document) { return document.IsNull(); });
    if (documents.size() > 1) {
      Fail("{}:{}: a second YAML document starts here; remove the \"---\" before it", file.string(),
           documents[1].Mark().line + 1);
    }
    return documents.empty() ? YAML::Node() : documents.front();
  } catch (const YAML::Exception& error) {
    Fail("{}:{}: not valid YAML: {}{}", file.string(), error.mark.line + 1, error.msg,
         typed.find("\n\t") != std::string::npos ? " (are tabs and spaces mixed?)" : "");
  }
}

}  // namespace gnomon
