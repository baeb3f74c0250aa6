/** @file The entry point of the invisible component that every page mounts. */

import { deferNavigationUntilRerun, patchHistoryPushState, scrollToNewErrors } from "./streamlit_compat.js";
import { handleTableClick } from "./table_sort.js";

/** @typedef {{sessionId: string, lastSentAt: number}} ShellState */

/**
 * Install the page-wide handlers once, and report a session that the server has replaced. Called on every rerun.
 * @param {{data: {session: string}, setTriggerValue: (name: string, value: unknown) => void}} args
 */
export default function renderShell({ data, setTriggerValue }) {
  // The state is on `window` because a restart with another version of the app loads this module a second time.
  const globals = /** @type {{labShellState?: ShellState}} */ (window);
  if (!globals.labShellState) {
    globals.labShellState = { sessionId: data.session, lastSentAt: 0 };
    patchHistoryPushState();
    deferNavigationUntilRerun(globals.labShellState);
    scrollToNewErrors();
    addEventListener("click", handleTableClick);
  }
  const state = globals.labShellState;
  if (state.sessionId !== data.session) setTriggerValue("replaced", true);
  state.sessionId = data.session;
  state.lastSentAt = 0;
}
