import { expect, onTestFinished } from "vitest";
import { type ModelScript, startModel } from "../../demo/stand-ins/model/index.ts";
import { parseSettings } from "../../src/config/load.ts";
import { memoryMeter } from "../../src/model/meter.ts";
import { Model } from "../../src/model/model.ts";
import { scratchDir } from "../support/stores.ts";

/** The real client on the model stand-in, for the length of one test. */
export async function scripted(script: ModelScript, yaml = "") {
  const standIn = await startModel(script);
  onTestFinished(async () => {
    await standIn.close();
    expect(standIn.rejected).toEqual([]);
  });
  const dir = await scratchDir();
  const secrets = { ANTHROPIC_API_KEY: standIn.key, ANTHROPIC_BASE_URL: standIn.url };
  const settings = parseSettings(yaml, `${dir}/bugbot.yaml`);
  return { standIn, dir, settings, secrets, model: new Model(settings, secrets), meter: memoryMeter(20) };
}
