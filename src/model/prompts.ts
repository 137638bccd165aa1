import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Role, Settings } from "../config/settings.ts";
import { packagePath } from "../platform/package-path.ts";
import { oneLine } from "../platform/text.ts";
import { UserError } from "../platform/user-error.ts";

/** The safety rules word for word (rule 18), the role's prompt, and the owner's house rules (rule 27). */
export function systemPrompt(role: Role, settings: Settings): string {
  const owners = (name: string): string | undefined => {
    const file = settings.promptsDir && join(settings.promptsDir, `${name}.md`);
    return file && existsSync(file) ? read(file) : undefined;
  };
  const shipped = (name: string): string => read(packagePath("rules", `${name}.md`));
  const prompt = (name: string): string => owners(name) ?? shipped(name);

  const filled = prompt(role).replace(/\{\{\s*([^{}]*?)\s*\}\}/g, (_: string, name: string): string => {
    if (name === "voice-player" || name === "voice-team") return prompt(name);
    if (name === "spoiler-topics") return settings.spoilers.topics.join(", ") || "none";
    throw new UserError(
      `The prompt ${role}.md uses {{${name}}}. Use only {{voice-player}}, {{voice-team}} and {{spoiler-topics}}.`,
    );
  });
  const houseRules = settings.houseRules.map((rule) => `- ${rule}`).join("\n");
  const house = houseRules && `# House rules\n\nThe project's owner wrote these. Follow them.\n\n${houseRules}`;
  return [shipped("safety"), owners("safety"), filled, house].filter(Boolean).join("\n\n");
}

function read(file: string): string {
  return readFileSync(file, "utf8").trim();
}

// Only the tag is disarmed, however it is spaced, so that code and diffs reach the model as they are.
const tagStart = new RegExp(`[<＜﹤](?=[\\s/／\\\\\\p{DI}]*${[..."untrusted"].join("[\\s\\p{DI}]*")})`, "giu");

/** Marks a stranger's text as data. The text can neither close the tag nor open another. */
export function untrusted(label: string, text: string): string {
  const from = oneLine(label.replace(/["<>＜＞]/g, "'"), 200);
  return `<untrusted from="${from}">\n${text.replace(tagStart, "&lt;")}\n</untrusted>`;
}
