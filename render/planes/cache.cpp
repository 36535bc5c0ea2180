#include "render/planes/cache.h"

#include <spdlog/spdlog.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <fstream>
#include <map>
#include <span>

namespace gnomon::render {
namespace {

namespace fs = std::filesystem;

/// Part of every file's name. Raise it whenever the same model would be prepared or stored differently.
constexpr std::uint64_t kCacheFormat = 2;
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
  mesh.materials = std::move(prepared.mesh.materials);
  prepared.mesh = std::move(mesh);
  prepared.atlas = std::move(atlas);
  prepared.basis = std::move(basis);
  fs::last_write_time(file, fs::file_time_type::clock::now(), error);
  return true;
}

void WriteCache(const fs::path& file, const PreparedModel& prepared) {
  const fs::path unfinished =
      fs::path(file).replace_extension(fmt::format("{}{}", getpid(), kCacheExtension));
  try {
    fs::create_directories(file.parent_path());
    std::ofstream out(unfinished, std::ios::binary);
    const auto write_number = [&](std::uint64_t number) {
      out.write(reinterpret_cast<const char*>(&number), sizeof number);
    };
    const std::vector atlas_size = {prepared.atlas.width, prepared.atlas.rows_a_side, prepared.atlas.sides};
    std::uint64_t hash = 0;
    ForEachArray(prepared.mesh, prepared.atlas, prepared.basis, atlas_size, [&](const auto& values) {
      write_number(values.size());
      out.write(reinterpret_cast<const char*>(values.data()),
                static_cast<std::streamsize>(values.size() * sizeof(values[0])));
      hash = Mix(hash, values);
    });
    write_number(hash);
    out.close();
    if (!out) throw std::system_error(errno, std::generic_category());
    fs::rename(unfinished, file);
    DropOldest(file.parent_path());
  } catch (const std::system_error& error) {
    spdlog::warn("cannot keep the prepared model in {}: {}", file.parent_path().string(),
                 error.code().message());
    std::error_code ignored;
    fs::remove(unfinished, ignored);
  }
}

}  // namespace gnomon::render
