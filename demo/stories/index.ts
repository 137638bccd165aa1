import { autopilot } from "./autopilot.ts";
import { designCall } from "./design-call.ts";
import { fix } from "./fix.ts";
import { questions } from "./questions.ts";
import { release } from "./release.ts";
import type { Story } from "./story.ts";

export const stories: Record<string, Story> = { fix, "design-call": designCall, questions, release, autopilot };
