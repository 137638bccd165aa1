import { z } from "zod";
import { distinct, filled, id, upTo } from "./values.ts";

const link = z.url({ protocol: /^(https?|attachment|discord)$/ });
const picture = z.object({ url: link }).nullish();

const embed = z.object({
  title: upTo(256).nullish(),
  description: upTo(4096).nullish(),
  url: link.nullish(),
  color: z.int().min(0).max(0xffffff).nullish(),
  timestamp: z.iso.datetime({ offset: true }).nullish(),
  author: z.object({ name: upTo(256), url: link.nullish() }).nullish(),
  footer: z.object({ text: upTo(2048) }).nullish(),
  image: picture,
  thumbnail: picture,
  fields: z
    .array(z.object({ name: upTo(256), value: upTo(1024), inline: z.boolean().nullish() }))
    .max(25)
    .nullish(),
});
export type Embed = z.output<typeof embed>;

export function embedTexts({ author, title, description, fields, footer }: Embed): string[] {
  const inFields = (fields ?? []).flatMap(({ name, value }) => [name, value]);
  return [author?.name, title, description, ...inFields, footer?.text].filter((text): text is string => Boolean(text));
}

const emoji = z
  .object({ id: id.nullish(), name: z.string() })
  .refine(({ id, name }) => id || /^\p{Emoji}[\p{Emoji}\p{Emoji_Component}]*$/u.test(name), "Invalid emoji")
  .nullish();

const button = z
  .object({
    type: z.literal(2),
    style: z.int().min(1).max(5),
    label: upTo(80).nullish(),
    emoji,
    custom_id: filled(100).nullish(),
    url: link.max(512).nullish(),
    disabled: z.boolean().nullish(),
  })
  .refine(({ label, emoji }) => label || emoji, "needs a label or an emoji")
  .refine(
    ({ style, url, custom_id }) => (style === 5 ? url && !custom_id : custom_id && !url),
    "a link button has only a url, and any other only a custom id",
  );
export type Button = z.output<typeof button>;

const option = z.object({
  label: filled(100),
  value: filled(100),
  description: upTo(100).nullish(),
  emoji,
  default: z.boolean().nullish(),
});

const select = z
  .object({
    type: z.literal(3),
    custom_id: filled(100),
    placeholder: upTo(150).nullish(),
    options: z.array(option).min(1).max(25),
    min_values: z.int().min(0).max(25).default(1),
    max_values: z.int().min(1).max(25).default(1),
    disabled: z.boolean().nullish(),
    required: z.boolean().nullish(),
  })
  .refine(({ options }) => distinct(options.map(({ value }) => value)), "option values must differ")
  .refine(
    ({ options, min_values, max_values }) =>
      min_values <= max_values && max_values <= options.length && options.filter((o) => o.default).length <= max_values,
    "the options do not fit min_values and max_values",
  );
export type Select = z.output<typeof select>;

const row = z.object({
  type: z.literal(1),
  components: z
    .array(z.discriminatedUnion("type", [button, select]))
    .min(1)
    .max(5)
    .refine((all) => all.length === 1 || all.every(({ type }) => type === 2), "a select must be alone in its row"),
});
export type Row = z.output<typeof row>;

const allowedMentions = z
  .object({
    parse: z.array(z.enum(["users", "roles", "everyone"])).nullish(),
    users: z.array(id).max(100).nullish(),
    roles: z.array(id).max(100).nullish(),
    replied_user: z.boolean().nullish(),
  })
  .refine(
    (allowed) =>
      (["users", "roles"] as const).every((kind) => !(allowed.parse?.includes(kind) && allowed[kind]?.length)),
    "a kind in parse excludes a list of the same kind",
  );
export type AllowedMentions = z.output<typeof allowedMentions>;

export const messageBody = z.object({
  content: upTo(2000).nullish(),
  embeds: z
    .array(embed.refine((one) => embedTexts(one).length > 0 || one.image || one.thumbnail, "is empty"))
    .max(10)
    .refine((all) => all.flatMap(embedTexts).join("").length <= 6000, "Embed size exceeds maximum size of 6000")
    .nullish(),
  components: z
    .array(row)
    .max(5)
    .refine(
      (rows) => distinct(rows.flatMap((one) => one.components.flatMap(({ custom_id }) => custom_id ?? []))),
      "Component custom id cannot be duplicated",
    )
    .nullish(),
  attachments: z
    .array(z.object({ id: z.coerce.string() }))
    .max(10)
    .nullish(),
  allowed_mentions: allowedMentions.nullish(),
  flags: z
    .int()
    .refine((flags) => !(flags & (1 << 15)), "the stand-in does not support Components V2")
    .nullish(),
  nonce: z.union([upTo(25), z.int()]).nullish(),
  enforce_nonce: z.boolean().nullish(),
  message_reference: z.object({ message_id: id, fail_if_not_exists: z.boolean().default(true) }).nullish(),
});
export type MessageBody = z.output<typeof messageBody>;

const textInput = z
  .object({
    type: z.literal(4),
    custom_id: filled(100),
    style: z.literal([1, 2]),
    label: z.null("belongs on the Label around it").optional(),
    min_length: z.int().min(0).max(4000).default(0),
    max_length: z.int().min(1).max(4000).default(4000),
    required: z.boolean().nullish(),
    value: z.string().nullish(),
    placeholder: upTo(100).nullish(),
  })
  .refine(({ value, max_length }) => (value ?? "").length <= max_length, "the value is longer than max_length");

const label = z.object({
  type: z.literal(18),
  label: filled(45),
  description: upTo(100).nullish(),
  component: z.discriminatedUnion("type", [textInput, select.refine((one) => !one.disabled, "cannot be disabled")]),
});
export type Label = z.output<typeof label>;

export const modalBody = z.object({
  custom_id: filled(100),
  title: filled(45),
  components: z
    .array(z.discriminatedUnion("type", [label, z.object({ type: z.literal(10), content: filled(4000) })]))
    .min(1)
    .max(5)
    .refine(
      (all) => distinct(all.flatMap((one) => (one.type === 18 ? one.component.custom_id : []))),
      "Component custom id cannot be duplicated",
    ),
});
export type Modal = z.output<typeof modalBody>;
