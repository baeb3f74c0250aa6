import assert from "node:assert/strict";
import { test } from "node:test";

import { formatFormulaList } from "../../logreg_lab/frontend/player/formulas.js";
import { selectLegendEntries } from "../../logreg_lab/frontend/player/legend.js";
import { computePaddingLengths, formatLeadingTerm } from "../../logreg_lab/frontend/player/model_equation.js";
import { parseIteration } from "../../logreg_lab/frontend/player/readout.js";

const UNPENALIZED = { l1: false, l2: false, rule: [] };

function getLegendLabels(traces) {
  return selectLegendEntries(traces).map(([label]) => label);
}

for (const [text, value, isWholeNumber] of [
  [" 1,000 ", 1000, true],
  ["1 000 000", 1e6, true],
  ["1,5", NaN, false],
  ["2.5", 2.5, false],
  ["1e3", 1000, false],
  ["", NaN, false],
]) {
  test(`parseIteration reads "${text}" as ${value}`, () => {
    assert.deepEqual(parseIteration(text), { value, isWholeNumber });
  });
}

test("the first term of a sum has no plus sign", () => {
  assert.equal(formatLeadingTerm("+ 2.5"), "2.5");
});

test("the first term of a sum keeps its minus sign", () => {
  assert.equal(formatLeadingTerm("− 2.5"), "−2.5");
});

test("padding makes every frame's equation as long as the longest", () => {
  assert.deepEqual(computePaddingLengths([["1", "1.2345", "1.2"]]), [3, 0, 3]);
});

test("unpenalized formulas do not mention λ", () => {
  assert.doesNotMatch(formatFormulaList(UNPENALIZED), /λ/);
});

test("an L2 penalty appears in the cost", () => {
  assert.match(formatFormulaList({ ...UNPENALIZED, l2: true }), /Σ w²/);
});

test("an L1 penalty appears in the cost", () => {
  assert.match(formatFormulaList({ ...UNPENALIZED, l1: true }), /Σ \|w\|/);
});

test("an optimizer's formula replaces the plain update", () => {
  const html = formatFormulaList({ ...UNPENALIZED, rule: ["θ := θ − v"] });
  assert.match(html, /<dt>Each step<\/dt><dd>θ := θ − v<\/dd>/);
  assert.doesNotMatch(html, /w := w/);
});

test("the legend lists markers before lines", () => {
  const line = { name: "line", line: {} };
  const marker = { name: "marker", marker: {} };
  assert.deepEqual(getLegendLabels([line, marker]), ["marker", "line"]);
});

test("the legend is ordered by legendrank", () => {
  assert.deepEqual(getLegendLabels([{ name: "second" }, { name: "first", legendrank: 1 }]), ["first", "second"]);
});

test("traces with the same meta share a legend entry", () => {
  const traces = ["curve", "boundary"].map((name) => ({ name, meta: "the model" }));
  assert.deepEqual(getLegendLabels(traces), ["the model"]);
});

test("an unnamed trace has no legend entry", () => {
  assert.deepEqual(getLegendLabels([{ name: "" }]), []);
});
