const masked = "[masked]";

// Each pattern starts at a fixed prefix or at the edge of a run, so that no input makes it rescan.
const tokens: RegExp[] = [
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,10}-----(?:(?:(?!-----)[\s\S]){0,20000}-----END [A-Z ]{1,40}-----|(?:(?:\s|\\n){1,8}[A-Za-z0-9+/=]{20,})*)/g,
  /(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/g, // JWT
  /(?<![\w-])_{0,2}[MNO][\w-]{22,30}\.[\w-]{6,7}\.[\w-]{27,}/g, // Discord
  /(?<=\/api\/(?:v\d\d?\/)?webhooks\/\d{17,20}\/)[\w-]{30,}/g,
  /(?<=hooks\.slack\.com\/services\/)[\w/]{20,}/g,
  /(?:gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}|glpat-[\w-]{20,}|npm_[A-Za-z0-9]{30,})/g,
  /(?<![A-Za-z0-9])(?:sk-(?:ant|proj)-[\w-]{10,}|sk-[A-Za-z0-9]{20,}|[sr]k_(?:live|test)_\w{12,}|xox[a-z]-[\w-]{10,})/g,
  /(?<![A-Za-z0-9])(?:A[KS]IA[A-Z0-9]{16}(?![A-Za-z0-9])|AIza[\w-]{35})/g, // AWS, Google
  /(?<=:\/\/[^\s:/@]{0,100}:)[^\s/]{1,200}(?=@[\w[])/g, // a password in a URL
  /(?<=authorization["']?[:=] ?["']?basic )[A-Za-z0-9+/]{8,}=*/gi,
];

const password = /((?:password|passwd|passphrase)(?:=["']?|["']? ?[:=] ?["']))([^\s"'`&]+)/gi;
const labelled =
  /((?:password|passwd|secret|token|credentials?|authorization|cookie|session[_-]?id|(?:api|access|secret|private|auth|license)[ _-]?key|[_?&]key)\\?["']?(?: {0,3}[:=] {0,3}| is )\\?["'`]?(?:(?:bearer|token|bot) )?|\bbearer {1,3}|--(?:token|password|api-key) )([^\s"'`\\&,;<>()[\]{}]+)/gi;

/** Hides credentials that someone pasted. Commit hashes, ids and prose about tokens stay as they are. */
export function maskTokens(text: string): string {
  return tokens
    .reduce((rest, token) => rest.replace(token, masked), text)
    .replace(password, (whole, label: string, value: string) => (isPlaceholder(value) ? whole : label + masked))
    .replace(labelled, (whole, label: string, value: string) => (looksRandom(value) ? label + masked : whole));
}

function isPlaceholder(value: string): boolean {
  return /^(?:[$<{[*…]|\.\.\.|your|xxx)/i.test(value);
}

/** Tells "token: 9f8aK2mQ" from "token: expired". */
function looksRandom(value: string): boolean {
  if (isPlaceholder(value) || value.length < 7 || !/^[!-~]+$/.test(value) || value.includes("://")) return false;
  const caseChanges = value.match(/[a-z][A-Z]/g)?.length ?? 0;
  return (/\d/.test(value) && /[a-z]/i.test(value)) || caseChanges >= 5;
}
