/** An entry is a host, on any port, or host:port. It does not cover subdomains. */
export function isListed(url: URL, hosts: string[]): boolean {
  if (!/^https?:$/.test(url.protocol) || url.username || url.password) return false;
  const port = url.port || (url.protocol === "https:" ? "443" : "80");
  return hosts.some((host) => [url.hostname, `${url.hostname}:${port}`].includes(host.toLowerCase()));
}
