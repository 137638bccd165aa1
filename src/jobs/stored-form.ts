import { storable } from "../platform/text.ts";

const patchKeys = ["patch", "previousPatch"];

/**
 * An order or a result as jsonb can hold it. Test output may have NUL or lone surrogates in it, which are replaced.
 * A patch must not change by a byte, so it is kept as the text of a JSON string, where both are escapes.
 */
export function toStored(value: object): unknown {
  const store = (key: string, item: unknown): unknown => {
    if (typeof item !== "string") return item;
    return patchKeys.includes(key) ? JSON.stringify(item) : storable(item);
  };
  return JSON.parse(JSON.stringify(value, store));
}

export function fromStored<T>(stored: unknown): T {
  const restore = (key: string, item: unknown): unknown =>
    typeof item === "string" && patchKeys.includes(key) ? JSON.parse(item) : item;
  return JSON.parse(JSON.stringify(stored), restore);
}
