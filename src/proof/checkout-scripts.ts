/** What the bot does to a checkout once a sandbox has had it. All of this runs inside the sandbox. */

/** Prints a gitignore line for each file or folder that git does not know. */
export const listStrays = String.raw`git -c core.quotePath=false ls-files --others --directory --no-empty-directory \
  --exclude-standard 2>/dev/null | sed 's/[][*? ]/\\&/g; s|^|/|'`;

/** A copy has new inodes, which would make git read every file again. */
export const beforeSetup = `git config core.checkStat minimal && git config core.trustctime false &&
  git config user.name bugbot && git config user.email bugbot@noreply.invalid && mkdir -p .git/info`;

/** Tracked files go back to the commit, because the proof is about the tree that will be pushed. */
export const afterSetup = `chmod -R u+rX . ~ && git reset --quiet --hard "$BUGBOT_BASE" &&
  strays=$(${listStrays}) && echo "$strays" >>.git/info/exclude`;

/** `strays` is more gitignore lines. They hold names that the project's tests chose, so the shell never sees them. */
export function copyBase(strays: string): string {
  return `cp -a --reflink=auto "$BUGBOT_FROM/project" "$BUGBOT_FROM/home" /sandbox/ &&
    base64 -d <<<'${Buffer.from(strays).toString("base64")}' >>.git/info/exclude`;
}

/** Standard input holds a pack. The changes stay unstaged, so that `git diff` shows them, new files too. */
export function becomeTree(tree: string): string {
  return `git unpack-objects -q && git read-tree --reset -u ${tree} && git reset --quiet --intent-to-add`;
}

/** What tools leave behind only on some runs, so that setup and the baseline do not reveal it. */
export const commonStrays =
  `node_modules/ __pycache__/ .pytest_cache/ .mypy_cache/ .ruff_cache/ .hypothesis/ .nyc_output/
  .coverage .eslintcache /coverage/ *.pyc *.class *.o *.tsbuildinfo *.orig *.rej nohup.out`.split(/\s+/);
