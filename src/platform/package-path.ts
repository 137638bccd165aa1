import { join, sep } from "node:path";
import { fileURLToPath } from "node:url";

// Tests import this file from src/; the product runs it from dist/src/.
const above: string = fileURLToPath(new URL("../..", import.meta.url));
const root: string = above.endsWith(`${sep}dist${sep}`) ? join(above, "..") : above;

/** A file that ships with bugbot, wherever it is installed. Compiled code is under "dist". */
export function packagePath(...parts: string[]): string {
  return join(root, ...parts);
}
