import { setFlagsFromString } from "node:v8";

/** Has V8 keep the process small. Call it before the libraries load. */
export function stayLean(): void {
  // The young generation would grow while they load, and stay that size: over 100 MB on Node 24.
  setFlagsFromString("--semi-space-growth-factor=1");
  // Optimising WebAssembly costs more than small queries and replies win back: PostgreSQL's peaks at 600 MB on Node 24,
  // and the HTTP parser's takes a quarter of the bot's start.
  setFlagsFromString("--no-wasm-tier-up --no-wasm-dynamic-tiering");
}
