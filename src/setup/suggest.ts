export interface Commands {
  setup?: string;
  checks?: string[];
  test?: string;
}

const pytest = (install: string): Commands => ({
  setup: `python3 -m venv .venv && .venv/bin/pip install ${install} pytest`,
  test: ".venv/bin/python -m pytest",
});

/** The first that matches a file in the repository's root wins. */
const recipes: [RegExp, Commands][] = [
  [/^go\.mod$/, { setup: "go mod download", checks: ["go vet ./..."], test: "go test ./..." }],
  [/^Cargo\.toml$/, { setup: "cargo fetch", test: "cargo test --offline" }],
  [/^requirements\.txt$/, pytest("-r requirements.txt")],
  [/^(pyproject\.toml|setup\.py)$/, pytest("-e .")],
  [/^pom\.xml$/, { setup: "mvn -B test", test: "mvn -B -o test" }],
  [/^gradlew$/, { setup: "./gradlew test", test: "./gradlew --offline test" }],
  [/^Gemfile$/, { setup: "bundle config set --local path vendor/bundle && bundle install", test: "bundle exec rake" }],
  [/\.(slnx?|csproj)$/, { setup: "dotnet restore", test: "dotnet test --no-restore" }],
  [/^Makefile$/, { test: "make test" }],
];

/** A first guess, from the names in the repository's root and the text of its package.json. */
export function suggestCommands(names: string[], packageJson: string | undefined): Commands {
  return forNode(names, packageJson) ?? recipes.find(([file]) => names.some((name) => file.test(name)))?.[1] ?? {};
}

function forNode(names: string[], packageJson: string = ""): Commands | undefined {
  let manifest: {
    scripts?: Record<string, string>;
    dependencies?: object;
    devDependencies?: object;
    workspaces?: object;
  };
  try {
    manifest = Object(JSON.parse(packageJson));
  } catch {
    return undefined;
  }
  const { scripts, dependencies, devDependencies, workspaces } = manifest;
  // `npm init` writes a test script that only fails.
  if (!scripts?.test || /no test specified/.test(scripts.test)) return undefined;
  const tool = names.includes("pnpm-lock.yaml") ? "pnpm" : names.includes("yarn.lock") ? "yarn" : "npm";
  const withNpm = names.includes("package-lock.json") ? "npm ci" : "npm install --no-package-lock";
  const needsAny = workspaces || Object.keys({ ...dependencies, ...devDependencies }).length > 0;
  return {
    ...(tool === "npm" ? needsAny && { setup: withNpm } : { setup: `${tool} install --frozen-lockfile` }),
    checks: ["typecheck", "type-check", "lint"].filter((name) => scripts[name]).map((name) => `${tool} run ${name}`),
    test: `${tool} test`,
  };
}
