// What the server sends, and the camera's geometry. The world is east, north, up; the camera is x right, y
// down, z forward. Pixels are those of the rig's picture.

/**
 * @typedef {[number, number, number]} Vector
 * @typedef {[number, number]} Pixel
 * @typedef {{r: number, g: number, b: number}} Rgb
 * @typedef {{heading: number, pitch: number, roll: number, height: number}} Pose
 * @typedef {{fx: number, fy: number, cx: number, cy: number}} Lens
 * @typedef {{x: number, y: number, width: number, height: number}} Box
 * @typedef {{azimuth: number, elevation: number}} Angles
 * @typedef {{latitude: number, longitude: number}} Place
 *
 * @typedef {object} Estimate  The JSON of gnomon.v1.Estimate.
 * @property {string} status
 * @property {string} [time]
 * @property {Partial<Pose>} [pose]
 * @property {Partial<Angles> & {irradiance?: Rgb}} [sun]
 * @property {{irradiance: Rgb}} [sky]
 * @property {{radiance: Rgb}} [ground]
 * @property {Rgb} [shadowEncoded]
 * @property {{kind: string, sentence: string}[]} [warnings]
 *
 * @typedef {object} Rig  The JSON of gnomon.v1.Rig.
 * @property {number} width
 * @property {number} height
 * @property {Lens} [intrinsics]
 * @property {Place} [site]
 * @property {Partial<Pose>} pose
 * @property {Box & {albedo: Rgb}} [referencePatch]
 *
 * @typedef {object} View  One frame. Its pictures are data: addresses.
 * @property {Rig} rig
 * @property {string} picture
 * @property {?string} shadows
 * @property {?string} ignore
 * @property {number[]} linear  The light of each pixel value.
 * @property {{name: string, state: string, text: string}[]} checks
 *
 * @typedef {object} State
 * @property {string} rigFile
 * @property {boolean} isFollowed  The frames' source takes up that file.
 * @property {string} [source]
 * @property {string} [problem]
 * @property {Estimate} [estimate]
 * @property {View} [view]
 *
 * @typedef {object} Edits  What is not saved yet. Null takes a key out of the rig.
 * @property {Place} [place]
 * @property {?number} [heading]
 * @property {?number} [pitch]
 * @property {?number} [roll]
 * @property {?number} [height]
 * @property {number} [fieldOfView]  Of the lens that the horizon was dragged with.
 * @property {?Angles} [sun]
 * @property {?(Box & {albedo: number})} [card]
 * @property {string} [ignore]  A picture that is opaque where it is painted.
 */

export const RADIANS = Math.PI / 180;

/** @type {(a: Vector, b: Vector) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** @type {(a: Vector, b: Vector) => Vector} */
export const cross =
    (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];

/**
 * `a` plus `times` `b`.
 * @type {(a: Vector, b: Vector, times: number) => Vector}
 */
export const step = (a, b, times) => [a[0] + times * b[0], a[1] + times * b[1], a[2] + times * b[2]];

/** @type {(a: Vector) => Vector} */
export const unit = (a) => step([0, 0, 0], a, 1 / Math.hypot(...a));

/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/** @type {(azimuth: number, elevation: number) => Vector} */
export function direction(azimuth, elevation) {
  const level = Math.cos(elevation * RADIANS);
  return [
    Math.sin(azimuth * RADIANS) * level, Math.cos(azimuth * RADIANS) * level, Math.sin(elevation * RADIANS)
  ];
}

export class Camera {
  /**
   * @param {Lens} lens
   * @param {Pose} pose
   */
  constructor(lens, pose) {
    this.lens = lens;
    this.pose = pose;
    /** @type {Vector} */
    this.place = [0, 0, pose.height];
    this.forward = direction(pose.heading, pose.pitch);
    const level = direction(pose.heading + 90, 0);
    this.right = unit(step(level, cross(this.forward, level), Math.tan(pose.roll * RADIANS)));
    if (Math.abs(pose.roll) > 90) this.right = step([0, 0, 0], this.right, -1);
    this.down = cross(this.forward, this.right);
  }

  /** @type {(point: Vector) => number} */
  depth = (point) => dot(step(point, this.place, -1), this.forward);

  /** @type {(point: Vector) => Pixel} */
  project(point) {
    const offset = step(point, this.place, -1);
    const depth = Math.max(this.depth(point), 1e-3);
    const {fx, fy, cx, cy} = this.lens;
    return [cx + (fx * dot(offset, this.right)) / depth, cy + (fy * dot(offset, this.down)) / depth];
  }

  /**
   * In the camera's frame.
   * @type {(pixel: Pixel) => Vector}
   */
  unproject = ([x, y]) => [(x - this.lens.cx) / this.lens.fx, (y - this.lens.cy) / this.lens.fy, 1];

  /** @type {(pixel: Pixel) => Vector} */
  ray(pixel) {
    const [x, y] = this.unproject(pixel);
    return unit(step(step(this.forward, this.right, x), this.down, y));
  }

  /**
   * Null at and above the horizon.
   * @type {(pixel: Pixel) => ?Vector}
   */
  ground(pixel) {
    const ray = this.ray(pixel);
    return ray[2] < -0.005 ? step(this.place, ray, -this.pose.height / ray[2]) : null;
  }

  /**
   * The horizon's row in a column.
   * @type {(x: number) => number}
   */
  horizon(x) {
    const [across] = this.unproject([x, 0]);
    return this.lens.cy - (this.lens.fy * (this.forward[2] + across * this.right[2])) / this.down[2];
  }

  /**
   * The tilt that puts the horizon through two pixels.
   * @type {(left: Pixel, right: Pixel) => {pitch: number, roll: number}}
   */
  tiltFor(left, right) {
    const up = unit(cross(this.unproject(right), this.unproject(left)));
    return {pitch: Math.asin(up[2]) / RADIANS, roll: Math.atan2(-up[0], -up[1]) / RADIANS};
  }

  /**
   * How high above `foot` the ray of a pixel passes.
   * @type {(foot: Vector, pixel: Pixel) => number}
   */
  heightAbove(foot, pixel) {
    const [x, y, z] = this.ray(pixel);
    return this.pose.height + (z * (foot[0] * x + foot[1] * y)) / (x * x + y * y);
  }
}
