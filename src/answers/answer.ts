import { z } from "zod";
import { NoVerdict } from "../model/errors.ts";
import type { Meter } from "../model/meter.ts";
import type { Model } from "../model/model.ts";
import { untrusted } from "../model/prompts.ts";
import { oneLine, storable } from "../platform/text.ts";
import type { Image } from "../workshop/contract.ts";
import type { Knowledge, Passage } from "./knowledge.ts";

export interface Answer {
  kind: "answer" | "refusal" | "gap";
  /** It has not passed the outbox yet. */
  draft: string;
  /** For the critic: the passages that the answer rests on. */
  evidence: string;
  /** A few words, for the team's list of gaps. */
  topic: string;
}

const reply = z.object({
  kind: z.enum(["answer", "refusal", "gap"]),
  quotes: z.array(z.string()),
  draft: z.string(),
  topic: z.string(),
});

const dontKnow = "Sorry, {player}, I don't know the answer to that one, and I'd rather not guess.";
// In UTF-8 bytes: about three English words, or four Chinese characters. Anything shorter is found everywhere.
const shortestQuote = 12;
const linksShown = 2;

/** `conversation` is screened, and already wrapped by untrusted(). Throws ModelDown and OverBudget. */
export async function answer(
  model: Model,
  meter: Meter,
  knowledge: Knowledge,
  question: { conversation: string; searchWords: string; images: Image[] },
): Promise<Answer> {
  const passages = knowledge.search(question.searchWords);
  const sources = passages.map((passage) => untrusted("passage", shown(passage))).join("\n\n");
  const text = `# Passages\n\n${sources || "The search found none."}\n\n# Conversation\n\n${question.conversation}`;
  let said: z.output<typeof reply>;
  try {
    said = await model.ask({ role: "answer", text, images: question.images, schema: reply, meter });
  } catch (error) {
    if (error instanceof NoVerdict) return unknown(question.searchWords);
    throw error;
  }

  const draft = storable(said.draft).trim();
  if (draft === "") return unknown(said.topic);
  if (said.kind !== "answer") return { kind: said.kind, draft, evidence: "", topic: brief(said.topic) };
  const cited = citedPassages(said.quotes, passages);
  if (cited.length === 0) return unknown(said.topic);
  const links = [...new Set(cited.flatMap(({ url }) => url ?? []))].slice(0, linksShown);
  return {
    kind: "answer",
    draft: [draft, ...links.map((url) => `<${url}>`)].join("\n"),
    evidence: cited.map((passage) => [shown(passage), passage.url ?? ""].join("\n").trim()).join("\n\n"),
    topic: brief(said.topic),
  };
}

/** None unless every quote is real: one invented quote means that part of the draft is invented. */
function citedPassages(quotes: string[], passages: Passage[]): Passage[] {
  const cited = new Set<Passage>();
  for (const quote of quotes.map(comparable)) {
    const source = passages.find((passage) => comparable(shown(passage)).includes(quote));
    if (!source) return [];
    if (Buffer.byteLength(quote) >= shortestQuote) cited.add(source);
  }
  return [...cited];
}

/** A true quote may still differ in line breaks, emphasis and the shape of its quotation marks. */
function comparable(text: string): string {
  return text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[*_`'"‘’“”]/g, "")
    .replace(/\s+/g, " ")
    .trim();
}

function shown({ heading, text }: Passage): string {
  return `${heading}\n${text}`.trim();
}

function unknown(topic: string): Answer {
  return { kind: "gap", draft: dontKnow, evidence: "", topic: brief(topic) };
}

function brief(topic: string): string {
  return oneLine(storable(topic), 80);
}
