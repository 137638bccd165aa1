import type { Stage } from "./stage.ts";
import type { Epilogue } from "./stories/story.ts";

export interface Transcript extends Epilogue {
  public: { thread: string; text: string }[];
  private: { text: string }[];
  pullRequests: { branch: string; draft: boolean; merged: boolean; labels: string[]; body: string }[];
  issues: { title: string; labels: string[] }[];
}

/** What the stand-ins saw the bot do, with each version of an edited message. */
export async function transcriptOf(stage: Stage, epilogue: Epilogue): Promise<Transcript> {
  return {
    public: stage
      .publicMessages()
      .flatMap(({ channelId, versions }) => versions.map(({ text }) => ({ thread: channelId, text }))),
    private: stage.privateMessages().flatMap(({ versions }) => versions.map(({ text }) => ({ text }))),
    pullRequests: (await stage.github.pulls()).map(({ branch, draft, merged, labels, body }) => ({
      branch,
      draft,
      merged,
      labels,
      body,
    })),
    issues: stage.github.issues().map(({ title, labels }) => ({ title, labels })),
    ...epilogue,
  };
}

/** The same for a terminal, with messages as they stand at the end. */
export async function retell(stage: Stage, { runDirectory }: Epilogue): Promise<string> {
  const indented = (text: string): string => `  ${text.replaceAll("\n", "\n  ")}`;
  const threads = Object.values(stage.discord.ids.forums).flatMap((forum) => stage.discord.threads(forum));
  return [
    ...threads.map((thread) =>
      [
        `Thread: ${thread.name}`,
        ...stage.discord.messages(thread).map(({ author, text }) => indented(`${author.username}: ${text}`)),
      ].join("\n"),
    ),
    ["#bug-bot", ...stage.privateMessages().map(({ text }) => `${indented(text)}\n`)].join("\n").trimEnd(),
    ...stage.github.issues().map(({ number, title, labels }) => `Issue ${number}: ${title} [${labels.join(", ")}]`),
    ...(await stage.github.pulls()).map(
      ({ number, title, branch, merged }) =>
        `${merged ? "Merged (by a person)" : "Draft"} PR ${number} on ${branch}: ${title}`,
    ),
    ...(runDirectory ? [`Run folder: ${runDirectory}`] : []),
  ].join("\n\n");
}
