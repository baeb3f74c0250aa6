/** @file A Streamlit component that tells the server whether the window is as narrow as a phone's. */

const MIN_WIDE_WINDOW_PX = 640;

/**
 * Send the window's class of width if it differs from the one that the server has.
 * @param {{data: {narrow: boolean}, setStateValue: (name: string, value: unknown) => void}} args
 */
export default function reportWidth({ data, setStateValue }) {
  const isNarrow = innerWidth < MIN_WIDE_WINDOW_PX;
  if (isNarrow !== data.narrow) setStateValue("narrow", isNarrow);
}
