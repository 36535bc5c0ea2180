// Draws the picture, and on it what the estimator takes it to show.

import {clamp, cross, direction, dot, step, unit} from "./geometry.js";

/**
 * @typedef {import("./geometry.js").Pixel} Pixel
 * @typedef {import("./geometry.js").Vector} Vector
 * @typedef {import("./tools.js").Draft} Draft
 * @typedef {CanvasRenderingContext2D} Pen
 * @typedef {{picture: HTMLImageElement, shadows: ?HTMLImageElement}} Pictures
 */

const BALL_ALBEDO = 0.5;
const BALL_RADIUS_M = 0.4;
const CHANNELS = /** @type {const} */ (["r", "g", "b"]);

/**
 * Gives a canvas the screen's own pixels, and returns its pen, scaled to `width` units across.
 * @type {(canvas: HTMLCanvasElement, width: number) => Pen}
 */
export function penFor(canvas, width) {
  canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
  canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
  const pen = /** @type {Pen} */ (canvas.getContext("2d"));
  pen.scale(canvas.width / width, canvas.width / width);
  return pen;
}

/**
 * The spacing of the grid's lines in metres.
 * @type {(height: number) => number}
 */
export const gridSpacing = (height) => (height < 5 ? 1 : height < 25 ? 5 : 20);

/** @type {(pen: Pen, points: Pixel[]) => void} */
function trace(pen, points) {
  pen.beginPath();
  for (const point of points) pen.lineTo(...point);
}

/**
 * With a dark edge, so that it shows on any ground.
 * @type {(pen: Pen, colour: string, width: number) => void}
 */
function outline(pen, colour, width) {
  for (const [strokeStyle, lineWidth] of [["#0009", 2 * width], [colour, width]]) {
    Object.assign(pen, {strokeStyle, lineWidth});
    pen.stroke();
  }
}

/** @type {(pen: Pen, draft: Draft, dot: number) => void} */
function drawGrid(pen, {camera}, dot) {
  const reach = 20;
  const nearest = 0.1;
  const spacing = gridSpacing(camera.pose.height);
  const [ahead, aside] =
      [0, 90].map((turn) => step([0, 0, 0], direction(camera.pose.heading + turn, 0), spacing));
  Object.assign(pen, {strokeStyle: "#ffffff70", lineWidth: dot});
  for (const [along, across] of [[ahead, aside], [aside, ahead]]) {
    for (let line = -reach; line <= reach; ++line) {
      const ends = [-reach, reach].map((far) => step(step([0, 0, 0], across, line), along, far));
      const [near, far] = ends.sort((a, b) => camera.depth(a) - camera.depth(b));
      if (camera.depth(far) < nearest) continue;
      const behind = Math.max(nearest - camera.depth(near), 0);
      const cut = behind && behind / (camera.depth(far) - camera.depth(near));
      trace(pen, [camera.project(step(near, step(far, near, -1), cut)), camera.project(far)]);
      pen.stroke();
    }
  }
}

/** @type {(pen: Pen, draft: Draft, centre: Vector, sun: Vector) => void} */
function drawBallShadow(pen, {camera, estimate}, centre, sun) {
  const shade = estimate.shadowEncoded;
  if (!shade || sun[2] < 0.03) return;
  const level = unit(cross(sun, [1e-6, 0, 1]));
  const rim = Array.from({length: 40}, (_, index) => {
    const turn = (index * Math.PI) / 20;
    const point = step(step(centre, level, BALL_RADIUS_M * Math.cos(turn)), cross(sun, level),
                       BALL_RADIUS_M * Math.sin(turn));
    return camera.project(step(point, sun, -point[2] / sun[2]));
  });
  trace(pen, rim);
  pen.fillStyle = `rgb(${CHANNELS.map((channel) => Math.round(255 * shade[channel]))})`;
  pen.globalCompositeOperation = "multiply";
  pen.fill();
  pen.globalCompositeOperation = "source-over";
}

/**
 * A matte ball under the sun, an even sky and the ground's light.
 * @type {(pen: Pen, draft: Draft) => void}
 */
function drawBall(pen, draft) {
  const {camera, estimate, view} = draft;
  const spot = camera.ground(draft.ball);
  const [sunLight, sky] = [estimate.sun?.irradiance, estimate.sky?.irradiance];
  if (!spot || !draft.sun || !sunLight || !sky) return;
  const centre = step(spot, [0, 0, 1], BALL_RADIUS_M);
  if (camera.depth(centre) < 2 * BALL_RADIUS_M) return;
  const sun = direction(draft.sun.azimuth, draft.sun.elevation);
  drawBallShadow(pen, draft, centre, sun);

  const side = 64;
  const toCamera = unit(step(camera.place, centre, -1));
  const down = unit(cross(camera.right, toCamera));
  const right = cross(toCamera, down);
  const image = new ImageData(side, side);
  for (let index = 0; index < side * side; ++index) {
    const [x, y] = [index % side, Math.floor(index / side)].map((place) => (2 * place + 1) / side - 1);
    const normal =
        step(step(step([0, 0, 0], right, x), down, y), toCamera, Math.sqrt(Math.max(1 - x * x - y * y, 0)));
    const skyShare = (1 + normal[2]) / 2;
    const levels = CHANNELS.map((channel) => {
      const irradiance = sunLight[channel] * Math.max(dot(normal, sun), 0) + sky[channel] * skyShare;
      const light =
          BALL_ALBEDO * (irradiance / Math.PI + (estimate.ground?.radiance[channel] ?? 0) * (1 - skyShare));
      const level = view.linear.findIndex((value) => value >= light);
      return level < 0 ? 255 : level;
    });
    image.data.set([...levels, 255 * clamp(((1 - Math.hypot(x, y)) * side) / 2, 0, 1)], 4 * index);
  }
  const sprite = Object.assign(document.createElement("canvas"), {width: side, height: side});
  sprite.getContext("2d")?.putImageData(image, 0, 0);
  const [x, y] = camera.project(centre);
  const radius = (camera.lens.fx * BALL_RADIUS_M) / camera.depth(centre);
  pen.drawImage(sprite, x - radius, y - radius, 2 * radius, 2 * radius);
}

/** @type {(canvas: HTMLCanvasElement, draft: Draft, pictures: Pictures, tool: string) => void} */
export function drawOverlay(canvas, draft, pictures, tool) {
  const {width, height} = draft.view.rig;
  canvas.style.setProperty("--shape", String(width / height));
  const pen = penFor(canvas, width);
  const dot = width / canvas.clientWidth;
  /** @type {(pixel: Pixel) => void} */
  const drawHandle = ([x, y]) => {
    pen.beginPath();
    pen.arc(clamp(x, 0, width), clamp(y, 0, height), 11 * dot, 0, 2 * Math.PI);
    outline(pen, "#ffd21f", 2 * dot);
  };

  pen.drawImage(pictures.picture, 0, 0, width, height);
  pen.globalAlpha = 0.5;
  if (pictures.shadows && tool === "aim") pen.drawImage(pictures.shadows, 0, 0, width, height);
  pen.drawImage(draft.mask, 0, 0, width, height);
  pen.globalAlpha = 1;
  drawGrid(pen, draft, dot);
  drawBall(pen, draft);

  const {camera, card, pole} = draft;
  trace(pen, [[0, camera.horizon(0)], [width, camera.horizon(width)]]);
  outline(pen, "#ffd21f", 1.5 * dot);
  if (tool === "horizon")
    for (const x of [0.15 * width, 0.85 * width]) drawHandle([x, camera.horizon(x)]);
  if (card) {
    pen.beginPath();
    pen.rect(card.x, card.y, card.width, card.height);
    outline(pen, "#5cff8a", 1.5 * dot);
  }
  if (pole && (tool === "scale" || tool === "sun")) {
    trace(pen, [pole.foot, pole.tip]);
    outline(pen, "#222", 2 * dot);
    trace(pen, [pole.foot, pole.top]);
    outline(pen, "#fff", 2 * dot);
    for (const handle of [pole.foot, tool === "scale" ? pole.top : pole.tip]) drawHandle(handle);
  }
}
