import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { systemNpmrcs } from "./policy.ts";

const registryVariables = ["COREPACK_NPM_REGISTRY", "PIP_INDEX_URL", "UV_DEFAULT_INDEX", "GOPROXY"];
const certificateVariables = [
  "SSL_CERT_FILE",
  "CURL_CA_BUNDLE",
  "GIT_SSL_CAINFO",
  "REQUESTS_CA_BUNDLE",
  "PIP_CERT",
  "CARGO_HTTP_CAINFO",
  "NODE_EXTRA_CA_CERTS",
];

/** The host's choice of package registries and certificate authorities, without any password. */
export function registrySettings(): { env: Record<string, string>; read: string[] } {
  const fromHost = (names: string[]): [string, string][] => names.map((name) => [name, process.env[name] ?? ""]);
  const registries = [...fromHost(registryVariables), npmSetting("registry")]
    .filter(([, urls]) => urls !== "")
    .map(([name, urls]) => [name, urls.replace(/(?<=:\/\/)[^/]*@/g, "")]);
  const certificates = [...fromHost(certificateVariables), npmSetting("cafile")].filter(
    ([, file]) => file.startsWith("/") && existsSync(file),
  );
  return { env: Object.fromEntries([...registries, ...certificates]), read: certificates.map(([, file]) => file) };
}

/** The sandbox cannot read an npmrc, because tokens live there too. */
function npmSetting(key: string): [string, string] {
  const name = `npm_config_${key}`;
  const files = [join(homedir(), ".npmrc"), ...systemNpmrcs].filter(existsSync);
  const saved = files.map((file) => readFileSync(file, "utf8")).join("\n");
  const line = new RegExp(`^${key} *= *"?([^"\r\n]+)`, "m").exec(saved);
  return [name, process.env[name] ?? process.env[name.toUpperCase()] ?? line?.[1]?.trim() ?? ""];
}
