import { parentPort } from "node:worker_threads";

// bree runs this in a thread. The work itself needs the bot's database and credentials, so the thread only rings.
parentPort?.postMessage("tick");
