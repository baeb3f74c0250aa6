/** @file The entry point of every Streamlit component. One script has them all, so the browser loads it once. */

import renderLessonBoard from "../lessons/component.js";
import renderPlayer from "../player/component.js";
import storeScale from "../player/scale_component.js";
import renderSlider from "../player/slider_component.js";
import renderCopyButton from "./copy.js";
import renderShell from "./shell.js";
import renderStaticChart from "./static_chart.js";
import reportWidth from "./width.js";

/** @type {Record<string, (args: never) => unknown>} */
const RENDERERS_BY_NAME = {
  logreg_board: renderLessonBoard,
  logreg_chart: renderStaticChart,
  logreg_copy: renderCopyButton,
  logreg_player: renderPlayer,
  logreg_scale: storeScale,
  logreg_shell: renderShell,
  logreg_slider: renderSlider,
  logreg_width: reportWidth,
};

/**
 * Call the function of the component that Streamlit is rendering, and return its cleanup function, if any.
 * @param {{name: string}} args
 */
export default function renderComponent(args) {
  return RENDERERS_BY_NAME[args.name](/** @type {never} */ (args));
}
