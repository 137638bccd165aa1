// Exits with 0 if node_modules holds what the lockfile names. File times would not do: git changes them at will.
import { existsSync, readFileSync } from "node:fs";

const read = (file) => (existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : undefined);
const installed = ([folder, { version, optional }]) => {
  const found = read(`./${folder}/package.json`);
  // Optional packages are mostly binaries for other platforms.
  return found ? found.version === version : optional;
};

// npm writes this file last, so without it an installation was cut short.
const finished = existsSync("node_modules/.package-lock.json");
process.exit(finished && Object.entries(read("package-lock.json").packages).every(installed) ? 0 : 1);
