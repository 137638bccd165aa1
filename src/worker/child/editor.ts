import type { RunOptions, Sandbox } from "../../sandbox/sandbox.ts";
import { type Input, outputLimit, ToolError, textField } from "./input.ts";

const largestFile = 1_000_000;

/** The text-editor tool. Only commands in the sandbox touch files, so no path or symlink can lead out of it. */
export async function edit(sandbox: Sandbox, input: Input): Promise<string> {
  const path = textField(input, "path");
  const file = `'${(path.startsWith("/") ? path : `./${path}`).replaceAll("'", `'\\''`)}'`;
  if (input.command === "view") return shell(sandbox, viewing(file, input.view_range));

  const stdin = Buffer.from(await edited(sandbox, file, input), "latin1");
  await shell(sandbox, `mkdir -p "$(dirname ${file})" && cat > ${file}`, { stdin });
  return `Saved ${path}.`;
}

function viewing(file: string, range: unknown): string {
  const lines = range ?? [1, -1];
  const [from, to] = Array.isArray(lines) ? lines : [];
  if (!Number.isInteger(from) || !Number.isInteger(to) || from < 1 || (to < from && to !== -1)) {
    throw new ToolError('"view_range" must be [first, last]. Lines count from 1, and -1 means the end.');
  }
  const listing = `find ${file} -maxdepth 2 '(' -name .git -o -name node_modules ')' -prune -o -print | sort`;
  const numbered = `awk 'NR >= ${from}${to === -1 ? "" : ` && NR <= ${to}`} { print NR "\\t" $0 }' < ${file}`;
  return `if [ -d ${file} ]; then ${listing}; else ${numbered}; fi`;
}

/** Works on bytes, one to a character, so that the rest of the file stays the same whatever its encoding. */
async function edited(sandbox: Sandbox, file: string, input: Input): Promise<string> {
  const bytes = (name: string): string => Buffer.from(textField(input, name)).toString("latin1");
  if (input.command === "create") return bytes("file_text");
  if (input.command !== "str_replace" && input.command !== "insert") {
    throw new ToolError('"command" must be view, create, str_replace or insert.');
  }
  const read = `[ -f ${file} ] || { echo "No such file."; exit 1; }; head -c ${largestFile + 1} ${file} | base64`;
  const old = Buffer.from(await shell(sandbox, read, { maxOutput: 2 * largestFile }), "base64").toString("latin1");
  if (old.length > largestFile) throw new ToolError("The file is over 1 MB. Edit it with a shell command.");

  if (input.command === "insert") return inserted(old, input.insert_line, bytes("insert_text"));
  return replaced(old, bytes("old_str"), input.new_str == null ? "" : bytes("new_str"));
}

function replaced(content: string, from: string, to: string): string {
  const at = content.indexOf(from);
  if (!from || at === -1) {
    const hint = content.includes("\r\n") ? " This file's lines end in \\r\\n." : "";
    throw new ToolError(`"old_str" is not in the file. View the file and copy the text exactly.${hint}`);
  }
  if (content.includes(from, at + 1)) {
    throw new ToolError('"old_str" is in the file more than once. Add the lines around the one that you mean.');
  }
  return content.slice(0, at) + to + content.slice(at + from.length);
}

function inserted(content: string, after: unknown, text: string): string {
  const lines = content.match(/[^\n]*\n|[^\n]+/g) ?? [];
  if (typeof after !== "number" || !Number.isInteger(after) || after < 0 || after > lines.length) {
    throw new ToolError(`"insert_line" must be from 0 (the start) to ${lines.length} (the end).`);
  }
  const ended = (part: string): string => (part === "" || part.endsWith("\n") ? part : `${part}\n`);
  return ended(lines.slice(0, after).join("")) + ended(text) + lines.slice(after).join("");
}

async function shell(sandbox: Sandbox, command: string, options?: Partial<RunOptions>): Promise<string> {
  const { exitCode, output } = await sandbox.run(command, { timeoutMs: 30_000, maxOutput: outputLimit, ...options });
  if (exitCode !== 0) throw new ToolError(`${output.trim()}\nCheck the path. It counts from the checkout's root.`);
  return output;
}
