/** @file The life cycle of a Streamlit component that keeps one instance across renders. */

/**
 * @typedef {object} ComponentInstance
 * @property {() => void} update Called for each render, including the first.
 * @property {() => void} destroy
 */

/**
 * Return a component's default export. Streamlit calls it whenever the data changes, and its result on unmounting.
 * @template {{parentElement: HTMLElement}} Arguments
 * @param {(getArgs: () => Arguments) => ComponentInstance} createInstance `getArgs` returns the latest render's.
 */
export function defineComponent(createInstance) {
  /** @type {WeakMap<HTMLElement, {args: Arguments, instance?: ComponentInstance}>} */
  const entries = new WeakMap();
  /** @param {Arguments} args */
  return (args) => {
    const entry = entries.get(args.parentElement) ?? { args };
    entries.set(args.parentElement, entry);
    entry.args = args;
    entry.instance ??= createInstance(() => entry.args);
    entry.instance.update();
    return () => {
      // Streamlit also calls this for a render that a newer one has overtaken while the modules were loading.
      if (entry.args !== args) return;
      entry.instance?.destroy();
      entries.delete(args.parentElement);
    };
  };
}
