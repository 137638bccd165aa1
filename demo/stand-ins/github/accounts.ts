import { generateKeyPair, randomBytes, verify } from "node:crypto";
import { promisify } from "node:util";
import { type Permissions, Refusal, type Scope, type Token } from "./records.ts";

/** The least that the bot needs. */
export const botPermissions: Permissions = {
  contents: "write",
  issues: "write",
  pull_requests: "write",
  statuses: "read",
  checks: "read",
  actions: "read",
};

export const app = { id: 4242, slug: "bugbot-app", installation: 77 };

export function allows({ permissions }: Pick<Token, "permissions">, scope: Scope, level: "read" | "write"): boolean {
  return scope === "metadata" || permissions[scope] === "write" || permissions[scope] === level;
}

export function reaches({ repositories }: Token, fullName: string): boolean {
  return repositories?.some((name) => fullName.endsWith(`/${name}`)) ?? true;
}

/** Tokens, and one GitHub App. */
export class Accounts {
  readonly #tokens = new Map<string, Token>();
  #keys: Promise<{ publicKey: string; privateKey: string }> | undefined;

  issue(token: Token): string {
    const random = (): string => randomBytes(18).toString("hex");
    const text = token.login.endsWith("[bot]")
      ? `ghs_${app.id}_${random()}.${random()}.${random()}`
      : `ghp_${random()}`;
    this.#tokens.set(text, token);
    return text;
  }

  find(text: string): Token | undefined {
    return this.#tokens.get(text);
  }

  expireAppTokens(): void {
    for (const text of this.#tokens.keys()) if (text.startsWith("ghs_")) this.#tokens.delete(text);
  }

  /** In PKCS#1, as GitHub hands it out. */
  async appKey(): Promise<string> {
    this.#keys ??= promisify(generateKeyPair)("rsa", {
      modulusLength: 2048,
      publicKeyEncoding: { type: "spki", format: "pem" },
      privateKeyEncoding: { type: "pkcs1", format: "pem" },
    });
    return (await this.#keys).privateKey;
  }

  async checkJwt(authorization: string = ""): Promise<void> {
    const [, signed = "", claims = "", signature = ""] =
      /^bearer ([\w-]+\.([\w-]+))\.([\w-]+)$/i.exec(authorization) ?? [];
    const key = (await this.#keys)?.publicKey;
    if (key && verify("sha256", Buffer.from(signed), key, Buffer.from(signature, "base64url"))) {
      const { iss, iat, exp } = JSON.parse(Buffer.from(claims, "base64url").toString());
      const time = Date.now() / 1000;
      if (Number(iss) === app.id && iat <= time && exp > time && exp <= time + 600) return;
    }
    throw new Refusal(401, "A JSON web token could not be decoded");
  }
}
