import assert from "node:assert/strict";
import { afterEach, beforeEach, mock, test } from "node:test";

import { PositionReporter, REPORT_DELAY_MS } from "../../logreg_lab/frontend/player/position.js";

let events;
let reporter;

beforeEach(() => {
  mock.timers.enable({ apis: ["setTimeout"] });
  events = [];
  const sendEvent = (name, value) => events.push([name, value]);
  reporter = new PositionReporter(sendEvent, () => "run-1");
  reporter.reset(null);
});

afterEach(() => mock.timers.reset());

test("a burst of steps sends only the last", () => {
  for (const iteration of [1, 2, 3]) {
    reporter.schedule(iteration);
    mock.timers.tick(REPORT_DELAY_MS - 1);
  }
  mock.timers.tick(1);
  assert.deepEqual(events, [["position", { run: "run-1", iteration: 3 }]]);
});

test("flush sends without the delay", () => {
  reporter.schedule(5);
  reporter.flush();
  assert.deepEqual(events, [["position", { run: "run-1", iteration: 5 }]]);
});

test("the iteration that the URL already has is not sent", () => {
  reporter.reset(5);
  reporter.schedule(5);
  reporter.flush();
  assert.deepEqual(events, []);
});

test("typed text replaces a scheduled report", () => {
  reporter.schedule(5);
  reporter.sendText("abc");
  mock.timers.tick(REPORT_DELAY_MS);
  assert.deepEqual(events, [["at", "abc"]]);
});

test("a scheduled pause at iteration 0 counts as paused", () => {
  reporter.schedule(0);
  assert.equal(reporter.isPaused, true);
});
