#pragma once

#include <array>

#include "estimation/daylight/sky.h"

namespace gnomon {

/// Radiance over all directions, as coefficients of the first nine orthonormal spherical harmonics. They are
/// in the order 1, y, z, x, xy, yz, 3z² - 1, xz, x² - y², all with positive signs.
///
/// In the world's frame, radiance 1 above the horizon gives [0] = 1.772454, [2] = 1.534990 and the rest 0.
using Harmonics = std::array<Rgb, 9>;

/// The sky above the horizon and an even ground below it, in the world's frame. The sun is left out: it would
/// ring.
Harmonics AmbientHarmonics(const Rgb& sky_irradiance, const SkyShape& shape,
                           const Eigen::Vector3f& sun_in_world, const Rgb& ground_radiance);

/// The same light in other axes. The matrix is a rotation, or a reflection for left-handed axes.
Harmonics InOtherAxes(const Harmonics& harmonics, const Eigen::Matrix3f& target_from_source);

/// Coefficients of the bare polynomials 1, y, z, x, ..., whose sum at a unit normal is the irradiance there.
Harmonics IrradiancePolynomial(const Harmonics& harmonics);

Rgb IrradianceOn(const Harmonics& harmonics, const Eigen::Vector3f& normal);

}  // namespace gnomon
