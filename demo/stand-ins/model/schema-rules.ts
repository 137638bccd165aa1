import { insist, type Json } from "./wire.ts";

const keywords = new Set(
  "type properties required additionalProperties items enum const anyOf allOf $ref $defs default description title pattern minItems format".split(
    " ",
  ),
);
const formats = "date-time time date duration email hostname uri ipv4 ipv6 uuid".split(" ");

/** The rules for structured output and strict tools. The limits count over all of a request's schemas. */
export function checkSchemas(schemas: Json[]): void {
  const properties = schemas.flatMap((schema) => walk(schema, schema, []));
  insist(properties.filter(({ optional }) => optional).length <= 24, "Schemas have over 24 optional properties");
  insist(properties.filter(({ union }) => union).length <= 16, "Schemas have over 16 union-typed properties");
}

function walk(node: Json, root: Json, refs: string[]): { optional: boolean; union: boolean }[] {
  for (const key of Object.keys(node)) insist(keywords.has(key), `Schema keyword '${key}' is not supported`);
  if (node.$ref) {
    insist(node.$ref !== "#" && !refs.includes(node.$ref), "Recursive schemas are not supported");
    const target = root.$defs?.[node.$ref.replace("#/$defs/", "")];
    insist(target, `Cannot resolve $ref '${node.$ref}'`);
    return walk(target, root, [...refs, node.$ref]);
  }
  insist(!(node.anyOf && node.type), "Schema has 'anyOf' next to 'type'");
  insist((node.minItems ?? 0) <= 1, "'minItems' must be 0 or 1");
  insist(!node.format || formats.includes(node.format), `Schema format '${node.format}' is not supported`);
  insist(!/\(\?<?[=!]|\\[1-9]/.test(node.pattern ?? ""), "Patterns cannot use lookaround or backreferences");
  insist(!(node.enum ?? []).some((value: Json) => value && typeof value === "object"), "Enums must be primitive");
  if ([node.type].flat().includes("object")) {
    insist(node.additionalProperties === false, "For 'object' type, 'additionalProperties' must be false");
  }
  const named = Object.entries<Json>(node.properties ?? {});
  const own = named.map(([name, property]) => ({
    optional: !node.required?.includes(name),
    union: Boolean(property.anyOf) || Array.isArray(property.type),
  }));
  const children = [...named.map(([, property]) => property), node.items, node.anyOf, node.allOf].flat();
  return [...own, ...children.filter(Boolean).flatMap((child) => walk(child, root, refs))];
}
