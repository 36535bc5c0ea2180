// Keeps the page up to date, and connects its controls. Text from the server is only ever set as text.

import {drawChart, readingText} from "./chart.js";
import {clamp} from "./geometry.js";
import {drawOverlay, gridSpacing} from "./overlay.js";
import {Draft, TOOLS} from "./tools.js";

/**
 * @typedef {import("./geometry.js").State} State
 * @typedef {import("./geometry.js").View} View
 */

const STATE_INTERVAL_MS = 150;
const HISTORY_INTERVAL_MS = 1000;
const TAKE_UP_TIMEOUT_MS = 20000;

/** @type {(id: string) => HTMLInputElement} */
const control = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));
/** @type {(id: string) => HTMLCanvasElement} */
const canvas = (id) => /** @type {HTMLCanvasElement} */ (document.getElementById(id));
/** @type {(id: string, text: string) => void} */
function say(id, text) {
  if (control(id).textContent !== text) control(id).textContent = text;
}

/** @type {?Draft} */
let draft = null;
/** @type {?import("./overlay.js").Pictures} */
let pictures = null;
/** @type {?State} */
let latest = null;
/** @type {?import("./tools.js").Drag} */
let drag = null;
/**
 * A saved rig that the source has yet to take up.
 * @type {?{rig: string, sentence: string, until: number}}
 */
let awaited = null;
let tool = "aim";

/**
 * Returns the answer's text, or throws it.
 * @param {string} path
 * @param {string} [body]
 * @returns {Promise<string>}
 */
async function call(path, body) {
  const answer = await fetch(path, body === undefined ? {} : {method: "POST", body}).catch(() => {
    throw new Error("The page has lost its connection. Is gnomon setup still running?");
  });
  const text = await answer.text();
  if (!answer.ok) throw new Error(text);
  return text;
}

/** @type {(error: unknown) => string} */
const sentenceOf = (error) => (error instanceof Error ? error.message : String(error));

/** @type {(src: ?string) => Promise<?HTMLImageElement>} */
async function load(src) {
  if (!src) return null;
  const image = Object.assign(new Image(), {src});
  await image.decode();
  return image;
}

/**
 * What the rig file decides of a view; a solved lens changes by itself.
 * @type {(view: View) => string}
 */
const statedIn = (view) => JSON.stringify([{...view.rig, intrinsics: null}, view.ignore]);

function redraw() {
  const hasEdits = draft !== null && (draft.isPainted || Object.keys(draft.edits).length > 0);
  control("save").disabled = control("discard").disabled = !hasEdits;
  if (!draft || !pictures) return;
  drawOverlay(canvas("picture"), draft, pictures, tool);
  const {heading, pitch, roll, height} = draft.camera.pose;
  const isGuess = (draft.edits.pitch ?? draft.estimate.pose?.pitch) === undefined;
  say("pose",
      `${isGuess ? "Only a guess: " : ""}Heading ${heading.toFixed(0)}°, pitch ${pitch.toFixed(1)}°, ` +
          `roll ${roll.toFixed(1)}°, height ${height.toFixed(2)} m, grid ${gridSpacing(height)} m`);
}

/** Drops the changes, and shows the rig as the source has it. */
async function discard() {
  if (!draft || !pictures) return;
  Object.assign(draft, {edits: {}, isPainted: false});
  const {site, referencePatch} = draft.view.rig;
  control("latitude").value = String(site?.latitude ?? "");
  control("longitude").value = String(site?.longitude ?? "");
  if (referencePatch) control("albedo").value = String(Math.round(1000 * referencePatch.albedo.g) / 10);
  Object.assign(draft.mask, {width: pictures.picture.width, height: pictures.picture.height});
  const ignored = await load(draft.view.ignore);
  if (ignored) draft.mask.getContext("2d")?.drawImage(ignored, 0, 0);
  redraw();
}

/** @type {(id: string, items: {name?: string, state?: string, text: string}[]) => void} */
function list(id, items) {
  const shown = JSON.stringify(items);
  if (control(id).dataset.shown === shown) return;
  control(id).dataset.shown = shown;
  control(id).replaceChildren(...items.map(({name, state, text}) => {
    const item = Object.assign(document.createElement("li"), {className: state ?? ""});
    item.append(Object.assign(document.createElement("b"), {textContent: name ? `${name}: ` : ""}), text);
    return item;
  }));
}

async function followState() {
  /** @type {State} */
  const state = JSON.parse(await call("state"));
  const {view, estimate} = (latest = state);
  const warnings = estimate?.warnings ?? [];
  const isHeld = warnings.some(({kind}) => kind === "LIGHT_HELD");
  const fault = estimate?.status === "STALE" ? warnings[0]?.sentence : null;
  say("problem", state.problem ?? fault ?? (draft || view ? "" : "Waiting for the first picture."));
  say("source", state.source ?? "");
  say("status", `${estimate?.status ?? ""}${isHeld ? ", held" : ""}`);
  control("release").disabled = !isHeld;
  if (!view || !estimate) return;
  list("checks", view.checks);
  list("warnings",
       warnings.filter(({sentence}) => !view.checks.some(({text}) => text.includes(sentence)))
           .map(({sentence}) => ({text: sentence})));

  if (!pictures || !(control("freeze").checked || drag)) {
    const [picture, shadows] = await Promise.all([load(view.picture), load(view.shadows)]);
    if (picture) pictures = {picture, shadows};
  }
  const isChanged = !draft || statedIn(draft.view) !== statedIn(view);
  draft = Object.assign(draft ?? new Draft(view, estimate), {view, estimate});
  if (awaited && (statedIn(view) !== awaited.rig || Date.now() > awaited.until)) {
    const advice =
        "The rig in use has not changed. See that the daemon reads this file, and look at its log.";
    say("saved", `${awaited.sentence} ${statedIn(view) !== awaited.rig ? "It is in use." : advice}`);
    awaited = null;
    await discard();
  } else if (isChanged && control("save").disabled) {
    await discard();
  }
  redraw();
}

async function followHistory() {
  /** @type {import("./chart.js").Point[]} */
  const points = JSON.parse(await call("history"));
  const last = points[points.length - 1];
  say("shadow-text", `Shade over sunlit ground: ${readingText(last?.shadow)}`);
  say("strength-text", `Light on level ground: ${readingText(last?.strength)}`);
  drawChart(canvas("shadow-chart"), points, "shadow");
  drawChart(canvas("strength-chart"), points, "strength");
}

/** @type {(work: () => Promise<void>, pause: number) => Promise<void>} */
async function repeat(work, pause) {
  for (;;) {
    if (!document.hidden) await work().catch((error) => say("problem", sentenceOf(error)));
    await new Promise((resume) => setTimeout(resume, pause));
  }
}

async function save() {
  if (!draft) return;
  try {
    const rig = statedIn(draft.view);
    const ignore = draft.isPainted ? draft.mask.toDataURL() : undefined;
    const sentence = await call("save", JSON.stringify({...draft.edits, ignore}));
    if (latest?.isFollowed) awaited = {rig, sentence, until: Date.now() + TAKE_UP_TIMEOUT_MS};
    say("saved",
        latest?.isFollowed ? sentence : `${sentence} This source does not read it: give it with --rig.`);
  } catch (error) {
    say("saved", `Not saved: ${sentenceOf(error)}`);
  }
}

/** @type {(name: string) => void} */
function choose(name) {
  tool = name;
  document.querySelectorAll("[data-tool]")
      .forEach((button) =>
                   button.setAttribute("aria-pressed", String(button.getAttribute("data-tool") === name)));
  document.querySelectorAll("[data-panel]")
      .forEach((panel) => panel.toggleAttribute("hidden", panel.getAttribute("data-panel") !== name));
  canvas("picture").classList.toggle("scrolls", name === "aim" || name === "place");
  redraw();
}

/**
 * Runs `change` on an event, once there is a frame.
 * @type {(id: string, event: string, change: (draft: Draft) => void) => void}
 */
function on(id, event, change) {
  control(id).addEventListener(event, () => {
    if (draft) change(draft);
    redraw();
  });
}

/** @type {(draft: Draft) => void} */
function takePlace({edits}) {
  const [latitude, longitude] = ["latitude", "longitude"].map((id) => control(id).valueAsNumber);
  if (Number.isNaN(latitude + longitude))
    delete edits.place;
  else
    edits.place = {latitude, longitude};
}

function connectPicture() {
  const picture = canvas("picture");
  /** @type {(event: PointerEvent) => void} */
  const follow = (event) => {
    if (!draft) return;
    const {width, height} = draft.view.rig;
    const scale = width / picture.clientWidth;
    /** @type {import("./geometry.js").Pixel} */
    const pixel = [clamp(event.offsetX * scale, 0, width - 1), clamp(event.offsetY * scale, 0, height - 1)];
    if (event.type === "pointerdown") {
      picture.setPointerCapture(event.pointerId);
      Object.assign(draft.settings, {
        brush: control("brush").valueAsNumber * scale,
        erases: control("erase").checked,
        albedo: control("albedo").valueAsNumber / 100
      });
      drag = TOOLS[tool](draft, pixel);
    }
    if (!drag) return;
    drag(pixel);
    redraw();
  };
  picture.addEventListener("pointerdown", follow);
  picture.addEventListener("pointermove", follow);
  picture.addEventListener("lostpointercapture", () => (drag = null));
}

function connectTools() {
  document.querySelectorAll("[data-tool]")
      .forEach((button) =>
                   button.addEventListener("click", () => choose(button.getAttribute("data-tool") ?? "aim")));
  on("latitude", "input", takePlace);
  on("longitude", "input", takePlace);
  on("locate", "click", (draft) => navigator.geolocation.getCurrentPosition(({coords}) => {
    control("latitude").value = coords.latitude.toFixed(5);
    control("longitude").value = coords.longitude.toFixed(5);
    takePlace(draft);
    redraw();
  }, (error) => say("saved", `This device gives no place (${error.message}). Type it instead.`), {
    timeout: 20000
  }));
  on("pole", "input",
     ({settings}) => (settings.pole = clamp(control("pole").valueAsNumber || 1.7, 0.1, 100)));
  on("albedo", "input", ({card, edits}) => {
    if (card) edits.card = {...card, albedo: control("albedo").valueAsNumber / 100};
  });
  on("free-horizon", "click",
     ({edits}) => Object.assign(edits, {pitch: null, roll: null, fieldOfView: undefined}));
  on("free-scale", "click", ({edits}) => (edits.height = null));
  on("free-sun", "click", ({edits}) => (edits.heading = edits.sun = null));
  on("free-card", "click", ({edits}) => (edits.card = null));
  on("free-ignore", "click", (draft) => {
    draft.mask.getContext("2d")?.clearRect(0, 0, draft.mask.width, draft.mask.height);
    draft.isPainted = true;
  });
  on("save", "click", save);
  on("discard", "click", discard);
}

function connectLight() {
  for (const name of ["hold", "release", "reset"]) {
    control(name).addEventListener("click", () => {
      if (name === "reset" &&
          !confirm("Forget the learned scene? Every client is without light until it is learned anew."))
        return;
      call(name, "").then(() => say("controlled", name === "reset" ? "The scene is being learned anew." : ""),
                          (error) => say("controlled", sentenceOf(error)));
    });
  }
}

connectPicture();
connectTools();
connectLight();
choose(tool);
repeat(followState, STATE_INTERVAL_MS);
repeat(followHistory, HISTORY_INTERVAL_MS);
