// The light over the last minutes, with its error bars as a band.

import {penFor} from "./overlay.js";

/**
 * @typedef {[number, number]} Reading  A value, and the factor by which it is uncertain.
 * @typedef {{ago: number, shadow?: Reading, strength?: Reading}} Point  `ago` is in seconds.
 */

/** @type {(reading: Reading | undefined) => string} */
export function readingText(reading) {
  if (!reading) return "not known";
  const [value, low, high] =
      [1, 1 / reading[1], reading[1]].map((factor) => (reading[0] * factor).toFixed(2));
  return `${value} (${low} to ${high})`;
}

/** @type {(canvas: HTMLCanvasElement, points: Point[], key: "shadow" | "strength") => void} */
export function drawChart(canvas, points, key) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  const pen = penFor(canvas, width);
  const minutes = Math.max(Math.ceil((points[0]?.ago ?? 0) / 60), 1);
  const tops = points.map((point) => (point[key]?.[0] ?? 0) * Math.min(point[key]?.[1] ?? 1, 2));
  const top = Math.ceil(12.5 * Math.max(...tops, 0.01)) / 10;
  /** @type {(ago: number) => number} */
  const column = (ago) => Math.round(width * (1 - ago / (60 * minutes)));
  /** @type {(value: number) => number} */
  const row = (value) => height * (1 - value / top);

  points.forEach((point, index) => {
    const reading = point[key];
    if (!reading) return;
    const [value, factor] = reading;
    const left = column(point.ago);
    const span = column(points[index + 1]?.ago ?? 0) - left;
    pen.fillStyle = "#c3d7f5";
    pen.fillRect(left, row(value * factor), span, row(value / factor) - row(value * factor));
    pen.fillStyle = "#17478c";
    pen.fillRect(left, row(value) - 1, span, 2);
  });
  Object.assign(pen, {fillStyle: "#555", font: "11px sans-serif"});
  pen.fillText(top.toFixed(1), 3, 12);
  pen.fillText(`0, ${minutes} min ago`, 3, height - 3);
}
