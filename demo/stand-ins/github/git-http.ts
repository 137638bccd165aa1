import { join } from "node:path";
import { execa } from "execa";
import type { Call, Reply } from "../http.ts";
import { type Accounts, allows, reaches } from "./accounts.ts";
import { gitEnv } from "./git.ts";
import type { Site } from "./site.ts";

export const gitPath = /^\/([\w-]+\/[\w.-]+)\.git\/(info\/refs|git-upload-pack|git-receive-pack)$/;

/** Git over HTTP: checks the token, then hands the request to `git http-backend`. */
export async function serveGit(site: Site, accounts: Accounts, call: Call): Promise<Reply> {
  const [, name = "", action] = gitPath.exec(call.url.pathname) ?? [];
  const pushing = action === "git-receive-pack" || call.url.searchParams.getAll("service").includes("git-receive-pack");
  const { authorization } = call.headers;
  const basic = Buffer.from(/^basic (.+)/i.exec(authorization ?? "")?.[1] ?? "", "base64").toString();
  const token = accounts.find(basic.slice(basic.indexOf(":") + 1));

  if (!token && (authorization || pushing || site.private)) {
    return { status: 401, headers: { "www-authenticate": 'Basic realm="GitHub"' }, body: "Invalid username or token." };
  }
  const visible = !site.private || (token && reaches(token, name) && allows(token, "contents", "read"));
  if (!site.repositories.has(name) || !visible) return { status: 404, body: "Repository not found." };
  if (
    pushing &&
    !(token && reaches(token, name) && allows(token, "contents", "write") && site.mayPush(token.login, name))
  ) {
    return { status: 403, body: `Permission to ${name}.git denied to ${token?.login}.` };
  }

  const ruled = name === site.name && site.rulesFor(token?.login ?? "", site.defaultBranch);
  const env = {
    ...gitEnv,
    GIT_PROJECT_ROOT: site.root,
    GIT_HTTP_EXPORT_ALL: "1",
    GIT_PROTOCOL: call.headers["git-protocol"]?.toString(),
    GIT_CONFIG_COUNT: "2",
    GIT_CONFIG_KEY_0: "core.hooksPath",
    GIT_CONFIG_VALUE_0: join(site.root, "hooks"),
    GIT_CONFIG_KEY_1: "uploadpack.allowAnySHA1InWant",
    GIT_CONFIG_VALUE_1: "true",
    REQUEST_METHOD: call.method,
    PATH_INFO: call.url.pathname,
    QUERY_STRING: call.url.search.slice(1),
    CONTENT_TYPE: call.headers["content-type"],
    HTTP_CONTENT_ENCODING: call.headers["content-encoding"],
    REMOTE_USER: token?.login,
    PROTECTED_REF: ruled ? `refs/heads/${site.defaultBranch}` : "",
    MAY_EDIT_WORKFLOWS: token && allows(token, "workflows", "write") ? "1" : "",
  };
  if (action !== "git-receive-pack") return backend(env, call.body);
  return site.inTurn(async () => {
    const reply = await backend(env, call.body);
    await site.refsMoved();
    return reply;
  });
}

async function backend(env: Record<string, string | undefined>, input: Buffer): Promise<Reply> {
  const options = { env, extendEnv: false, input, reject: false, stripFinalNewline: false, maxBuffer: 2 ** 31 };
  const output = Buffer.from((await execa("git", ["http-backend"], { ...options, encoding: "buffer" })).stdout);
  const end = output.indexOf("\r\n\r\n");
  const lines = output.toString("latin1", 0, end).split("\r\n");
  const { Status: status = "200", ...headers } = Object.fromEntries(lines.map((line) => line.split(": ")));
  return { status: Number.parseInt(status, 10), headers, body: output.subarray(end + 4) };
}
