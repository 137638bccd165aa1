import type Anthropic from "@anthropic-ai/sdk";
import { z } from "zod";
import { blocks, type Conversation } from "../model/conversation.ts";
import { ModelDown } from "../model/errors.ts";
import { OverBudget } from "../model/meter.ts";
import type { Model } from "../model/model.ts";
import { validate, wireSchema } from "../model/schema.ts";
import { clip, count, oneLine } from "../platform/text.ts";
import { messageOf } from "../platform/user-error.ts";
import type { Image } from "../workshop/contract.ts";
import type { ToolCall, ToolOutput } from "./protocol.ts";
import { type HostTool, type Task, WorkerFailed } from "./task.ts";

type Output = ToolOutput & { images?: Image[] };

const longestOutput = 20_000;
const warnAtStepsLeft = 5;
const mostReminders = 2;

/** The parent's side of one task. It keeps the history and the counts, so a worker can bend neither. */
export class Session<T> {
  /** Set once the model has called `finish` with valid input. */
  finished: { result: T } | undefined;
  readonly #task: Task<T>;
  readonly #tools: HostTool[];
  readonly #conversation: Conversation;
  readonly #steps: number;
  #step = 0;
  #reminders = 0;
  #calls: ToolCall[] = [];
  readonly #ranHere = new Map<string, Output>();

  constructor(model: Model, task: Task<T>, steps: number, signal: AbortSignal) {
    this.#task = task;
    this.#steps = steps;
    const finish: HostTool = {
      name: "finish",
      description: "Hands in your result and ends the task. Call it once, last.",
      input: task.finish,
      run: async (result: T): Promise<string> => {
        this.finished = { result };
        return "Done.";
      },
    };
    this.#tools = [...(task.hostTools ?? []), finish];
    const builtIn: Anthropic.ToolUnion[] = [
      { type: "bash_20250124", name: "bash" },
      { type: "text_editor_20250728", name: "str_replace_based_edit_tool" },
    ];
    // A request's strict schemas share small limits, so only the result is strict. All input is validated here.
    const custom = this.#tools.map((tool) => ({
      name: tool.name,
      description: tool.description,
      input_schema: wireSchema(tool.input),
      strict: tool === finish,
    }));
    const tools = [...(task.sandbox ? builtIn : []), ...custom];
    this.#conversation = model.converse({ role: task.role, meter: task.meter, signal, tools });
  }

  /** One step: gives the model the outputs of its last calls, and returns its next calls. */
  async turn(outputs: Record<string, ToolOutput>): Promise<ToolCall[]> {
    const left = this.#steps - this.#step;
    if (left <= 0) throw new WorkerFailed(`It used all of its ${count(this.#steps, "step")} and did not finish.`);
    const content = this.#step++ === 0 ? blocks(this.#task.text, this.#task.images) : this.#results(outputs);
    const warning = left === 1 ? "This is your last step. Call finish now." : `${left} steps are left. Finish soon.`;
    const reply = await this.#conversation.say(left > warnAtStepsLeft ? content : [...content, ...blocks(warning)]);

    this.#ranHere.clear();
    this.#calls = reply.filter((block) => block.type === "tool_use");
    for (const call of this.#calls) this.#task.progress?.(`${this.#task.role}: ${describe(call)}`);
    return this.#calls;
  }

  /** Runs a call with the input that the model gave, once. */
  async call(id: string): Promise<void> {
    const call = this.#calls.find((each) => each.id === id);
    if (!call || this.#ranHere.has(id)) throw new WorkerFailed("It asked for a tool call that the model did not make.");
    this.#ranHere.set(id, await this.#run(call));
  }

  async #run({ name, input }: ToolCall): Promise<Output> {
    const tool = this.#tools.find((each) => each.name === name);
    if (!tool) return { failed: true, text: `There is no tool named ${name}. Use one that you were given.` };
    const given = validate(tool.input, input);
    if (!given.success)
      return { failed: true, text: `${z.prettifyError(given.error)}\nMend this and call ${name} again.` };
    try {
      const output = await tool.run(given.data);
      return { failed: false, ...(typeof output === "string" ? { text: output } : output) };
    } catch (error) {
      // A tool may call the model itself, to screen what it read.
      if (error instanceof ModelDown || error instanceof OverBudget) throw error;
      return { failed: true, text: messageOf(error) };
    }
  }

  #results(outputs: Record<string, ToolOutput>): Anthropic.ContentBlockParam[] {
    if (this.#calls.length === 0) {
      if (this.#reminders++ === mostReminders) throw new WorkerFailed("The model stopped without calling finish.");
      return blocks("Nobody reads this text. Go on with the tools, or call finish.");
    }
    return this.#calls.map(({ id }): Anthropic.ToolResultBlockParam => {
      const output: Output | undefined = this.#ranHere.get(id) ?? outputs[id];
      if (!output) throw new WorkerFailed("It left a tool call unanswered.");
      const content = blocks(clip(output.text, longestOutput), output.images);
      return { type: "tool_result", tool_use_id: id, is_error: output.failed, content };
    });
  }
}

function describe({ name, input }: ToolCall): string {
  const { command, path } = Object(input);
  const words = [command, path].filter((part) => typeof part === "string").join(" ") || name;
  return oneLine(words.replace(/\p{Cc}/gu, " "), 100);
}
