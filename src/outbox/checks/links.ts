import { unescape as percentDecoded } from "node:querystring";
import tlds from "tlds" with { type: "json" };
import { isListed } from "../../guard/hosts.ts";

export const webLink: RegExp = /https?:\/\/[^\s<>]*/gi;

// A lookahead, so that a link inside another link's text is found too. Discord does not end a bare link at ">".
const everyWebLink = /(?=(https?:[/\\][^\s<]*))/gi;
const bareLink = /((?:[a-z0-9-]+\.)+([a-z]{2,}))(?::\d+)?(\/[^\s<]*)?/gi;
const otherLink =
  /(?<!https?):\/\/\S*|\]\((?!\s*<?https?:\/\/)[^)]*\)|<(?:[a-z]+:\/|mailto:|tel:|sms:|\+\d|[^\s<>@]+@)(?<!<https?:\/)[^<>]*>/i;
const topLevel: Set<string> = new Set(tlds);

const workPage =
  /\/(?:pulls?|issues?|merge_requests|pull-requests|pipelines?|runs?|jobs?|builds?)\/\d+(?![\w-])|\/commits?\/[0-9a-f]{7}|\/actions\/workflows\//;
const sourcePage = /^\/[^/]+\/[^/]+(?:\/-)?\/(?:blob|tree|blame|compare)\/(?!.*\.(?:mdx?|rst|txt)$)/;
const publicRepoPage = /^\/?$|^\/(?:releases|wiki|discussions)(?:\/|$)|^\/blob\/.*\.(?:mdx?|rst|txt)$/;

/** Rule 21: links go only to listed hosts, and never to the team's work there. */
export function findBadLink(text: string, hosts: string[], repo: string): string | null {
  for (const link of linksIn(text)) {
    const url = URL.parse(link.replace(/[\p{Pe}\p{Pf}.,:;!?"'*_~|`>。]+$/u, ""));
    if (!url || !isListed(url, hosts)) return `It links to a host that is not listed: ${link}`;
    if (isInternal(url, repo)) return `It links to a pull request, an issue, a commit, source code or CI: ${link}`;
  }
  const other = text.match(otherLink);
  return other && `It holds a link that is not a web address: ${other[0]}`;
}

function linksIn(text: string): string[] {
  const links = [...text.matchAll(everyWebLink)].map(([, link = ""]) => link);
  for (const { 0: link, 1: host = "", 2: ending = "", 3: path, index } of text.matchAll(bareLink)) {
    // Many file endings are also domains, so a bare name needs more than a dot to count.
    const plainlySite = /^(?:com|org|gg)$/i.test(ending) && text[index - 1] !== "@";
    if (/www\./i.test(host) || plainlySite || (path && topLevel.has(ending.toLowerCase()))) {
      links.push(`https://${link}`);
    }
  }
  return links;
}

function isInternal(url: URL, repo: string): boolean {
  const path = percentDecoded(url.pathname).toLowerCase().replace(/\/+/g, "/");
  const root = `/${repo.toLowerCase()}`;
  const inRepo = repo !== "" && path.startsWith(`${root}/`);
  return workPage.test(path) || sourcePage.test(path) || (inRepo && !publicRepoPage.test(path.slice(root.length)));
}
