#include "render/model/import_materials.h"

#include <assimp/GltfMaterial.h>
#include <assimp/scene.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <map>
#include <opencv2/core.hpp>

#include "base/picture_file.h"
#include "render/model/load_model.h"

namespace gnomon::render {
namespace {

/// Refuses the model, where a texture that cannot be read is only left out.
struct OverLimit : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Decodes each of a model's textures once.
class TextureReader {
 public:
  TextureReader(const aiScene& scene, const std::filesystem::path& model_file)
      : scene_(scene), model_file_(model_file) {}

  /// Empty if the material has no such texture, or it cannot be read.
  cv::Mat4b Read(const aiMaterial& material, aiTextureType type) {
    aiString name;
    if (material.GetTexture(type, 0, &name) != AI_SUCCESS) return {};
    const auto [entry, is_new] = textures_.try_emplace(name.C_Str());
    if (is_new) entry->second = Decode(entry->first);
    return entry->second;
  }

 private:
  /// Files often carry the path that the texture had on their author's machine.
  std::filesystem::path Locate(std::string name) const {
    std::ranges::replace(name, '\\', '/');
    const std::filesystem::path stated = model_file_.parent_path() / name;
    std::error_code ignored;
    return std::filesystem::exists(stated, ignored) ? stated : model_file_.parent_path() / stated.filename();
  }

  void Admit(const std::string& name, cv::Size size) {
    if (std::max(size.width, size.height) > kMaxTextureSide) {
      throw OverLimit(fmt::format("its texture {} is {} x {}, over the limit of {} a side", name, size.width,
                                  size.height, kMaxTextureSide));
    }
    pixels_ += static_cast<std::size_t>(size.area());
    if (pixels_ > kMaxModelTexturePixels) {
      throw OverLimit(
          fmt::format("its textures are over the limit of {} pixels in all", kMaxModelTexturePixels));
    }
  }

  cv::Mat4b Decode(const std::string& name) {
    const aiTexture* embedded = scene_.GetEmbeddedTexture(name.c_str());
    if (embedded != nullptr && embedded->mHeight > 0) {
      const cv::Size size(static_cast<int>(embedded->mWidth), static_cast<int>(embedded->mHeight));
      Admit(name, size);
      cv::Mat4b rgba(size);
      cv::mixChannels(cv::Mat(size, CV_8UC4, embedded->pcData), rgba, {0, 2, 1, 1, 2, 0, 3, 3});
      return rgba;
    }
    try {
      const std::string bytes =
          embedded != nullptr ? std::string(reinterpret_cast<const char*>(embedded->pcData), embedded->mWidth)
                              : ReadFile(Locate(name), kMaxPictureFileBytes);
      return DecodeTexture(bytes, [&](std::int64_t width, std::int64_t height) {
        Admit(name, {static_cast<int>(width), static_cast<int>(height)});
      });
    } catch (const OverLimit&) {
      throw;
    } catch (const std::runtime_error& error) {
      spdlog::warn("{}: cannot read the texture {} ({}); drawing without it", model_file_.string(), name,
                   error.what());
      return {};
    }
  }

  const aiScene& scene_;
  const std::filesystem::path& model_file_;
  std::map<std::string, cv::Mat4b> textures_;
  std::size_t pixels_ = 0;
};

/// A number of the material in 0..`most`, or `otherwise`.
float NumberOf(const aiMaterial& material, const char* key, unsigned type, unsigned index, float otherwise,
               float most = 1) {
  float value = otherwise;
  material.Get(key, type, index, value);
  return std::isfinite(value) ? std::clamp(value, 0.0F, most) : otherwise;
}

Rgb ColourOf(const aiMaterial& material, const char* key, unsigned type, unsigned index, float otherwise) {
  aiColor3D value(otherwise);
  material.Get(key, type, index, value);
  const Rgb colour(value.r, value.g, value.b);
  return colour.allFinite() ? Rgb(colour.max(0).min(1)) : Rgb::Constant(otherwise);
}

bool HasSeeThroughTexels(const cv::Mat4b& texture) { return !texture.empty() && cv::mean(texture)[3] < 255; }

void ReadGltfMaterial(const aiMaterial& source, std::string_view alpha_mode, TextureReader& textures,
                      Material& material) {
  const bool glossiness = NumberOf(source, AI_MATKEY_GLOSSINESS_FACTOR, -1) > 0;
  material.metallic = glossiness ? 0 : NumberOf(source, AI_MATKEY_METALLIC_FACTOR, 0);
  material.roughness = glossiness ? 1 - NumberOf(source, AI_MATKEY_GLOSSINESS_FACTOR, 0)
                                  : NumberOf(source, AI_MATKEY_ROUGHNESS_FACTOR, 1);
  material.gloss = 1;
  material.surface_texture = textures.Read(source, aiTextureType_UNKNOWN);
  material.alpha_cutoff = NumberOf(source, AI_MATKEY_GLTF_ALPHACUTOFF, material.alpha_cutoff);
  if (alpha_mode == "MASK") material.alpha = Material::Alpha::kMasked;
  if (alpha_mode == "BLEND") material.alpha = Material::Alpha::kBlended;
}

void ReadPhongMaterial(const aiMaterial& source, Material& material) {
  // Exporters write an arbitrary diffuse colour beside a texture.
  if (!material.colour_texture.empty()) material.colour = Rgb::Ones();
  const float exponent = NumberOf(source, AI_MATKEY_SHININESS, 0, 1e4F);
  material.metallic = NumberOf(source, AI_MATKEY_METALLIC_FACTOR, 0);
  material.roughness = std::pow(2 / (exponent + 2), 0.25F);  // The lobe of the same width.
  material.gloss =
      exponent > 0 ? std::min(1.0F, 2 * ColourOf(source, AI_MATKEY_COLOR_SPECULAR, 0).maxCoeff()) : 0;
  // Exporters disagree on whether 0 is clear or solid, and nobody means a surface that cannot be seen.
  if (material.opacity == 0) material.opacity = 1;
  if (material.opacity < 1) {
    material.alpha = Material::Alpha::kBlended;
  } else if (HasSeeThroughTexels(material.colour_texture)) {
    material.alpha = Material::Alpha::kMasked;
  }
}

}  // namespace

std::vector<Material> ImportMaterials(const aiScene& scene, const std::filesystem::path& model_file) {
  TextureReader textures(scene, model_file);
  std::vector<Material> materials(scene.mNumMaterials);
  for (unsigned i = 0; i < scene.mNumMaterials; ++i) {
    const aiMaterial& source = *scene.mMaterials[i];
    Material& material = materials[i];
    material.colour = ColourOf(source, AI_MATKEY_COLOR_DIFFUSE, 0.5F);
    material.opacity = NumberOf(source, AI_MATKEY_OPACITY, 1);
    material.emission = ColourOf(source, AI_MATKEY_COLOR_EMISSIVE, 0);
    material.colour_texture = textures.Read(source, aiTextureType_DIFFUSE);
    material.normal_texture = textures.Read(source, aiTextureType_NORMALS);
    material.emission_texture = textures.Read(source, aiTextureType_EMISSIVE);
    if (aiString mode; source.Get(AI_MATKEY_GLTF_ALPHAMODE, mode) == AI_SUCCESS) {
      ReadGltfMaterial(source, mode.C_Str(), textures, material);
    } else {
      ReadPhongMaterial(source, material);
    }
  }
  return materials;
}

}  // namespace gnomon::render
