#include "base/yaml_file.h"

#include <yaml-cpp/eventhandler.h>

#include <sstream>
#include <utility>

#include "base/fail.h"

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

}  // namespace

YAML::Node ParseYaml(const std::string& text, const std::filesystem::path& file) {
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
    const bool has_tabs = text.find("\n\t") != std::string::npos;
    const bool has_hard_spaces = text.find("\u00A0") != std::string::npos;
    Fail("{}:{}: not valid YAML: {}{}", file.string(), error.mark.line + 1, error.msg,
         has_tabs          ? " (indent with spaces, not tabs)"
         : has_hard_spaces ? " (the file has no-break spaces; retype them)"
                           : "");
  }
}

}  // namespace gnomon
