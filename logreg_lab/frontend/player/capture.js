/** @file PNG and GIF export. Each capture rasterizes its own off-screen player, so a PNG does not wait for a GIF. */

import { appendElement, createElement } from "./dom.js";
import { dismissNotice, showNotice } from "./notice.js";
import { applyThemeVariables } from "./theme.js";

/** @import { Player } from "./player.js" */
/** @import { Theme } from "./theme.js" */
/** @import { CaptureKind } from "./types.js" */

// The size of `.lab-slide` in player.css, in pixels.
const SLIDE_WIDTH = 1280;
const SLIDE_HEIGHT = 720;
const PNG_SCALE = 2;
const GIF_FRAME_DURATION_MS = 80;
/** The server refuses a message of 25 MB. */
const MAX_GIF_UPLOAD_BYTES = 24e6;

/**
 * The GIF that each player is recording. A recording stops when its entry is replaced.
 * @type {WeakMap<Player, {runId: string | null}>}
 */
const activeRecordings = new WeakMap();

/**
 * Export the player's current frame or its whole run. A failure is shown as a notice.
 * @param {Player} player
 * @param {CaptureKind} kind
 * @param {Theme} theme
 */
export async function exportCapture(player, kind, theme) {
  try {
    if (kind === "gif") await exportGif(player, theme);
    else await exportPng(player, theme);
  } catch {
    showNotice("This browser could not take the picture. Try Firefox or Chrome.", theme);
  }
}

/**
 * Make the pixels that equal `previousPixels` transparent, which makes a PNG far smaller, and update `previousPixels`.
 * @param {Uint32Array} pixels
 * @param {Uint32Array} previousPixels
 */
export function clearUnchangedPixels(pixels, previousPixels) {
  for (let index = 0; index < pixels.length; index++) {
    if (pixels[index] === previousPixels[index]) pixels[index] = 0;
    else previousPixels[index] = pixels[index];
  }
}

/**
 * @param {Player} player
 * @param {Theme} theme
 */
async function exportPng(player, theme) {
  const { frame, timeline } = player.playback;
  const { canvas } = await withSlide(player, theme, (slide) => {
    slide.playback.show(frame);
    return rasterizeElement(slide.root, theme, PNG_SCALE);
  });
  createElement("a", { href: canvas.toDataURL(), download: `iteration-${timeline.iterations[frame]}.png` }).click();
}

/**
 * Record the frames and send them to the server, which encodes the GIF. A change of run or of page cancels this.
 * @param {Player} player
 * @param {Theme} theme
 */
async function exportGif(player, theme) {
  if (activeRecordings.get(player)?.runId === player.runId) return;
  const recording = { runId: player.runId };
  activeRecordings.set(player, recording);
  const isReplaced = () => activeRecordings.get(player) !== recording;
  const isCancelled = () => isReplaced() || player.runId !== recording.runId;
  dismissNotice();
  player.controls.pauseIfPlaying();
  try {
    const dataUrls = await withSlide(player, theme, (slide) => recordFrames(player, slide, theme, isCancelled));
    if (isReplaced()) return;
    if (isCancelled()) {
      const cause = player.runId ? "the settings changed" : "you left the page";
      showNotice(`The GIF was cancelled because ${cause}. Export it again.`, theme);
    } else if (dataUrls.reduce((sum, url) => sum + url.length, 0) > MAX_GIF_UPLOAD_BYTES) {
      showNotice("This animation is too large for a GIF. Export the web page.", theme);
    } else {
      player.sendEvent?.("gif", { data_urls: dataUrls, frame_duration_ms: GIF_FRAME_DURATION_MS });
    }
  } finally {
    if (!isReplaced()) {
      activeRecordings.delete(player);
      player.showStatus("");
    }
  }
}

/**
 * Return the frames of `slide` as PNG data URLs. Each has only the pixels that differ from the frame before it.
 * @param {Player} player The visible player, which shows the progress.
 * @param {Player} slide
 * @param {Theme} theme
 * @param {() => boolean} isCancelled
 */
async function recordFrames(player, slide, theme, isCancelled) {
  const { duration } = slide.playback.timeline;
  const intervalCount = Math.ceil((1000 * duration) / GIF_FRAME_DURATION_MS);
  const previousPixels = new Uint32Array(SLIDE_WIDTH * SLIDE_HEIGHT);
  const dataUrls = [];
  for (let index = 0; index <= intervalCount && !isCancelled(); index++) {
    player.showStatus(`Making the animation: ${Math.round((100 * index) / intervalCount)}%`);
    slide.playback.showTime(duration * (index / intervalCount));
    const context = await rasterizeElement(slide.root, theme, 1);
    const image = context.getImageData(0, 0, SLIDE_WIDTH, SLIDE_HEIGHT);
    clearUnchangedPixels(new Uint32Array(image.data.buffer), previousPixels);
    context.putImageData(image, 0, 0);
    dataUrls.push(context.canvas.toDataURL());
    await new Promise((resolve) => setTimeout(resolve)); // Yield to the event loop, so that the page stays usable.
  }
  return dataUrls;
}

/**
 * Call `callback` with a temporary off-screen copy of `player` that has the size of a slide.
 * @template Result
 * @param {Player} player
 * @param {Theme} theme
 * @param {(slide: Player) => Promise<Result>} callback
 */
async function withSlide(player, theme, callback) {
  const container = appendElement(document.body, "div", "lab-offscreen", { inert: true });
  const slide = player.createSlide(container);
  applyThemeVariables(slide.root, theme);
  try {
    await slide.loadCopyOf(player);
    return await callback(slide);
  } finally {
    slide.destroy();
    container.remove();
  }
}

/**
 * Draw `element` on a new canvas, by way of an SVG image that embeds it, and return the canvas's context.
 * @param {Element} element
 * @param {Theme} theme
 * @param {number} scale
 */
async function rasterizeElement(element, theme, scale) {
  const serializer = new XMLSerializer();
  const style = createElement("style", { textContent: theme.stylesheet });
  const svg =
    `<svg xmlns="http://www.w3.org/2000/svg" width="${SLIDE_WIDTH}" height="${SLIDE_HEIGHT}">` +
    `<foreignObject width="100%" height="100%">` +
    `${serializer.serializeToString(style)}${serializer.serializeToString(element)}` +
    "</foreignObject></svg>";
  const image = createElement("img", { src: `data:image/svg+xml,${encodeURIComponent(svg)}` });
  await image.decode();
  const canvas = createElement("canvas", { width: SLIDE_WIDTH * scale, height: SLIDE_HEIGHT * scale });
  const context = canvas.getContext("2d", { willReadFrequently: true });
  if (!context) throw new Error("The canvas has no 2D context.");
  context.drawImage(image, 0, 0, canvas.width, canvas.height);
  return context;
}
