/** @file The formulas of the model, the cost and the update rule, as HTML. They contain no text from users. */

/** @import { MathSpec } from "./types.js" */

/**
 * @param {string} numerator
 * @param {string} denominator
 */
function formatFraction(numerator, denominator) {
  return `<span class="lab-fraction"><span>${numerator}</span><span>${denominator}</span></span>`;
}

const MEAN = `${formatFraction("1", "m")} Σ`;
const DJ_DW = formatFraction("∂J", "∂w");
const DJ_DB = formatFraction("∂J", "∂b");

/** @param {MathSpec} spec */
function formatCost({ l1, l2 }) {
  let cost = `J = −${MEAN} [ y log f + (1 − y) log(1 − f) ]`;
  if (l2) cost += ` + ${formatFraction("λ", "2m")} Σ w²`;
  if (l1) cost += ` + ${formatFraction("λ", "m")} Σ |w|`;
  return cost;
}

/** @param {MathSpec} spec */
function formatUpdateLines({ l2, rule }) {
  let weightGradient = `${DJ_DW} = ${MEAN} (f − y) x`;
  if (l2) weightGradient += ` + ${formatFraction("λ", "m")} w`;
  const biasGradient = `${DJ_DB} = ${MEAN} (f − y)`;
  if (rule.length) return [...rule, `θ is w and b, and ∇J holds ${weightGradient}`, `and ${biasGradient}`];
  return [`w := w − α ${DJ_DW}, where ${weightGradient}`, `b := b − α ${DJ_DB}, where ${biasGradient}`];
}

/**
 * Return the content of a description list with one entry per formula.
 * @param {MathSpec} spec
 */
export function formatFormulaList(spec) {
  const entries = [
    ["Prediction", `f = g(w·x + b), with g(z) = ${formatFraction("1", "1 + e<sup>−z</sup>")}`],
    ["Cost", formatCost(spec)],
    ...formatUpdateLines(spec).map((line, index) => [index === 0 ? "Each step" : "", line]),
  ];
  if (spec.l1) {
    entries.push([
      "L1 part",
      "is left out of the gradient. Instead each step pulls every w towards 0, and stops there",
    ]);
  }
  return entries.map(([name, formula]) => `<dt>${name}</dt><dd>${formula}</dd>`).join("");
}
