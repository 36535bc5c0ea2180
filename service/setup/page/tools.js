// What dragging on the picture does, with each tool.

import {Camera, clamp, direction, RADIANS, step} from "./geometry.js";

/**
 * @typedef {import("./geometry.js").Pixel} Pixel
 * @typedef {import("./geometry.js").Vector} Vector
 * @typedef {(pixel: Pixel) => void} Drag  Is given each position, from the first.
 */

/** What is assumed until the pose is known. */
const USUAL_POSE = {
  heading: 0,
  pitch: -15,
  roll: 0,
  height: 3
};

/** The frame that is shown, with the user's changes on top. */
export class Draft {
  /**
   * @param {import("./geometry.js").View} view
   * @param {import("./geometry.js").Estimate} estimate
   */
  constructor(view, estimate) {
    this.view = view;
    this.estimate = estimate;
    /** @type {import("./geometry.js").Edits} */
    this.edits = {};
    /** @type {Pixel} */
    this.ball = [0.7 * view.rig.width, 0.8 * view.rig.height];
    /** @type {Pixel} */
    this.foot = [0.45 * view.rig.width, 0.8 * view.rig.height];
    /** The pole's height in metres, the card's albedo, and the brush's width in pixels. */
    this.settings = {pole: 1.7, albedo: 0.18, brush: 30, erases: false};
    this.mask = document.createElement("canvas");
    this.isPainted = false;
  }

  get camera() {
    const {width, height, intrinsics} = this.view.rig;
    const pose = {...USUAL_POSE, ...this.estimate.pose};
    for (const key of /** @type {const} */ (["heading", "pitch", "roll", "height"]))
      pose[key] = this.edits[key] ?? pose[key];
    return new Camera(intrinsics ?? {fx: width, fy: width, cx: (width - 1) / 2, cy: (height - 1) / 2}, pose);
  }

  get sun() {
    const {azimuth, elevation} = this.edits.sun ?? this.estimate.sun ?? {};
    return azimuth === undefined || elevation === undefined ? null : {azimuth, elevation};
  }

  get card() {
    return this.edits.card === undefined ? this.view.rig.referencePatch : this.edits.card;
  }

  /** The pole's foot, top and shadow's tip in the picture. Null if it does not stand on the ground. */
  get pole() {
    const camera = this.camera;
    const foot = camera.ground(this.foot);
    if (!foot) return null;
    const top = step(foot, [0, 0, 1], this.settings.pole);
    const {azimuth, elevation} = this.sun ?? {azimuth: camera.pose.heading - 90, elevation: 45};
    const sun = direction(azimuth, Math.max(elevation, 5));
    return {foot: this.foot, top: camera.project(top), tip: camera.project(step(top, sun, -top[2] / sun[2]))};
  }
}

/** @type {(a: Pixel, b: Pixel) => number} */
const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/**
 * Moves the pole, unless the drag starts nearer to its other handle.
 * @type {(draft: Draft, start: Pixel, handle: "top" | "tip", move: (foot: Vector, pixel: Pixel) => void) =>
 *     Drag}
 */
function dragPole(draft, start, handle, move) {
  const pole = draft.pole;
  const camera = draft.camera;
  const foot = camera.ground(draft.foot);
  if (pole && foot && distance(start, pole[handle]) < distance(start, pole.foot))
    return (pixel) => move(foot, pixel);
  return (pixel) => {
    if (camera.ground(pixel)) draft.foot = pixel;
  };
}

/** @type {Record<string, (draft: Draft, start: Pixel) => Drag>} */
export const TOOLS = {
  aim: (draft) => (pixel) => {
    if (draft.camera.ground(pixel)) draft.ball = pixel;
  },

  place: () => () => {},

  // By the drag's length, since the horizon may lie outside the picture.
  horizon(draft, start) {
    const camera = draft.camera;
    const {width} = draft.view.rig;
    const [left, right] = [0.15 * width, 0.85 * width];
    return ([, y]) => {
      if (y === start[1]) return;
      const shift = y - start[1];
      draft.edits.fieldOfView = (2 * Math.atan(width / (2 * camera.lens.fx))) / RADIANS;
      Object.assign(draft.edits,
                    camera.tiltFor([left, camera.horizon(left) + (start[0] < (2 * width) / 3 ? shift : 0)],
                                   [right, camera.horizon(right) + (start[0] > width / 3 ? shift : 0)]));
    };
  },

  scale(draft, start) {
    const camera = draft.camera;
    return dragPole(draft, start, "top", (foot, pixel) => {
      const height = camera.heightAbove(foot, pixel);
      if (height > 0)
        draft.edits.height = clamp((camera.pose.height * draft.settings.pole) / height, 0.1, 1000);
    });
  },

  // Where place and time give the sun, its shadow gives the camera's heading.
  sun(draft, start) {
    const {camera, sun} = draft;
    const hasAlmanac = (draft.view.rig.site ?? draft.edits.place) && draft.estimate.time;
    return dragPole(draft, start, "tip", (foot, pixel) => {
      const tip = camera.ground(pixel);
      if (!tip) return;
      const [east, north] = step(foot, tip, -1);
      const azimuth = Math.atan2(east, north) / RADIANS;
      if (!hasAlmanac) {
        draft.edits.sun = {
          azimuth: (azimuth + 360) % 360,
          elevation: Math.atan2(draft.settings.pole, Math.hypot(east, north)) / RADIANS
        };
      } else if (sun && draft.view.rig.site) {
        draft.edits.heading = (camera.pose.heading + sun.azimuth - azimuth + 720) % 360;
      }
    });
  },

  card: (draft, start) => (pixel) => {
    const [x, y] = [0, 1].map((axis) => Math.round(Math.min(start[axis], pixel[axis])));
    const [width, height] = [0, 1].map((axis) => Math.floor(Math.abs(start[axis] - pixel[axis])));
    if (width > 0 && height > 0) draft.edits.card = {x, y, width, height, albedo: draft.settings.albedo};
  },

  ignore(draft, start) {
    const pen = /** @type {CanvasRenderingContext2D} */ (draft.mask.getContext("2d"));
    const scale = draft.mask.width / draft.view.rig.width;
    let last = start;
    return (pixel) => {
      pen.globalCompositeOperation = draft.settings.erases ? "destination-out" : "source-over";
      Object.assign(pen, {strokeStyle: "#ff3c50", lineCap: "round", lineWidth: draft.settings.brush * scale});
      pen.beginPath();
      pen.moveTo(last[0] * scale, last[1] * scale);
      pen.lineTo(pixel[0] * scale + 0.01, pixel[1] * scale);
      pen.stroke();
      last = pixel;
      draft.isPainted = true;
    };
  },
};
