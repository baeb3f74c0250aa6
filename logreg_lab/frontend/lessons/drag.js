/** @file Lets the user move sliders by dragging in a chart. */

import { getAxisValue } from "../player/axes.js";
import { getPointerFractions } from "../player/plotly_compat.js";

/** @import { Chart } from "../player/chart.js" */
/** @import { Slider } from "./slider.js" */

/**
 * Make the sliders follow the pointer's coordinates while it is pressed in `chart`.
 * @param {Chart} chart
 * @param {Slider} xSlider
 * @param {Slider | null} ySlider
 */
export function enableDragging(chart, xSlider, ySlider) {
  const { plot } = chart;
  const { xaxis, yaxis } = chart.spec.layout;

  /** @param {PointerEvent} event */
  const moveSliders = (event) => {
    const pointer = getPointerFractions(plot, event);
    if (!pointer) return;
    xSlider.seekValue(getAxisValue(xaxis, pointer.x));
    ySlider?.seekValue(getAxisValue(yaxis, pointer.y));
  };
  /** @param {PointerEvent} event */
  const continueDrag = (event) => {
    if (plot.hasPointerCapture(event.pointerId)) moveSliders(event);
  };

  plot.classList.add(ySlider ? "lab-draggable" : "lab-draggable-x");
  plot.addEventListener("pointerdown", (event) => {
    const isPrimaryButton = event.button === 0;
    if (!isPrimaryButton || !plot.data) return;
    event.preventDefault();
    plot.setPointerCapture(event.pointerId);
    // Where only horizontal drags move a slider, a touch may be the start of a vertical scroll.
    const mayBeScroll = event.pointerType === "touch" && !ySlider;
    if (!mayBeScroll) moveSliders(event);
  });
  plot.addEventListener("pointermove", continueDrag);
  plot.addEventListener("pointerup", continueDrag);
}
