import assert from "node:assert/strict";
import { beforeEach, describe, test } from "node:test";

import { Playback } from "../../logreg_lab/frontend/player/playback.js";
import { interpolate, Timeline } from "../../logreg_lab/frontend/player/timeline.js";

const TIMELINE = new Timeline([0, 1, 2, 4], [0, 1, 10, 100]);

describe("Timeline", () => {
  test("interpolate returns the end values outside the table", () => {
    assert.equal(interpolate(-1, [0, 1], [5, 7]), 5);
    assert.equal(interpolate(2, [0, 1], [5, 7]), 7);
  });

  test("a time between frames has a fractional position", () => {
    assert.equal(TIMELINE.getPositionAtTime(3), 2.5);
  });

  test("iterations and times convert both ways", () => {
    assert.equal(TIMELINE.getIterationAtTime(3), 55);
    assert.equal(TIMELINE.getTimeOfIteration(55), 3);
  });

  test("the last frame is only reached at the very end", () => {
    assert.equal(TIMELINE.roundToFrame(2.99), 2);
    assert.equal(TIMELINE.roundToFrame(3), 3);
  });
});

describe("Playback", () => {
  let playback;
  let scheduledCallback;
  let shownPosition;
  let clockMs;
  let isMotionReduced;

  function refreshScreen(count, intervalMs) {
    for (let index = 0; index < count && scheduledCallback; index++) {
      const callback = scheduledCallback;
      scheduledCallback = null;
      clockMs += intervalMs;
      callback(clockMs);
    }
  }

  beforeEach(() => {
    clockMs = 0;
    scheduledCallback = null;
    isMotionReduced = false;
    globalThis.requestAnimationFrame = (callback) => {
      scheduledCallback = callback;
    };
    globalThis.cancelAnimationFrame = () => {
      scheduledCallback = null;
    };
    globalThis.matchMedia = () => ({ matches: isMotionReduced });
    const onPositionChange = (position) => {
      shownPosition = position;
    };
    playback = new Playback({ onPositionChange, onPlayingChange() {} });
    playback.load(TIMELINE);
  });

  test("seekFrame stays inside the timeline", () => {
    playback.seekFrame(99);
    assert.equal(playback.frame, 3);
  });

  test("an iteration that is not a frame is pending, and the frame before it is shown", () => {
    playback.seekIteration(50);
    assert.equal(playback.targetIteration, 50);
    assert.equal(playback.frame, 2);
  });

  test("playing pauses at the last frame", () => {
    playback.play();
    refreshScreen(100, 100);
    assert.equal(shownPosition, 3);
    assert.equal(playback.isPlaying, false);
  });

  test("playing from the last frame restarts", () => {
    playback.seekEnd();
    playback.play();
    assert.equal(shownPosition, 0);
  });

  test("a stall advances the clock by no more than a tenth of a second", () => {
    playback.resumeFrom(1);
    refreshScreen(2, 60_000);
    assert.equal(playback.time, 1.1);
  });

  test("the speed multiplies the elapsed time", () => {
    playback.speed = 4;
    playback.resumeFrom(1);
    refreshScreen(2, 50);
    assert.equal(playback.time, 1.2);
  });

  test("reduced motion shows only whole frames", () => {
    isMotionReduced = true;
    playback.resumeFrom(1);
    refreshScreen(5, 100);
    assert.equal(shownPosition, 1);
  });
});
