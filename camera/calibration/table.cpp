#include "camera/calibration/table.h"

#include "base/fail.h"
#include "base/file.h"
#include "base/text.h"
#include "base/yaml_file.h"

namespace gnomon {
namespace {

using TableValues = std::map<std::string, std::string>;

// ZED and Middlebury files: lines of "key=value", under "[section]" headings or none.
bool HasAssignments(std::string_view text) {
  for (const std::string_view whole_line : Split(text, "\n")) {
    const std::string_view line = Trimmed(whole_line);
    if (line.empty() || line.starts_with('#') || line.starts_with(';')) continue;
    return line.starts_with('[') || (!line.starts_with('<') && line.find('=') < line.find(':'));
  }
  return false;
}

TableValues FlattenAssignments(std::string_view text) {
  TableValues values;
  std::string section;
  for (const std::string_view whole_line : Split(text, "\n")) {
    const std::string_view line = Trimmed(whole_line.substr(0, whole_line.find('#')));
    const size_t equals = line.find('=');
    if (line.starts_with('[')) {
      section = Lowercased(Trimmed(line.substr(0, 100), "[] ")) + '.';
    } else if (equals != std::string_view::npos && !line.starts_with(';')) {
      values[section + Lowercased(Trimmed(line.substr(0, equals)))] =
          Trimmed(line.substr(equals + 1), " \t[]");
    }
  }
  return values;
}

// YAML's aliases can nest without end, so the walk has a depth and a budget.
class YamlFlattener {
 public:
  void Walk(const YAML::Node& node, const std::string& key, int depth) {
    constexpr int kMaxDepth = 5;
    spent_ += key.size() + (node.IsScalar() ? node.Scalar().size() : 0) + 8;
    if (spent_ > 4 * kMebibyte || depth > kMaxDepth) return;
    if (node.IsScalar()) {
      values[key] += node.Scalar() + ' ';
    } else if (node.IsSequence()) {
      values[key];
      for (const YAML::Node& item : node) Walk(item, key, depth + 1);
    } else if (node.IsMap()) {
      for (const auto& entry : node) {
        const std::string name = Lowercased(entry.first.Scalar());
        Walk(entry.second,
             name == "data" ? key
             : key.empty()  ? name
                            : fmt::format("{}.{}", key, name),
             depth + 1);
      }
    }
  }

  TableValues values;

 private:
  size_t spent_ = 0;
};

// KITTI's odometry and tracking files put no colon after some keys, and are not YAML.
bool HasProjectionRows(std::string_view text) { return Trimmed(text).starts_with("P0"); }

TableValues FlattenRows(std::string_view text) {
  TableValues values;
  for (const std::string_view whole_line : Split(text, "\n")) {
    const std::string_view line = Trimmed(whole_line);
    const size_t end = line.find_first_of(": \t");
    if (end != std::string_view::npos) values[Lowercased(line.substr(0, end))] = line.substr(end + 1);
  }
  return values;
}

TableValues FlattenYaml(std::string text, const std::filesystem::path& file) {
  if (text.starts_with("%YAML:")) text[0] = '#';  // OpenCV's first line is not YAML.
  YamlFlattener flattener;
  flattener.Walk(ParseYaml(text, file), "", 0);
  return std::move(flattener.values);
}

}  // namespace

CalibrationTable::CalibrationTable(const std::filesystem::path& file) : name_(file.string()) {
  const std::string text = ReadTextFile(file, kMebibyte);
  values_ = HasAssignments(text)      ? FlattenAssignments(text)
            : HasProjectionRows(text) ? FlattenRows(text)
                                      : FlattenYaml(text, file);
}

void CalibrationTable::Merge(const CalibrationTable& other) {
  name_ += " and " + other.name_;
  for (const auto& [key, value] : other.values_) {
    if (values_.emplace(key, value).first->second != value) Fail("{} disagree on {}", name_, key);
  }
}

std::string CalibrationTable::Word(const std::string& key, const std::string& if_absent) const {
  return Has(key) ? Lowercased(Trimmed(values_.at(key))) : if_absent;
}

std::vector<double> CalibrationTable::Numbers(const std::string& key) const {
  if (!Has(key)) Fail("{}: {} is missing", name_, key);
  std::vector<double> numbers;
  for (const std::string_view word : Split(values_.at(key), " \t;")) {
    if (word.empty()) continue;
    const std::optional<double> number = ParseNumber(word);
    if (!number) Fail("{}: {} holds {}, which is not a number", name_, key, Quoted(word));
    numbers.push_back(*number);
  }
  return numbers;
}

std::vector<double> CalibrationTable::Numbers(const std::string& key, size_t count) const {
  std::vector<double> numbers = Numbers(key);
  if (numbers.size() != count) Fail("{}: {} has {} numbers, not {}", name_, key, numbers.size(), count);
  return numbers;
}

}  // namespace gnomon
