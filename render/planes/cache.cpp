#include "render/planes/cache.h"

#include <spdlog/spdlog.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <deque>
#include <fstream>
#include <map>
#include <span>

#include "base/atomic_file.h"

namespace gnomon::render {
namespace {

namespace fs = std::filesystem;

/// Part of every file's name. Raise it whenever the same model would be prepared or stored differently.
constexpr std::uint64_t kCacheFormat = 4;
constexpr std::string_view kCacheExtension = ".planes";
constexpr std::uintmax_t kMostCacheBytes = std::uintmax_t{2} << 30U;

template <typename Range>
std::uint64_t Mix(std::uint64_t hash, const Range& values) {
  return XXH64(std::data(values), std::size(values) * sizeof(*std::data(values)), hash);
}

/// Calls `visit` on each stored array, in the file's order.
void ForEachArray(auto& mesh, auto& atlas, auto& basis, auto& atlas_size, const auto& visit) {
  visit(mesh.vertices);
  visit(mesh.triangles);
  visit(mesh.batches);
  visit(atlas_size);
  visit(atlas.planes);
  visit(atlas.points);
  visit(basis.ground);
  visit(basis.object);
}

void DropOldest(const fs::path& folder) {
  std::multimap<fs::file_time_type, fs::directory_entry, std::greater<>> newest_first;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.path().extension() == kCacheExtension) newest_first.emplace(entry.last_write_time(), entry);
  }
  std::uintmax_t bytes = 0;
  for (const auto& [time, entry] : newest_first) {
    bytes += entry.file_size();
    if (bytes > kMostCacheBytes) fs::remove(entry);
  }
}

}  // namespace

fs::path CacheFileFor(const fs::path& folder, const Model& model, int sky_lights) {
  std::uint64_t hash = Mix(Mix(Mix(kCacheFormat, model.vertices), model.triangles), model.batches);
  hash = Mix(Mix(hash, model.cut.operations), std::array{model.animation != nullptr});
  for (const Material& material : model.materials) {
    hash = Mix(hash, std::array{static_cast<float>(material.alpha), material.opacity, material.alpha_cutoff});
    if (material.alpha != Material::Alpha::kOpaque) {
      const cv::Mat4b& texture = material.colour_texture;
      hash = Mix(Mix(hash, std::array{texture.cols}), std::span(texture.datastart, texture.dataend));
    }
  }
  return folder / fmt::format("{:016x}-{}-{}{}", hash, model.triangles.size(), sky_lights, kCacheExtension);
}

bool ReadCache(const fs::path& file, PreparedModel& prepared) {
  std::error_code error;
  const std::uintmax_t bytes = fs::file_size(file, error);
  if (error) return false;
  std::ifstream in(file, std::ios::binary);
  const auto read_number = [&] {
    std::uint64_t number = 0;
    in.read(reinterpret_cast<char*>(&number), sizeof number);
    return number;
  };
  Model mesh;
  Atlas atlas;
  BasisImages basis;
  std::vector<int> atlas_size;
  std::uint64_t hash = 0;
  ForEachArray(mesh, atlas, basis, atlas_size, [&](auto& values) {
    values.resize(std::min<std::uint64_t>(read_number(), bytes / sizeof(values[0])));
    in.read(reinterpret_cast<char*>(values.data()),
            static_cast<std::streamsize>(values.size() * sizeof(values[0])));
    hash = Mix(hash, values);
  });
  if (read_number() != hash || !in) {
    spdlog::warn("{} is damaged; preparing the model again", file.string());
    return false;
  }
  atlas.width = atlas_size.at(0);
  atlas.rows_a_side = atlas_size.at(1);
  atlas.sides = atlas_size.at(2);
  prepared.mesh.vertices = std::move(mesh.vertices);
  prepared.mesh.triangles = std::move(mesh.triangles);
  prepared.mesh.batches = std::move(mesh.batches);
  prepared.atlas = std::move(atlas);
  prepared.basis = std::move(basis);
  fs::last_write_time(file, fs::file_time_type::clock::now(), error);
  return true;
}

void WriteCache(const fs::path& file, const PreparedModel& prepared) {
  std::deque<std::uint64_t> numbers;  // A deque, since `pieces` points into it.
  std::vector<std::string_view> pieces;
  const auto add_number = [&](std::uint64_t number) {
    pieces.emplace_back(reinterpret_cast<const char*>(&numbers.emplace_back(number)), sizeof number);
  };
  const std::vector atlas_size = {prepared.atlas.width, prepared.atlas.rows_a_side, prepared.atlas.sides};
  std::uint64_t hash = 0;
  ForEachArray(prepared.mesh, prepared.atlas, prepared.basis, atlas_size, [&](const auto& values) {
    add_number(values.size());
    pieces.emplace_back(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(values[0]));
    hash = Mix(hash, values);
  });
  add_number(hash);
  try {
    fs::create_directories(file.parent_path());
    // With the cache's extension, a draft that a crash leaves behind is dropped in its turn.
    const fs::path draft = fs::path(file).replace_extension(fmt::format("{}{}", getpid(), kCacheExtension));
    WriteFileAtomically(file, pieces, {.sync = false, .draft = draft});
    DropOldest(file.parent_path());
  } catch (const std::runtime_error& error) {
    spdlog::warn("cannot keep the prepared model in {}: {}", file.parent_path().string(), error.what());
  }
}

}  // namespace gnomon::render
