#include "base/settings.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>
#include <numeric>

#include "base/fail.h"
#include "base/file.h"
#include "base/text.h"
#include "base/yaml_file.h"

namespace gnomon {
namespace {

size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 0; j < b.size(); ++j) {
      const size_t replaced = diagonal + (letter == b[j] ? 0 : 1);
      diagonal = row[j + 1];
      row[j + 1] = std::min({replaced, row[j] + 1, row[j + 1] + 1});
    }
  }
  return row.back();
}

std::string Suggestion(std::string_view unknown, Settings::Words known) {
  if (unknown.find_first_of("0123456789") == 0)
    return "between { and }, a comma ends a value, so write a decimal point";
  const std::string typed = Lowercased(unknown.substr(0, 100));
  const auto distance = [&](std::string_view key) {
    return typed.size() >= 3 && key.starts_with(typed) ? 1 : EditDistance(typed, key);
  };
  const auto* nearest = std::ranges::min_element(known, {}, distance);
  if (nearest != known.end() && distance(*nearest) <= std::max<size_t>(1, typed.size() / 2)) {
    return fmt::format("did you mean {}?", *nearest);
  }
  return fmt::format("the keys here are {}", fmt::join(known, ", "));
}

}  // namespace

std::string CanonicalKey(const std::string& typed, Settings::Synonyms synonyms) {
  std::string key = Lowercased(typed);
  std::ranges::replace_if(
      key, [](char letter) { return letter == ' ' || letter == '-'; }, '_');
  for (const auto& [synonym, meant] : synonyms) {
    if (key == synonym) return std::string(meant);
  }
  return key;
}

struct Settings::Mapping {
  struct Entry {
    int line = 0;
    YAML::Node value;
  };

  Mapping(std::filesystem::path source, std::string key_prefix, int first_line, const YAML::Node& node,
          Synonyms synonyms = {})
      : file(std::move(source)), prefix(std::move(key_prefix)), line(first_line) {
    for (const auto& pair : node) {
      const Entry entry{pair.first.Mark().line + 1, pair.second};
      const auto [earlier, is_new] = entries.emplace(CanonicalKey(pair.first.Scalar(), synonyms), entry);
      if (!is_new) {
        Fail("{}:{}: {}{} is already given on line {}", file.string(), entry.line, prefix, earlier->first,
             earlier->second.line);
      }
    }
  }

  const Entry* Find(std::string_view key) const {
    const auto found = entries.find(key);
    return found == entries.end() || found->second.value.IsNull() ? nullptr : &found->second;
  }

  std::filesystem::path PathOf(const std::string& text) const {
    if (text != "~" && !text.starts_with("~/")) return file.parent_path() / text;
    const char* home = std::getenv("HOME");
    if (home == nullptr) Fail("{}: {} needs a home folder, and HOME is not set", file.string(), Quoted(text));
    return home + text.substr(1);
  }

  std::filesystem::path file;
  std::string prefix;
  int line;
  std::map<std::string, Entry, std::less<>> entries;
};

Settings::Settings(std::shared_ptr<const Mapping> mapping, Words known_keys) : mapping_(std::move(mapping)) {
  for (const auto& [key, entry] : mapping_->entries) {
    if (std::ranges::find(known_keys, key) != known_keys.end()) continue;
    Fail("{}:{}: unknown key {}; {}", mapping_->file.string(), entry.line, Quoted(mapping_->prefix + key),
         Suggestion(key, known_keys));
  }
}

Settings Settings::Load(const std::filesystem::path& file, Words known_keys) {
  const YAML::Node root = ParseYaml(ReadTextFile(file, kMebibyte), file);
  if (!root.IsNull() && !root.IsMap()) {
    Fail("{}:{}: expected lines of \"key: value\", with the keys {}", file.string(), root.Mark().line + 1,
         fmt::join(known_keys, ", "));
  }
  return {std::make_shared<Mapping>(file, "", 1, root), known_keys};
}

Settings Settings::Section(std::string_view key, Words known_keys, Synonyms synonyms) const {
  const Mapping::Entry* entry = mapping_->Find(key);
  if (entry != nullptr && !entry->value.IsMap()) {
    Refuse(key, fmt::format("must hold \"key: value\" pairs, with the keys {}", fmt::join(known_keys, ", ")));
  }
  return {std::make_shared<Mapping>(mapping_->file, fmt::format("{}{}.", mapping_->prefix, key),
                                    entry != nullptr ? entry->line : mapping_->line,
                                    entry != nullptr ? entry->value : YAML::Node(), synonyms),
          known_keys};
}

std::vector<Settings> Settings::Sections(std::string_view key, Words known_keys) const {
  const Mapping::Entry* entry = mapping_->Find(key);
  if (entry == nullptr) return {};
  const std::string complaint =
      fmt::format("must be a list of entries, each with the keys {}", fmt::join(known_keys, ", "));
  if (!entry->value.IsSequence()) Refuse(key, complaint);
  std::vector<Settings> sections;
  for (const YAML::Node& item : entry->value) {
    if (!item.IsMap()) Refuse(key, complaint);
    const std::string prefix = fmt::format("{}{}.", mapping_->prefix, key);
    sections.push_back(
        {std::make_shared<Mapping>(mapping_->file, prefix, item.Mark().line + 1, item), known_keys});
  }
  return sections;
}

void Settings::Refuse(std::string_view key, std::string_view complaint) const {
  const Mapping::Entry* entry = mapping_->Find(key);
  Fail("{}:{}: {}{} {}", mapping_->file.string(), entry != nullptr ? entry->line : mapping_->line,
       mapping_->prefix, key, complaint);
}

bool Settings::Has(std::string_view key) const { return mapping_->Find(key) != nullptr; }

std::optional<std::string> Settings::Text(std::string_view key) const {
  const Mapping::Entry* entry = mapping_->Find(key);
  if (entry == nullptr) return std::nullopt;
  if (!entry->value.IsScalar()) Refuse(key, "must be a single value");
  return entry->value.Scalar();
}

std::vector<std::string> Settings::Texts(std::string_view key) const {
  const Mapping::Entry* entry = mapping_->Find(key);
  if (entry == nullptr) return {};
  if (entry->value.IsScalar()) return {entry->value.Scalar()};
  std::vector<std::string> texts;
  for (const auto& item : entry->value) {
    if (!entry->value.IsSequence() || !item.IsScalar()) Refuse(key, "must be a value or a list of values");
    texts.push_back(item.Scalar());
  }
  return texts;
}

std::optional<bool> Settings::Flag(std::string_view key) const {
  const std::optional<std::string> text = Text(key);
  if (!text) return std::nullopt;
  bool flag = false;
  if (!YAML::convert<bool>::decode(YAML::Node(Lowercased(*text)), flag)) {
    Refuse(key, fmt::format("is {}, not true or false", Quoted(*text)));
  }
  return flag;
}

double Settings::NumberIn(std::string_view key, const std::string& text, double min, double max, Unit unit,
                          std::string_view hint) const {
  const std::string remark = hint.empty() ? "" : fmt::format(" ({})", hint);
  std::vector<double> readings = ReadingsOf(text, unit);
  if (readings.empty())
    Refuse(key, fmt::format("is {}, not a number, or not in a unit that fits{}", Quoted(text), remark));
  const double plainest = readings.front();
  std::erase_if(readings, [&](double reading) { return reading < min || reading > max; });
  if (readings.empty()) Refuse(key, fmt::format("is {}, outside {}..{}{}", plainest, min, max, remark));
  if (readings.size() > 1) {
    Refuse(key, fmt::format("is {}, which may mean {} or {}; write it without a comma", Quoted(text),
                            readings[0], readings[1]));
  }
  return readings.front();
}

std::optional<double> Settings::Number(std::string_view key, double min, double max, Unit unit,
                                       std::string_view hint) const {
  const std::optional<std::string> text = Text(key);
  if (!text) return std::nullopt;
  return NumberIn(key, *text, min, max, unit, hint);
}

std::vector<double> Settings::Numbers(std::string_view key, double min, double max, Unit unit) const {
  std::vector<double> numbers;
  for (const std::string& text : Texts(key)) numbers.push_back(NumberIn(key, text, min, max, unit, {}));
  return numbers;
}

std::optional<int> Settings::Integer(std::string_view key, int min, int max, Unit unit) const {
  const std::optional<double> number = Number(key, min, max, unit);
  if (!number) return std::nullopt;
  if (*number != std::floor(*number)) Refuse(key, fmt::format("is {}, not a whole number", *number));
  return static_cast<int>(*number);
}

std::optional<int> Settings::Choice(std::string_view key, Words choices) const {
  const std::optional<std::string> text = Text(key);
  if (!text) return std::nullopt;
  const auto* chosen = std::ranges::find(choices, CanonicalKey(*text, {}));
  if (chosen == choices.end()) {
    Refuse(key, fmt::format("is {}, not one of {}", Quoted(*text), fmt::join(choices, ", ")));
  }
  return static_cast<int>(chosen - choices.begin());
}

std::optional<std::filesystem::path> Settings::Path(std::string_view key) const {
  const std::optional<std::string> text = Text(key);
  if (!text) return std::nullopt;
  return mapping_->PathOf(*text);
}

std::vector<std::filesystem::path> Settings::Paths(std::string_view key) const {
  std::vector<std::filesystem::path> paths;
  for (const std::string& text : Texts(key)) paths.push_back(mapping_->PathOf(text));
  return paths;
}

}  // namespace gnomon
