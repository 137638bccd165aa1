import { webLink } from "./links.ts";

const code = "tsx?|jsx|[mc][jt]s|py|go|rs|rb|java|kt|swift|cs|cpp|cc|hpp|php|lua|gd|exs?|scala|dart|vue|svelte|sql";

const internals: Record<string, RegExp[]> = {
  "a stack trace": [
    /\bat [^\n]{0,200}?\.[a-z]\w*:(?:line )?\d+(?::\d+|\))|\(node:[\w/]+:\d+/,
    /Traceback \(most recent call last\)|File "[^"\n]+", line \d+|goroutine \d+ \[|panicked at /,
  ],
  "a pull request or issue number": [
    /\b(?:PR|MR|(?:pull|merge)[ -]request)s?[ :-]*(?:#|!|no\.? ?|number )?\d+/i,
    /\b(?:issue|pull|patch|see|in|by|via|as|fix(?:es)?|closes|merged) #\d{1,5}\b|\bGH-\d+|\(#\d{1,5}\)/i,
    /\b(?:github issue \d+|[\w-]+\/[\w.-]+#\d+)|#\d+ (?:fix|resolv|address|(?:is|was) merged)/i,
  ],
  // Letters and digits both, and not a piece of a longer id such as a UUID.
  "a commit hash": [
    /(?<![\w#-])(?=\d*[a-f])(?=[a-f]*\d)[0-9a-f]{7,40}(?!\w|-\w)/i,
    /\b(?:commit|sha|revision):? [0-9a-f]{7,40}\b/i,
  ],
  "a branch name": [
    /(?<![\w/])(?:fix|feat|feature|bugfix|hotfix|chore)\/\w+[-_/]\w[\w/-]*|\b(?:fix\/dc|feat\/fr|auto\/fix-issue)-\d+|\bauto\/run-[a-z-]*\d[\w-]*/i,
    /\b(?:origin\/(?:main|master|dev)|refs\/heads\/|(?:main|master|develop) branch(?! of)|branch \w+\/\w+)/i,
  ],
  // A player's own files pass: config.json, ~/.game/settings.yaml, "your bot.py", and libraries such as Node.js.
  "a source path": [
    new RegExp(String.raw`(?<![\w./\\~-]|your (?:own )?\W?)[\w./\\~-]*\w\.(?:${code}|mdx?|rst)\b`, "i"),
    /[\w.-]+[/\\](?!node\.js)[\w.-]+\.(?:js|c|h|sh)\b|\b[\w-]+\.(?:js|c|h):\d+/i,
    /(?<![\w-])(?:src|node_modules|\.github)[/\\][\w./\\-]+/i,
  ],
};

/** Rule 21. Links have their own check: a public page's address may well hold an id or end in .md. */
export function findInternals(text: string): string | null {
  const prose = text.replace(webLink, " ");
  for (const [what, patterns] of Object.entries(internals)) {
    for (const pattern of patterns) {
      const found = prose.match(pattern);
      if (found) return `It holds ${what}: ${found[0]}`;
    }
  }
  return null;
}
