import { type Document, isCollection, isNode, isPair, isScalar, isSeq, LineCounter, parseDocument, visit } from "yaml";
import { messageOf, UserError } from "../platform/user-error.ts";

export interface Problem {
  path: PropertyKey[];
  text: string;
}

export interface YamlFile {
  /** Every value is the text that was typed. */
  values: unknown;
  /** One error that gives each problem its line. */
  refusal(problems: Problem[]): UserError;
}

const most = { depth: 10, aliasUses: 100, problems: 20 };
const quoteIt = "A value that starts with * or @, or holds a colon and a space, needs quotes.";

export function parseYamlFile(source: string, file: string): YamlFile {
  const lines = new LineCounter();
  // Text copied from a web page brings no-break spaces, which neither YAML nor a shell takes for spaces.
  const spaced = source.replaceAll("\u00a0", " ");
  const document = parseDocument(spaced, { lineCounter: lines, prettyErrors: false, merge: true, logLevel: "error" });
  const at = (offset: number = 0): string => `${file}:${lines.linePos(offset).line || 1}`;
  const tooDeep = `It is nested deeper than the limit of ${most.depth} levels. Check its indentation and brackets.`;
  // YAML only warns of an unknown tag, and would then drop the "!" from a value such as !docs/**.
  const [broken] = [...document.errors, ...document.warnings];
  if (broken?.code === "RESOURCE_EXHAUSTION") throw new UserError(`${at(broken.pos[0])}: ${tooDeep}`);
  if (broken) throw new UserError(`${at(broken.pos[0])}: ${broken.message}. Mend the YAML on that line. ${quoteIt}`);

  const anchors = new Set<string | undefined>();
  visit(document, {
    // A key whose value was commented out means "use the default".
    Pair: (_, { value }) => (isScalar(value) && value.value === null ? visit.REMOVE : undefined),
    Collection(_, node, parents): void {
      if (parents.filter(isCollection).length >= most.depth) throw new UserError(`${at(node.range?.[0])}: ${tooDeep}`);
      anchors.add(node.anchor);
    },
    // YAML would round an id, and turn a branch named 1.10 into 1.1. Only the schema knows what is a number.
    Scalar(_, node): void {
      if (node.value !== null && typeof node.value !== "symbol") node.value = node.source;
      anchors.add(node.anchor);
    },
    Alias(_, { source: name, range }): void {
      if (!anchors.has(name)) throw new UserError(`${at(range?.[0])}: *${name} names no YAML anchor. ${quoteIt}`);
    },
  });
  const refusal = (problems: Problem[]): UserError => {
    const shown = problems.slice(0, most.problems).map(({ path, text }) => `${at(offsetOf(document, path))}: ${text}`);
    return new UserError(shown.join("\n"));
  };
  try {
    return { values: document.toJS({ maxAliasCount: most.aliasUses }) ?? {}, refusal };
  } catch (error) {
    throw new UserError(
      `${file}: ${messageOf(error)}. Write the values out; aliases may expand ${most.aliasUses} times.`,
    );
  }
}

/** Where the key or list item stands, or else its nearest parent. */
function offsetOf(document: Document, path: PropertyKey[]): number {
  if (path.length === 0) return 0;
  const parent = document.getIn(path.slice(0, -1), true);
  const items: unknown[] = isCollection(parent) ? parent.items : [];
  const node = isSeq(parent)
    ? items[Number(path.at(-1))]
    : items.filter(isPair).find(({ key }) => String(key) === String(path.at(-1)))?.key;
  return (isNode(node) ? node.range?.[0] : undefined) ?? offsetOf(document, path.slice(0, -1));
}
