// A program of its own: PGlite's first start takes far more memory than later ones, and only an exit gives it back.
import { closeSync, fsyncSync, openSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { startPglite } from "./pglite.ts";

const folder = process.argv[2] as string;
const { client } = await startPglite(folder);
await client.close();

// PGlite unpacks the first files without syncing them.
for (const name of [...readdirSync(folder, { recursive: true, encoding: "utf8" }), "."]) {
  const file = openSync(join(folder, name), "r");
  fsyncSync(file);
  closeSync(file);
}
