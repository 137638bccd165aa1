import type { SettingsWith } from "../config/settings.ts";
import { pathMatcher } from "../repository/globs.ts";

const script = "{js,cjs,mjs,ts,cts,mts,json}";

/** Rule 6. Each name is protected at any depth, in any case, with all that lies under it. */
const builtIn: Record<string, string> = {
  "CI or hook configuration": `
    .github .gitlab .gitlab-ci* .gitea .forgejo .circleci .buildkite .teamcity .semaphore .tekton .woodpecker* .ci
    .travis.yml .drone.* .cirrus.* {.,}appveyor.yml {.,}azure-pipelines* bitbucket-pipelines.yml Jenkinsfile*
    cloudbuild.{yml,yaml,json} buildspec.{yml,yaml} action.{yml,yaml} codemagic.yaml {.,}codecov.yml CODEOWNERS
    {.,}renovate{,rc}{,.json,.json5} netlify.toml vercel.json .readthedocs.* .goreleaser.* .devcontainer .vscode
    .husky .huskyrc* .githooks .hooks .pre-commit-{config,hooks}.yaml {.,}lefthook* .lintstagedrc* lint-staged.config.*
    .overcommit.yml`,
  "a dependency manifest or lockfile": `
    *.lock *.lockb *.lockfile *-lock.{json,yaml} *.lock.json package.{json,json5,yaml} npm-shrinkwrap.json node_modules
    pnpm-workspace.yaml .pnpmfile.* .pnp.* .npmrc .yarnrc* .yarn deno.{json,jsonc} bunfig.toml bower.json binding.gyp
    .nvmrc .{node,python,ruby}-version .tool-versions {.,}mise.toml
    pyproject.toml setup.{py,cfg} *requirements*.{txt,in} requirements/*.{txt,in} constraints*.txt Pipfile pip.conf
    {uv,poetry,pixi,pylock}.toml environment.{yml,yaml} .venv site-packages
    go.{mod,sum,work,work.sum} vendor/modules.txt Cargo.toml .cargo rust-toolchain{,.toml}
    Gemfile gems.rb *.gemspec .bundle composer.json pom.xml .mvn mvnw{,.cmd} *.gradle{,.kts} gradle.properties
    gradlew{,.bat} gradle/wrapper *.versions.toml *.sbt project.clj deps.edn
    *.{cs,fs,vb,vcx}proj Directory.*.{props,targets} packages.config nuget.config global.json paket.dependencies
    Package.{swift,resolved} Podfile Cartfile pubspec.yaml mix.exs rebar.config *.cabal cabal.project stack.yaml
    conanfile.{txt,py} vcpkg.json build.zig{,.zon} *.rockspec wally.toml Packages/manifest.json flake.nix MODULE.bazel`,
  "test-runner or build configuration": `
    {jest,vitest,vite,playwright,cypress,ava,babel,eslint,web-test-runner}.{config,workspace,setup}.${script}
    {karma,wdio}.conf.* .mocharc* mocha.opts jasmine.{json,js,mjs} .taprc .nycrc* .c8rc* .babelrc* .swcrc .eslintrc*
    .eslintignore biome.{json,jsonc} {ts,js}config*.json turbo.json nx.json
    {.,}pytest.{ini,toml} conftest.py tox.ini noxfile.py .coveragerc {.,}mypy.ini {.,}ruff.toml .flake8 {site,user}customize.py
    .rspec .rubocop.yml Rakefile phpunit*.xml{,.dist} *.runsettings xunit.runner.json junit-platform.properties testng.xml
    .golangci.* nextest.toml .busted .gutconfig.json dart_test.yaml
    {GNU,}Makefile {.,}justfile Taskfile.{yml,yaml} CMakeLists.txt CMakePresets.json meson.build .bazelrc`,
  "one of git's own files": ".git .git~1 git~1 .gitattributes .gitignore .gitmodules .gitconfig .lfsconfig .mailmap",
  "a file for secrets or settings": ".env* bugbot.{yaml,yml} .bugbot",
};

const anywhere = (globs: string[]): ((path: string) => boolean) =>
  pathMatcher(
    globs.map((glob) => (/^(!|\.?\/)/.test(glob) ? glob : `**/${glob}`)),
    { nocase: true },
  );
const groups = Object.entries(builtIn).map(([what, names]) => ({ what, has: anywhere(names.trim().split(/\s+/)) }));

/** Control and invisible characters, bytes that are not UTF-8, and what Windows reads as another path. */
const misleading = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\ufffd\\:]|[. ](\/|$)/u;

/** Gives a function that says why no patch may touch a path, or null. */
export function protection(project: SettingsWith<"project">["project"]): (path: string) => string | null {
  const owners = anywhere(project.protectedPaths.map((glob) => glob.normalize("NFKC")));
  const isTest = pathMatcher(project.testFiles);
  const runners = [project.setup ?? "", project.test, ...project.checks].flatMap(scriptsRunBy);
  return (path: string): string | null => {
    if (misleading.test(path)) return "a name that other systems would show or read as another";
    if (runners.includes(path) && !isTest(path)) return "a script that the project's commands run";
    const plain = path.normalize("NFKC");
    if (owners(plain)) return "listed in project.protectedPaths";
    return groups.find(({ has }) => has(plain))?.what ?? null;
  };
}

/** "scripts/test.sh" for `sh ./scripts/test.sh --all`. */
function scriptsRunBy(command: string): string[] {
  const program =
    /(?:^|[;&|\n])\s*(?:\w+=\S*\s+)*(?:(?:(?:ba)?sh|node|python3?|ruby|perl|php)\s+)?(?:\.\/)?([^\s;&|]+)/g;
  return [...command.matchAll(program)].map(([, path = ""]) => path);
}
