import picomatch from "picomatch";

/** Matches repository paths as an owner would expect: dotfiles count, a folder covers its files, "!" excludes. */
export function pathMatcher(globs: string[], options: { nocase?: boolean } = {}): (path: string) => boolean {
  const expand = (glob: string): string[] => {
    const plain = glob.replace(/^!?(\.?\/)?|\/$/g, "") || "**";
    return [plain, `${plain}/**`];
  };
  const wanted = globs.filter((glob) => !glob.startsWith("!")).flatMap(expand);
  const ignore = globs.filter((glob) => glob.startsWith("!")).flatMap(expand);
  const matches = picomatch(wanted, { ...options, dot: true, ignore });
  return (path: string): boolean => matches(path);
}
