/** Pieces of a scripted model for the roles that use tools. Their tool calls really run. */
import type { Role } from "../../src/config/settings.ts";
import type { Findings } from "../../src/workshop/diagnose.ts";
import type { AdversaryVerdict, PonytailVerdict } from "../../src/workshop/review.ts";
import type { HandIn } from "../../src/workshop/write.ts";
import type { ModelReply, ModelRequest, ModelScript } from "../stand-ins/model/index.ts";

export function bash(...commands: string[]): ModelReply {
  return { tools: commands.map((command) => ({ name: "bash", input: { command } })) };
}

export function editor(...inputs: object[]): ModelReply {
  return { tools: inputs.map((input) => ({ name: "str_replace_based_edit_tool", input })) };
}

export function finish(input: unknown): ModelReply {
  return { tools: [{ name: "finish", input }] };
}

/** One reply for each turn of a conversation. */
export function turns(...replies: ModelReply[]): ModelScript {
  return ({ turn, lastResults }: ModelRequest): ModelReply => {
    const reply = replies[turn];
    if (!reply) throw new Error(`there is no turn ${turn}. The last one got: ${lastResults.join("\n")}`);
    return reply;
  };
}

/** Each new conversation gets the next script, and the last one repeats. For one ticket at a time. */
export function rounds(first: ModelScript, ...later: ModelScript[]): ModelScript {
  let current: ModelScript | undefined;
  return (request: ModelRequest): ReturnType<ModelScript> => {
    current = current && request.turn === 0 ? (later.shift() ?? current) : (current ?? first);
    return current(request);
  };
}

export function byRole(scripts: Partial<Record<Role, ModelScript>>): ModelScript {
  return (request: ModelRequest): ReturnType<ModelScript> => {
    const script = scripts[request.role];
    if (!script) throw new Error("this role has no script");
    return script(request);
  };
}

/** Hands in a mechanical P2 diagnosis, but for what is given. Only code can make it "reproduced". */
export function diagnoser(given: Partial<Findings> = {}): ModelScript {
  const finding = given.finding ?? "The code does not do what the docs say.";
  const findings: Findings = {
    outcome: "mechanical",
    severity: "P2",
    sensitive: false,
    finding,
    evidence: finding,
    failures: [finding],
    reproduction: null,
    safePart: null,
    questions: [],
    playerReply: null,
    ...given,
  };
  return turns(finish(findings));
}

export interface Change {
  test?: { path: string; content: string };
  newFiles?: { path: string; content: string }[];
  edits?: { path: string; old: string; new: string }[];
  /** Run after the edits. */
  commands?: string[];
  writeUp?: Partial<HandIn>;
}

/** Makes the change with the editor and the shell, then says that it is done. */
export function writer({ test, newFiles = [], edits = [], commands = [], writeUp }: Change): ModelScript {
  const created = [...(test ? [test] : []), ...newFiles];
  const editing = [
    ...created.map(({ path, content }) => ({ command: "create", path, file_text: content })),
    ...edits.map((edit) => ({ command: "str_replace", path: edit.path, old_str: edit.old, new_str: edit.new })),
  ];
  const handIn: HandIn = {
    outcome: "done",
    title: "Mend the reported fault",
    symptom: "The game gave a wrong result.",
    cause: "The code used a wrong value.",
    change: "It now uses the right one.",
    ...writeUp,
  };
  return turns(
    ...(editing.length > 0 ? [editor(...editing)] : []),
    ...(commands.length > 0 ? [bash(...commands)] : []),
    finish(handIn),
  );
}

/** Approves, but for what is given. */
export function ponytail(given: Partial<PonytailVerdict> = {}): ModelScript {
  return turns(finish({ blocking: [], remarks: "Nothing smaller would work.", ...given } satisfies PonytailVerdict));
}

/** Approves, but for what is given. */
export function adversary(given: Partial<AdversaryVerdict> = {}): ModelScript {
  const verdict: AdversaryVerdict = {
    blocking: [],
    remarks: "The test fails for the reported reason. I found no hole.",
    red: "failing-test",
    hidesCause: false,
    sensitive: false,
    risk: "SAFE",
    riskReason: "The change is small and stays in one place.",
    ...given,
  };
  return turns(finish(verdict));
}

export const approvingReviewers: Partial<Record<Role, ModelScript>> = { ponytail: ponytail(), adversary: adversary() };
