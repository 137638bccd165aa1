import { readFileSync, statSync } from "node:fs";
import { messageOf, UserError } from "../platform/user-error.ts";

const mostKB = 100;

/** A file that the owner wrote. */
export function readOwnersFile(file: string): string {
  if (statSync(file).size > mostKB * 1024) {
    throw new UserError(`${file} is larger than the limit of ${mostKB} KB. Check that it is the right file.`);
  }
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(file));
  } catch (error) {
    throw new UserError(`Cannot read ${file}: ${messageOf(error)}. It must be a text file saved as UTF-8.`);
  }
}
