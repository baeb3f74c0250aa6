import assert from "node:assert/strict";
import { test } from "node:test";

import { findStopAfterKey, formatSettingText } from "../../logreg_lab/frontend/player/setting_slider.js";

test("an arrow key moves from a stop to its neighbor", () => {
  assert.deepEqual([findStopAfterKey(4, 4.3), findStopAfterKey(4, 3.7)], [5, 3]);
});

test("an arrow key moves from a typed value to the nearest stop in its direction", () => {
  assert.deepEqual([findStopAfterKey(4.9, 5.2), findStopAfterKey(4.9, 4.6)], [5, 4]);
});

test("the End key moves to the last stop", () => {
  assert.equal(findStopAfterKey(4.5, 30), 30);
});

for (const [name, text, format, expected] of [
  ["an integer has thousands separators", "2260", { is_integer: true, suffix: "" }, "2,260"],
  ["a real number has no separators", "1000", { is_integer: false, suffix: "" }, "1000"],
  ["a percentage has its sign", "12.5", { is_integer: false, suffix: "%" }, "12.5%"],
  ["invalid text is shown as typed", "many", { is_integer: true, suffix: "%" }, "many"],
]) {
  test(name, () => assert.equal(formatSettingText(text, format), expected));
}
