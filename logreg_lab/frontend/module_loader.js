/**
 * @file Imports ES modules from their source text, with no request to a server.
 *
 * `build_script` in assets.py appends the sources and a call of `importModules` to this file.
 */

/**
 * Import the modules through blob URLs, and return the exports of the last.
 * @param {{path: string, source: string, imports: Record<string, string>}[]} modules Each comes after those that it
 *   imports. `imports` maps each import specifier in `source` to the `path` that it refers to.
 */
export async function importModules(modules) {
  /** @type {Map<string, string>} */
  const urlsByPath = new Map();
  for (const { path, source, imports } of modules) {
    let linkedSource = source;
    for (const [specifier, importedPath] of Object.entries(imports)) {
      linkedSource = linkedSource.replaceAll(` from "${specifier}";`, ` from "${urlsByPath.get(importedPath)}";`);
    }
    // `sourceURL` names the module in stack traces and in the browser's developer tools.
    const blob = new Blob([linkedSource, `//# sourceURL=logreg-lab/${path}`], { type: "text/javascript" });
    urlsByPath.set(path, URL.createObjectURL(blob));
  }
  // Importing all at once fetches them in parallel, instead of one level of the import graph at a time.
  const namespaces = await Promise.all([...urlsByPath.values()].map((url) => import(url)));
  return namespaces.at(-1);
}
